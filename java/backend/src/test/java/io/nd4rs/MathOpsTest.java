package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** The custom ops of arithmetic, where nd4j-native is wrong or has no answer. */
class MathOpsTest {
    private static INDArray bytes(int... values) {
        return Nd4j.createFromArray(values).castTo(DataType.INT8);
    }

    @Test
    void sameDiffFitsALine() {
        SameDiff graph = SameDiff.create();
        SDVariable slope = graph.var("slope", doubles(0));
        SDVariable offset = graph.var("offset", doubles(0));
        SDVariable guess =
                graph.placeHolder("x", DataType.DOUBLE, -1, 1).mul(slope).add(offset);
        guess.squaredDifference(graph.placeHolder("y", DataType.DOUBLE, -1, 1))
                .mean()
                .markAsLoss();
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(0.3))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        DataSet points =
                new DataSet(doubles(-1, 0, 1).reshape(3, 1), doubles(-5, -2, 1).reshape(3, 1));
        for (int step = 0; step < 40; step++) {
            graph.fit(points);
        }
        assertEquals(3, slope.getArr().getDouble(0), 1e-6);
        assertEquals(-2, offset.getArr().getDouble(0), 1e-6);
    }

    @Test
    void anOperandBroadcastOverNothingHasZeroGradient() {
        INDArray none = Nd4j.create(DataType.DOUBLE, 0, 2);
        assertEquals(doubles(0, 0), op("divide_bp", none, doubles(1, 2), none).run()[1]);
    }

    @Test
    void reducingNothingGivesTheIdentity() {
        op("reduce_sum", Nd4j.create(DataType.DOUBLE, 0, 2)).gives(Nd4j.scalar(0.0));
        op("reduce_prod", Nd4j.create(DataType.DOUBLE, 0, 2)).ints(0).gives(doubles(1, 1));
    }

    @Test
    void floatArgumentsMeetFloatArrays() {
        op("clipbyavgnorm", Nd4j.createFromArray(6f, 8f)).floats(2.5).gives(Nd4j.createFromArray(3f, 4f));
        op("normalize_moments", Nd4j.scalar(2f), Nd4j.scalar(4f), Nd4j.scalar(10f))
                .floats(7)
                .gives(Nd4j.scalar(9f), Nd4j.scalar(1f));
    }

    @Test
    void aScalarGradientStandsForEveryElement() {
        op("multiply_bp", doubles(3, 4), doubles(1, 2), Nd4j.scalar(2.0)).gives(doubles(2, 4), doubles(6, 8));
        op("clipbynorm_bp", doubles(0, 4), Nd4j.scalar(1.0)).floats(2).gives(doubles(0.5, 0));
    }

    @Test
    void normsWithoutASlopePassOnZeros() {
        op("reduce_norm2_bp", doubles(0, 0), Nd4j.scalar(1.0)).gives(doubles(0, 0));
        op("reduce_stdev_bp", doubles(3, 3), Nd4j.scalar(1.0)).gives(doubles(0, 0));
    }

    @Test
    void logSumExpShiftsEachLaneByItsOwnPeak() {
        double never = Double.NEGATIVE_INFINITY;
        INDArray x = doubles(1000, 1000, -1000, never, never, never).reshape(3, 2);
        double[] sums = op("reduce_logsumexp", x).ints(1).run()[0].toDoubleVector();
        assertArrayEquals(new double[] {1000 + Math.log(2), -1000, never}, sums, 1e-12);
    }

    @Test
    void normsAndDistances() {
        op("norm", doubles(3, -4, 5)).floats(5, 3).gives(Nd4j.scalar(6.0));
        op("knn_mindistance", doubles(-3, 0.5, 6), doubles(0, 0, 0), doubles(1, 1, 2))
                .gives(Nd4j.scalar(5.0));
    }

    @Test
    void broadcastGradientArgsNameTheSummedAxes() {
        op("broadcastgradientargs", longs(2, 1, 4), longs(3, 1)).gives(longs(1), longs(0, 2));
    }

    @Test
    void shiftsPastTheWidthEmptyAndRotationsWrap() {
        op("shift_bits", bytes(1, 1, 1, 1), bytes(7, 8, 100, -1)).gives(bytes(-128, 0, 0, 0));
        op("rshift_bits", bytes(-128, -128, 64), bytes(1, 100, 100)).gives(bytes(-64, -1, 0));
        op("cyclic_shift_bits", bytes(-127, -127, -127), bytes(1, 9, -1)).gives(bytes(3, 3, -64));
        op("cyclic_rshift_bits", longs(1, -2), longs(1, 0)).gives(longs(Long.MIN_VALUE, -2));
        op("bits_hamming_distance", bytes(-1, 5), bytes(0, 4)).gives(Nd4j.scalar(9L));
    }

    @Test
    void histogramsOfIntegersConstantsAndNothing() {
        op("histogram", longs(0, 1, 2, 3)).ints(6).gives(longs(1, 0, 1, 0, 1, 1));
        op("histogram", doubles(2, 2)).ints(2).gives(longs(2, 0));
        op("histogram", Nd4j.empty(DataType.FLOAT)).ints(2).gives(longs(0, 0));
        op("bincount", Nd4j.empty(DataType.INT32)).ints(2).gives(Nd4j.createFromArray(0, 0));
    }

    @Test
    void theLeastLongIsNegative() {
        INDArray least = op("min_max_datatype").ints(DataType.INT64.toInt(), 0).run()[0];
        assertEquals(Long.MIN_VALUE, least.getLong(0));
    }

    @Test
    void checksShowTheirMessages() {
        op("check_numerics", doubles(1, Double.NaN), Nd4j.scalar("the caf\u00e9's loss"))
                .isRefused("caf\u00e9's loss");
        op("Assert", Nd4j.createFromArray(true, false), Nd4j.scalar("too few")).isRefused("failed: too few");
        op("is_numeric_tensor", Nd4j.create("a")).gives(Nd4j.scalar(false));
    }

    @Test
    void badInputIsNamed() {
        INDArray matrix = Nd4j.ones(2, 3);
        op("add_bp", matrix, doubles(1, 2), matrix).isRefused("cannot be broadcast");
        op("multiply_bp", matrix, matrix, Nd4j.ones(3, 2)).isRefused("must have shape [2, 3]");
        op("reduce_sum").isRefused("inputs are needed");
        op("reduce_mean", matrix).ints(2).isRefused("axis 2 does not exist");
        op("reduce_max_bp", matrix, doubles(1, 2)).ints(0).isRefused("must have shape [1, 3]");
        op("norm", matrix).floats(9).isRefused("no norm of mode 9");
        op("clipbynorm", matrix).floats(-1).isRefused("cannot be limited to -1");
        op("bitwise_and", matrix, matrix).isRefused("must hold integers");
        op("compare_and_bitpack", matrix, doubles(0)).isRefused("multiple of 8");
        op("betainc", doubles(1e9), doubles(1e9), doubles(0.5)).isRefused("cannot both be above");
        op("histogram", matrix).ints(0).isRefused("cannot have 0 bins");
        op("histogram", matrix).ints(Long.MAX_VALUE).isRefused("too many elements");
        op("histogram_fixed_width", matrix, doubles(2, 1)).isRefused("is empty");
        op("bincount", longs(1, -2)).isRefused("-2 is negative");
        op("confusion_matrix", longs(0, 3), longs(1, 1)).ints(3).isRefused("class 3 is not among 3");
        op("fake_quant_with_min_max_vars", matrix).ints(40).floats(0, 1).isRefused("from 2 to 16");
        List.of("eq_scalar", "lt_scalar")
                .forEach(name -> op(name, matrix, matrix).isRefused("one element"));
    }
}
