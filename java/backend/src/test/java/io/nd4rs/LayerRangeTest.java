package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Pooling and normalising layers are right whenever the result fits, whatever their sums do. */
@Tag("anyDevice")
class LayerRangeTest {
    private static final String SCALES = "io.nd4rs.RangeTest#scales";

    /** An image of one row. */
    private static INDArray row(DataType type, double scale, double... values) {
        return doubles(values).mul(scale).castTo(type).reshape(1, 1, 1, -1);
    }

    private static double[] values(INDArray array) {
        return array.dup('c').data().asDouble();
    }

    private static void assertScaled(INDArray found, double scale, double... expected) {
        double[] unscaled =
                Arrays.stream(values(found)).map(value -> value / scale).toArray();
        assertArrayEquals(expected, unscaled, found.dataType() == DataType.FLOAT ? 1e-5 : 1e-13);
    }

    /** Windows of two columns that do not overlap. */
    private static long[] pairs(long argument) {
        return new long[] {1, 2, 1, 2, 0, 0, 1, 1, 0, argument};
    }

    @ParameterizedTest
    @CsvSource({"FLOAT, 1e38", "DOUBLE, 5e307"})
    void anAverageMayBeSmallerThanItsSum(DataType type, double scale) {
        INDArray image = row(type, scale, 3, 2, -3, -2, 1, 0, 3, 3);
        assertScaled(op("avgpool2d", image).ints(pairs(0)).run()[0], scale, 2.5, -2.5, 0.5, 3);
        NamedOps padded = op("avgpool2d", row(type, scale, 3, 3)).ints(1, 3, 1, 1, 0, 1, 1, 1, 0, 1);
        assertScaled(padded.run()[0], scale, 2, 2);
        INDArray volume = row(type, scale, 3, 3, 3, 3, 3, 3, 2, 2).reshape(1, 1, 2, 2, 2);
        NamedOps cube = op("avgpool3dnew", volume).ints(2, 2, 2, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0);
        assertScaled(cube.run()[0], scale, 2.75);
    }

    @ParameterizedTest
    @MethodSource(SCALES)
    void aPooledNormMayFitWhereItsPowersDoNot(DataType type, double scale) {
        INDArray image = row(type, scale, 3, -4, 0, 0);
        assertScaled(op("pnormpool2d", image).ints(pairs(2)).run()[0], scale, 5, 0);
        assertScaled(op("pnormpool2d", image).ints(pairs(3)).run()[0], scale, Math.cbrt(91), 0);
        assertScaled(normGradient(image, row(type, 1, 2, 1)), 1, 1.2, -1.6, 0, 0);
    }

    @ParameterizedTest
    @CsvSource({"FLOAT, 8e37", "DOUBLE, 4e307"})
    void theGradientOfAPooledNormFitsWhereTheNormDoesNot(DataType type, double scale) {
        assertScaled(normGradient(row(type, scale, 3, 4), row(type, 1, 1)), 1, 0.6, 0.8);
    }

    private static INDArray normGradient(INDArray image, INDArray gradient) {
        return op("pnormpool2d_bp", image, gradient).ints(pairs(2)).floats(0).run()[0];
    }

    @Test
    void poolingPassesOnInfinityAndNaN() {
        double infinity = Double.POSITIVE_INFINITY;
        INDArray image = row(DataType.FLOAT, 1, 1, infinity, Double.NaN, 1, infinity, -infinity);
        assertScaled(op("avgpool2d", image).ints(pairs(0)).run()[0], 1, infinity, Double.NaN, Double.NaN);
        assertScaled(op("pnormpool2d", image).ints(pairs(2)).run()[0], 1, infinity, Double.NaN, infinity);
    }

    /** With a bias of 0 and a power of one half, it divides by the norm. */
    @ParameterizedTest
    @MethodSource(SCALES)
    void aLocalResponseMayFitWhereItsSquaresDoNot(DataType type, double scale) {
        INDArray x = row(type, scale, 3, 4);
        assertScaled(op("lrn", x).ints(1).floats(0, 1, 0.5).run()[0], 1, 0.6, 0.8);
        NamedOps gradient = op("lrn_bp", x, row(type, 1, 125, 0)).ints(1).floats(0, 1, 0.5);
        assertScaled(gradient.run()[0], 1 / scale, 16, -12);
    }

