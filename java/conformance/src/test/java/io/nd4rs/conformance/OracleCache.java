package io.nd4rs.conformance;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps nd4j-native's outcomes of the suite in the file that {@code oracle.cache} names. They take minutes to get, and
 * depend only on the oracle's class path, which has none of the backend. Every whole run stores them, and only a run
 * with {@code oracle.reuse}, as in `./dev quick`, reads them.
 */
final class OracleCache {
    private OracleCache() {}

    /** Logs go in {@code folder}. */
    static Map<String, Outcome> suiteOutcomes(Path folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        String cache = System.getProperty("oracle.cache");
        if (cache == null || !System.getProperty(Suite.FILTER, "").isEmpty()) {
            return Oracle.outcomes(Oracle.Cases.SUITE_AND_REFERENCES, folder);
        }
        Path file = Path.of(cache);
        String fingerprint = fingerprint(System.getProperty("oracle.classpath"));
        Map<String, Outcome> outcomes = Boolean.getBoolean("oracle.reuse") ? read(file, fingerprint) : null;
        if (outcomes == null) {
            outcomes = Oracle.outcomes(Oracle.Cases.SUITE_AND_REFERENCES, folder);
            write(file, fingerprint, outcomes);
        }
        return outcomes;
    }

    /** Returns text that changes whenever a file on the class path does. */
    static String fingerprint(String classPath) throws IOException {
        StringBuilder fingerprint = new StringBuilder();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            if (Files.exists(Path.of(entry))) {
                try (Stream<Path> paths = Files.walk(Path.of(entry))) {
                    fingerprint.append(paths.map(Path::toFile)
                            .filter(File::isFile)
                            .sorted()
                            .map(file -> file + " " + file.length() + " " + file.lastModified() + "\n")
                            .collect(Collectors.joining()));
                }
            }
        }
        return fingerprint.toString();
    }

    /** Returns null unless the file has outcomes under this fingerprint. */
    @SuppressWarnings("unchecked")
    static Map<String, Outcome> read(Path file, String fingerprint) throws IOException, ClassNotFoundException {
        if (!Files.exists(file)) {
            return null;
        }
        try (ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            return in.readObject().equals(fingerprint) ? (Map<String, Outcome>) in.readObject() : null;
        }
    }

    /** The file is replaced in one step, so a run that is killed leaves no half of one. */
    static void write(Path file, String fingerprint, Map<String, Outcome> outcomes) throws IOException {
        Path partial = file.resolveSibling(file.getFileName() + ".partial");
        try (ObjectOutputStream out =
                new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
            out.writeObject(fingerprint);
            out.writeObject(outcomes);
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
