package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ShareGradientTest {
    @Test
    void theGradientArrivesToWithinTheThresholdInAFractionOfItsBytes() throws IOException {
        Nd4j.getRandom().setSeed(1);
        INDArray gradient = Nd4j.randn(DataType.FLOAT, 20_000);
        INDArray residual = gradient.dup();
        INDArray received = Nd4j.zeros(DataType.FLOAT, 20_000);

        long bytes = ShareGradient.send(residual, received, 1);

        assertTrue(bytes < gradient.length() * Float.BYTES / 4, bytes + " bytes");
        assertArrayEquals(gradient.toFloatVector(), received.add(residual).toFloatVector());
        // A threshold message needs two entries, so one large element may have to wait.
        assertTrue(IntStream.range(0, 20_000)
                        .filter(i -> Math.abs(residual.getFloat(i)) >= 1)
                        .count()
                <= 1);
    }
}
