package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nd4rs.internal.exec.Nd4jRelease;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.factory.Nd4j;

/** Where the backend mends an op's arguments, SameDiff's own gradient must not go by the unmended ones. */
@Tag("older")
class OlderNd4jSameDiffTest {
    private final SameDiff graph = SameDiff.create();

    private INDArray gradientOf(SDVariable result) {
        result.sum().markAsLoss();
        return graph.calculateGradients(Map.of(), "x").get("x");
    }

    @Test
    void aPoolingGradientHasTheWindowOfItsOp() {
        // The values rise, so each row's last is its window's maximum.
        SDVariable x = graph.var("x", Nd4j.arange(4).castTo(DataType.DOUBLE).reshape(1, 1, 1, 2, 2));
        Pooling3DConfig rows =
                Pooling3DConfig.builder().kD(1).kH(1).kW(2).isNCDHW(true).build();
        assertEquals(
                Nd4j.createFromArray(0.0, 1.0, 0.0, 1.0),
                gradientOf(graph.cnn().maxPooling3d(x, rows)).ravel());
    }

    @Test
    void aTransposedTensorProductHasItsTrueGradientOrNone() {
        assumeTrue(Nd4jRelease.M1_1.isReached(), "beta7 has no op for this gradient");
        SDVariable x = graph.var("x", Nd4j.ones(DataType.DOUBLE, 2, 2));
        SDVariable y = graph.var("y", Nd4j.createFromArray(new double[][] {{1, 2}, {3, 4}}));
        SDVariable product = graph.tensorMmul(x, y, new int[] {1}, new int[] {0}, false, true, false);
        if (Nd4jRelease.M2.isReached()) {
            assertEquals(Nd4j.createFromArray(new double[][] {{4, 6}, {4, 6}}), gradientOf(product));
        } else {
            String message = assertThrows(UnsupportedOperationException.class, () -> gradientOf(product))
                    .getMessage();
            assertTrue(message.contains("tensordot"), message);
        }
    }
}
