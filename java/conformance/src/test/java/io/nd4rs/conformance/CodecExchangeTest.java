package io.nd4rs.conformance;

import static io.nd4rs.conformance.CodecExchange.FORMATS;
import static io.nd4rs.conformance.CodecExchange.decode;
import static io.nd4rs.conformance.CodecExchange.encode;
import static io.nd4rs.conformance.CodecExchange.file;
import static io.nd4rs.conformance.CodecExchange.read;
import static io.nd4rs.conformance.CodecExchange.write;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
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
        Peer.run(CodecExchange.class, folder);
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
}
