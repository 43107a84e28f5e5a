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

/** Runs cases in a child JVM, on the backend of its class path. If a case kills that JVM, another takes over after it. */
public final class Oracle {
    private static final long PATIENCE_MINUTES = 10;
    static final String PEER_BACKEND = "CpuBackend";

    private Oracle() {}

    /** The lists of cases that a child can run. */
    enum Cases {
        SUITE,
        SUITE_AND_REFERENCES,
        API_WALK,
        API_WALK_FOR_PEER,
        NAMESPACES,
        CONSTRUCTORS;

        List<Case> list(String subjects) {
            switch (this) {
                case API_WALK:
                    return ApiWalk.cases();
                case API_WALK_FOR_PEER:
                    return ApiWalk.casesForPeer();
                case NAMESPACES:
                    return NamespaceWalk.cases();
                case CONSTRUCTORS:
                    return ConstructorWalk.cases();
                default:
                    return this == SUITE ? new Suite(subjects).cases() : new Suite(subjects).referencesAndCases();
            }
        }
    }

    /** Returns nd4j-native's outcome of each case, by name. Logs go in {@code folder}. */
    static Map<String, Outcome> outcomes(Cases which, Path folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        return outcomes(which, PEER_BACKEND, System.getProperty("oracle.classpath"), folder);
    }

    static Map<String, Outcome> outcomes(Cases which, String backend, String classPath, Path folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        return outcomes(which, System.getProperty(Suite.FILTER, ""), backend, classPath, folder);
    }

    /** Of the suite, runs only the subjects that contain a match of {@code subjects}. */
    static Map<String, Outcome> outcomes(Cases which, String subjects, String backend, String classPath, Path folder)
            throws IOException, InterruptedException, ClassNotFoundException {
        List<Case> cases = which.list(subjects);
        int count = cases.size();
        List<Outcome> outcomes = new ArrayList<>();
        while (outcomes.size() < count) {
            int first = outcomes.size();
            Path results = folder.resolve("outcomes-" + first);
            Path log = folder.resolve("log-" + first);
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            ProcessBuilder builder = new ProcessBuilder(
                    java,
                    "-XX:-CreateCoredumpOnCrash",
                    "-XX:+SuppressFatalErrorMessage",
                    "-XX:-OmitStackTraceInFastThrow",
                    "-D" + Suite.FILTER + "=" + subjects,
                    "-cp",
                    classPath,
                    Oracle.class.getName(),
                    results.toString(),
                    Integer.toString(first),
                    which.name(),
                    backend);
            builder.environment().put("OMP_NUM_THREADS", "1");
            Process child = builder.directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            boolean ended = child.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES);
            child.destroyForcibly();
            if (!ended || !Files.exists(results)) {
                throw new IOException(backend + " hung or did not start:\n" + Files.readString(log));
            }
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(results))) {
                while (outcomes.size() < count) {
                    outcomes.add((Outcome) in.readObject());
                }
            } catch (EOFException died) {
                // An earlier case may have spoiled nd4j-native's heap, so a case is blamed only in a fresh JVM.
                if (outcomes.size() == first || !backend.equals(PEER_BACKEND)) {
                    outcomes.add(Outcome.CRASH);
                }
            }
        }
        Map<String, Outcome> byName = new HashMap<>();
        for (int i = 0; i < count; i++) {
            if (byName.put(cases.get(i).name(), outcomes.get(i)) != null) {
                throw new IllegalStateException(
                        "Two cases are named " + cases.get(i).name());
            }
        }
        return byName;
    }

    /** Arguments: the file for the outcomes, the number of the first case, the list, and the backend to expect. */
    public static void main(String[] args) throws IOException {
        String backend = Nd4j.getBackend().getClass().getSimpleName();
        if (!backend.equals(args[3])) {
            throw new IllegalStateException("The backend must be " + args[3] + ", but is " + backend);
        }
        List<Case> cases = Cases.valueOf(args[2]).list(System.getProperty(Suite.FILTER));
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[0])))) {
            for (Case next : cases.subList(Integer.parseInt(args[1]), cases.size())) {
                out.flush();
                out.writeObject(next.run());
            }
        }
        System.exit(0);
    }
}