    /** The squares fit, but not their sum to the power -1.5, nor what passes between the channels. */
    @ParameterizedTest
    @CsvSource({"FLOAT, 1e15", "FLOAT, 1e-15", "DOUBLE, 1e120", "DOUBLE, 1e-120"})
    void aLocalResponseMayFitWhereItsPowerDoesNot(DataType type, double scale) {
        INDArray x = row(type, scale, 3, 4);
        assertScaled(op("lrn", x).ints(1).floats(0, 0.04, 1.5).run()[0], 1 / scale / scale, 3, 4);
        NamedOps gradient = op("lrn_bp", x, row(type, 1, 125, 0)).ints(1).floats(0, 1, 0.5);
        assertScaled(gradient.run()[0], 1 / scale, 16, -12);
    }

    @Test
    void aHugeChannelChangesOnlyItsNeighbours() {
        INDArray x = row(DataType.FLOAT, 1, 1e30, 1, 2, 2, 0);
        INDArray found = op("lrn", x).ints(1).floats(7, 1, 0.5).run()[0];
        assertScaled(found, 1, 1, 0, 0.5, 2 / Math.sqrt(15), 0);
        assertScaled(Nd4j.scalar(found.getFloat(0, 0, 0, 1)), 1e-30, 1);
    }

    /** The second channel is ordinary. A GPU shares the longer batch out among its blocks. */
    @ParameterizedTest
    @CsvSource({"FLOAT, 1e19", "FLOAT, 1e30", "FLOAT, 3e38", "DOUBLE, 1e154", "DOUBLE, 1e200", "DOUBLE, 1.7e308"})
    void aNormalisedBatchFitsWhereItsVarianceDoesNot(DataType type, double scale) {
        for (int repeats : new int[] {1, 4000}) {
            INDArray examples = doubles(scale, 5, -scale, 0, -scale, 0, -scale, 0, -scale, 0);
            INDArray x = Nd4j.tile(examples, repeats).castTo(type).reshape(-1, 1, 1, 2);
            INDArray gain = doubles(2, 3).castTo(type);
            INDArray shift = doubles(1, 0).castTo(type);
            INDArray[] outputs =
                    op("fused_batch_norm", x, gain, shift).ints(0, 1).floats(5).run();
            INDArray expected = Nd4j.tile(doubles(5, 4, 0, -1, 0, -1, 0, -1, 0, -1), repeats);
            assertScaled(outputs[0], 1, values(expected));
            double correction = 5.0 * repeats / (5 * repeats - 1);
            boolean fits = scale * scale < (type == DataType.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE);
            INDArray variances =
                    outputs[2].div(doubles(fits ? scale * scale : 1, 4).castTo(type));
            assertScaled(variances, correction, fits ? 0.64 : Double.POSITIVE_INFINITY, 1);
        }
    }

    /** The gaps from the mean are 2 and -0.5 deviations, whose products with the gradient overflow or vanish. */
    @ParameterizedTest
    @CsvSource({"FLOAT, 1e18, 1e25", "FLOAT, 1e-18, 1e-30", "DOUBLE, 1e150, 1e200", "DOUBLE, 1e-150, 1e-200"})
    void soDoItsGradients(DataType type, double deviation, double size) {
        INDArray x = row(type, deviation, 2, -0.5, -0.5, -0.5, -0.5).reshape(5, 1);
        INDArray gradient = row(type, size, 1, 2, 0, 0, 0).reshape(5, 1);
        INDArray variance = doubles(deviation * deviation).castTo(type);
        INDArray[] outputs = op("batchnorm_bp", x, Nd4j.zeros(type, 1), variance, Nd4j.ones(type, 1), gradient)
                .ints(1, 0)
                .floats(0)
                .run();
        assertScaled(outputs[0], size / deviation, 0, 1.5, -0.5, -0.5, -0.5);
        assertScaled(outputs[3], size, 1);
    }
}
