package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs one side of an exchange of files on nd4j-native, in a child JVM. */
final class Peer {
    private Peer() {}

    /** It has two threads, with which the entries of its encodings do not ascend. */
    static void run(Class<?> main, Path folder) throws Exception {
        Path log = folder.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("oracle.classpath"),
                main.getName(),
                folder.toString());
        builder.environment().put("OMP_NUM_THREADS", "2");
        Process peer = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        boolean ended = peer.waitFor(5, TimeUnit.MINUTES);
        peer.destroyForcibly();
        String output = Files.readString(log);
        assertTrue(ended && output.contains("CpuBackend"), output);
        assertEquals(0, peer.exitValue(), output);
    }
}
