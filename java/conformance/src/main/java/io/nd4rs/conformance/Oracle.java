package io.nd4rs.conformance;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the suite on nd4j-native in a child JVM. If a case kills that JVM, another takes over after it. */
public final class Oracle {
    private static final long PATIENCE_MINUTES = 10;

    private Oracle() {}

    /** Returns the outcome of each of the suite's cases, by name. Logs go in {@code folder}. */
    static Map<String, Outcome> outcomes(String classPath, List<Case> cases, Path folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        int count = cases.size();
        List<Outcome> outcomes = new ArrayList<>();
        while (outcomes.size() < count) {
            Path results = folder.resolve("outcomes-" + outcomes.size());
            Path log = folder.resolve("log-" + outcomes.size());
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            ProcessBuilder builder = new ProcessBuilder(
                    java,
                    "-XX:-CreateCoredumpOnCrash",
                    "-XX:+SuppressFatalErrorMessage",
                    "-D" + Suite.FILTER + "=" + System.getProperty(Suite.FILTER, ""),
                    "-cp",
                    classPath,
                    Oracle.class.getName(),
                    results.toString(),
                    Integer.toString(outcomes.size()));
            builder.environment().put("OMP_NUM_THREADS", "1");
            Process child = builder.directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            boolean ended = child.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES);
            child.destroyForcibly();
            if (!ended || !Files.exists(results)) {
                throw new IOException("nd4j-native hung or did not start:\n" + Files.readString(log));
            }
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(results))) {
                while (outcomes.size() < count) {
                    outcomes.add((Outcome) in.readObject());
                }
            } catch (EOFException died) {
                outcomes.add(Outcome.CRASH);
            }
        }
        Map<String, Outcome> byName = new HashMap<>();
        for (int i = 0; i < count; i++) {
            byName.put(cases.get(i).name(), outcomes.get(i));
        }
        return byName;
    }

    /** Arguments: the file for the outcomes, and the number of the first case. */
    public static void main(String[] args) throws IOException {
        String backend = Nd4j.getBackend().getClass().getSimpleName();
        if (!backend.equals("CpuBackend")) {
            throw new IllegalStateException("The oracle must be nd4j-native, but is " + backend);
        }
        List<Case> cases = new Suite().cases();
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[0])))) {
            for (Case next : cases.subList(Integer.parseInt(args[1]), cases.size())) {
                out.flush();
                out.writeObject(next.run());
            }
        }
        System.exit(0);
    }
}
