package io.nd4rs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Whose code the running threads are in, by Flight Recorder's samples. The JDK's own code counts for its caller. */
final class Shares {
    private static final int RUST = 0;
    private static final int OUR_JAVA = 1;
    private static final int UPSTREAM = 2;

    /** Flight Recorder takes a native sample from one thread a period, so no native code but ours may be running. */
    private static final String[] SAMPLES = {"jdk.ExecutionSample", "jdk.NativeMethodSample"};

    private Shares() {}

    /** Returns the shares of our Rust, of our Java, and of nd4j-api and DL4J. */
    static double[] during(Runnable work) throws IOException {
        Path file = Files.createTempFile("nd4rs-bench", ".jfr");
        try (Recording recording = new Recording()) {
            for (String sample : SAMPLES) {
                recording.enable(sample).withPeriod(Duration.ofMillis(2));
            }
            recording.start();
            work.run();
            recording.stop();
            recording.dump(file);
            double[] counts = new double[UPSTREAM + 1];
            RecordingFile.readAllEvents(file).forEach(sample -> count(sample, counts));
            double total = Arrays.stream(counts).sum();
            return Arrays.stream(counts).map(count -> count / total).toArray();
        } finally {
            Files.delete(file);
        }
    }

    private static void count(RecordedEvent sample, double[] counts) {
        sample.getStackTrace().getFrames().stream()
                .map(frame -> frame.getMethod().getType().getName())
                .filter(owner -> owner.matches("(io\\.nd4rs\\.internal|org)\\..*"))
                .findFirst()
                .ifPresent(owner ->
                        counts[owner.startsWith("org.") ? UPSTREAM : owner.endsWith(".Native") ? RUST : OUR_JAVA]++);
    }
}
