package io.nd4rs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Runs the {@link Service} on this backend and on nd4j-native, under one of the JVM's collectors. */
enum ServiceBench {
    G1("service G1", Contender.JAVA, "-XX:+UseG1GC"),
    PARALLEL("service Parallel", Contender.JAVA, "-XX:+UseParallelGC"),
    ZGC("service ZGC on JDK 25", System.getProperty("java25"), "-XX:+UseZGC", "--enable-native-access=ALL-UNNAMED");

    private static final double MOST_SHARE_OF_GROWTH = 0.5;

    /** The places in the service's reply. */
    private static final int MEDIAN = 0;

    private static final int P99 = 1;
    private static final int GROWTH = 2;

    final String label;

    private final String java;
    private final String flags;

    ServiceBench(String label, String java, String... flags) {
        this.label = label;
        this.java = java;
        this.flags = String.join(" ", flags);
    }

    static List<ServiceBench> matching(String... filters) {
        List<ServiceBench> chosen = new ArrayList<>(List.of(values()));
        chosen.removeIf(work -> filters.length > 0 && Arrays.stream(filters).noneMatch(work.label::contains));
        return chosen;
    }

    void run() throws IOException {
        if (!Files.isExecutable(Path.of(java))) {
            System.out.println(label + " is left out. Its JDK is installed only if micromamba is on PATH.");
            return;
        }
        // The builds differ in their kernels, and not in how they manage memory.
        Map.Entry<String, String> build =
                Field.nativeBuilds().entrySet().iterator().next();
        double[] ours = serve("nd4j-rust", System.getProperty("java.class.path"));
        double[] theirs = serve(build.getKey(), build.getValue());
        Table.printRow(label + ", p99", 1, new double[] {ours[P99]}, new double[] {theirs[P99]}, build.getKey());
        Table.printNote(
                ours[GROWTH] > MOST_SHARE_OF_GROWTH * theirs[GROWTH],
                "median %.1f against %.1f ms; resident memory grew by %.0f against %.0f MB, with a target of half",
                ours[MEDIAN] / 1e6,
                theirs[MEDIAN] / 1e6,
                ours[GROWTH] / 1e6,
                theirs[GROWTH] / 1e6);
    }

    private double[] serve(String name, String classPath) throws IOException {
        List<String> command = new ArrayList<>(List.of(java));
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-cp", classPath, Service.class.getName()));
        try (Contender service = new Contender(name, false, new ProcessBuilder(command))) {
            return service.reply();
        }
    }
}
