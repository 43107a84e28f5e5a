package io.nd4rs.conformance;

import static io.nd4rs.conformance.CodecExchange.FORMATS;
import static io.nd4rs.conformance.CodecExchange.decode;
import static io.nd4rs.conformance.CodecExchange.encode;
import static io.nd4rs.conformance.CodecExchange.file;
import static io.nd4rs.conformance.CodecExchange.read;
import static io.nd4rs.conformance.CodecExchange.write;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

class CodecExchangeTest {
    @Test
    void eachBackendDecodesTheOthersFiles(@TempDir Path folder) throws Exception {
        for (String format : FORMATS) {
            for (DataType type : Suite.FLOATS) {
                write(file(folder, "sent", format, type), encode(format, type));
            }
        }
        runPeer(folder);
        for (String format : FORMATS) {
            for (DataType type : Suite.FLOATS) {
                double[] expected = decode(format, type, encode(format, type)).toDoubleVector();
                assertTrue(Arrays.stream(expected).anyMatch(value -> value != 0));
                INDArray byPeer = read(file(folder, "decoded", format, type));
                INDArray fromPeer = decode(format, type, read(file(folder, "encoded", format, type)));
                assertArrayEquals(expected, byPeer.toDoubleVector(), format + " " + type);
                assertArrayEquals(expected, fromPeer.toDoubleVector(), format + " " + type);
            }
        }
    }

    /** With several threads the peer's entries do not ascend. */
    private static void runPeer(Path folder) throws Exception {
        Path log = folder.resolve("log");
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("oracle.classpath"),
                CodecExchange.class.getName(),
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
