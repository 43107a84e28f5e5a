package io.nd4rs;

import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** Custom ops keep every digit of a LONG. */
class ExactIntegerOpsTest {
    /** The first integer that no DOUBLE holds. */
    private static final long ODD = (1L << 53) + 1;

    private static void assertGives(NamedOps op, long... expected) {
        assertHolds(op.run()[0], expected);
    }

    private static void assertHolds(INDArray array, long... expected) {
        assertArrayEquals(expected, array.ravel().toLongVector());
    }

    @Test
    void sequences() {
        assertGives(op("range").ints(0, 2 * ODD + 1, ODD), 0, ODD, 2 * ODD);
        assertGives(op("range").ints(ODD + 2, ODD - 1, -2), ODD + 2, ODD);
        assertHolds(new NDBase().range(ODD - 1, ODD + 3, 1, DataType.INT64), ODD - 1, ODD, ODD + 1, ODD + 2);
        assertGives(op("lin_space", Nd4j.scalar(ODD), Nd4j.scalar(ODD + 4), Nd4j.scalar(3)), ODD, ODD + 2, ODD + 4);
    }

    @Test
    void fillers() {
        assertGives(op("fill", longs(2), Nd4j.scalar(ODD)), ODD, ODD);
        assertGives(
                op("pad", longs(1), longs(1, 0).reshape(1, 2), Nd4j.scalar(ODD)).ints(0), ODD, 1);
        DynamicCustomOp oneHot = DynamicCustomOp.builder("onehot")
                .addInputs(longs(1), Nd4j.scalar(2), Nd4j.scalar(ODD), Nd4j.scalar(-ODD))
                .build();
        oneHot.addDArgument(DataType.INT64);
        assertHolds(Nd4j.exec(oneHot)[0], -ODD, ODD);
    }

    @Test
    void clips() {
        assertGives(op("clipbyvalue", longs(-1, ODD)).floats(0, 1e18), 0, ODD);
        assertGives(
                op("clipbyvalue", longs(0, ODD + 2, Long.MAX_VALUE), Nd4j.scalar(ODD), Nd4j.scalar(ODD + 4)),
                ODD,
                ODD + 2,
                ODD + 4);
        assertGives(op("clipbyvalue", longs(-1, ODD), Nd4j.scalar(0.0), Nd4j.scalar(Double.POSITIVE_INFINITY)), 0, ODD);
    }

    @Test
    void statistics() {
        assertGives(op("segment_mean", longs(ODD - 2, ODD + 2), longs(0, 0)), ODD);
        assertGives(
                op("percentile", longs(ODD + 2, 1, ODD, 5, 7, -ODD).reshape(2, 3))
                        .ints(1)
                        .floats(50),
                ODD,
                5);
        assertGives(
                op("percentile", longs(ODD + 2, 1, ODD, 5, 7, -ODD).reshape(2, 3))
                        .ints(0)
                        .floats(0),
                5,
                1,
                -ODD);
    }

    @Test
    void maxPooling() {
        INDArray image = longs(-ODD, -ODD - 2, ODD, -ODD - 4, -ODD - 6, ODD - 1).reshape(1, 1, 2, 3);
        assertGives(op("maxpool2d", image).ints(2, 2, 1, 2, 0, 1, 1, 1, 0), -ODD, ODD);
        assertGives(
                op("maxpool3dnew", image.reshape(1, 1, 2, 1, 3)).ints(2, 1, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0),
                -ODD,
                -ODD - 2,
                ODD);
    }
}
