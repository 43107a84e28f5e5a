package io.nd4rs;

import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.scalar.LeakyReLU;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;

/** Custom ops keep every digit of a LONG. */
@Tag("anyDevice")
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

    /** A UINT64 from 2^63 reads as the LONG with its bits. */
    @Test
    void theLargestOfAWindowIsFoundByEveryDigit() {
        long[] pairs = {1, 2, 1, 2, 0, 0, 1, 1, 0, 0};
        for (DataType type : new DataType[] {DataType.INT64, DataType.UINT64}) {
            INDArray image = longs(ODD - 1, ODD, -ODD, -ODD + 1).castTo(type).reshape(1, 1, 1, 4);
            INDArray[] found = op("max_pool_with_argmax", image).ints(pairs).run();
            assertHolds(found[0], ODD, -ODD + 1);
            assertHolds(found[1], 1, 3);
            INDArray gradient = longs(ODD, 7).castTo(type).reshape(1, 1, 1, 2);
            assertGives(op("maxpool2d_bp", image, gradient).ints(pairs), 0, ODD, 0, 7);
            NamedOps ofVolume = op("maxpool3dnew_bp", image.reshape(1, 1, 4, 1, 1), gradient.reshape(1, 1, 2, 1, 1));
            assertGives(ofVolume.ints(2, 1, 1, 2, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0), 0, ODD, 0, 7);
        }
    }

    /** Windows of three along a row with one place of padding, whose means are rounded toward zero. */
    @Test
    void averagePooling() {
        long[] row = new Random(1).longs(200).toArray();
        long[] edges = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE};
        long[] small = {3L << 32, -1, 0, -(3L << 32), 1, 0, -1, 0, 0};
        System.arraycopy(edges, 0, row, 10, edges.length);
        System.arraycopy(small, 0, row, 20, small.length);
        for (DataType type : new DataType[] {DataType.INT64, DataType.UINT64}) {
            for (int countsPadding : new int[] {0, 1}) {
                long[] expected = new long[row.length];
                for (int i = 0; i < row.length; i++) {
                    int first = Math.max(i - 1, 0);
                    int end = Math.min(i + 2, row.length);
                    BigInteger sum = BigInteger.ZERO;
                    for (int at = first; at < end; at++) {
                        String digits = type == DataType.UINT64 ? Long.toUnsignedString(row[at]) : "" + row[at];
                        sum = sum.add(new BigInteger(digits));
                    }
                    expected[i] = sum.divide(BigInteger.valueOf(countsPadding == 1 ? 3 : end - first))
                            .longValue();
                }
                INDArray image = longs(row).castTo(type).reshape(1, 1, 1, -1);
                assertGives(op("avgpool2d", image).ints(1, 3, 1, 1, 0, 1, 1, 1, 0, countsPadding), expected);
            }
        }
    }

    /** The planes' means are 2, 2/3 and 1/3, and only the whole mean may be rounded. */
    @Test
    void averagePoolingOfAVolume() {
        long[] window = {3, 1, 3, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0};
        INDArray volume = longs(2, 2, 2, 1, 1, 0, 1, 0, 0).reshape(1, 1, 3, 1, 3);
        assertGives(op("avgpool3dnew", volume.castTo(DataType.INT32)).ints(window), 1);
        assertGives(op("avgpool3dnew", volume.add(longs(ODD - 1))).ints(window), ODD);
    }

    @Test
    void rectifiersLeaveWhatIsPositive() {
        assertGives(op("lrelu", longs(ODD, -10, Long.MAX_VALUE - 1)).floats(0.25), ODD, -2, Long.MAX_VALUE - 1);
        assertGives(op("lrelu", longs(ODD, -2).castTo(DataType.UINT64)).floats(0.25), ODD, -2);
        assertGives(op("elu", longs(ODD, -1)).floats(10), ODD, -6);
        assertHolds(Nd4j.exec(new LeakyReLU(longs(ODD, -10), 2)), ODD, -20);
    }

    @Test
    void aCutoffIsComparedWithEveryDigit() {
        assertHolds(Nd4j.nn().relu(longs(ODD - 1, ODD, ODD + 2), 0x1p53), 0, ODD, ODD + 2);
        assertGives(op("thresholdedrelu", longs(-2, -1, ODD)).floats(-1.5), 0, -1, ODD);
        assertGives(op("thresholdedrelu", longs(Long.MIN_VALUE)).floats(-1e30), Long.MIN_VALUE);
        assertGives(op("thresholdedrelu", longs(Long.MAX_VALUE)).floats(1e30), 0);
        INDArray unsigned = longs(1, ODD, -2).castTo(DataType.UINT64);
        assertGives(op("thresholdedrelu", unsigned).floats(-1), 1, ODD, -2);
        assertGives(op("relu", unsigned).floats(-1), 1, ODD, -2);
    }

    @Test
    void histograms() {
        long base = 1L << 62;
        INDArray close = longs(base, base + 1, base + 1, base + 2, base + 4);
        assertGives(op("histogram", close).ints(4), 1, 2, 1, 1);
        assertGives(op("histogram", close.neg().castTo(DataType.UINT64)).ints(4), 1, 0, 1, 3);
        assertGives(
                op("histogram", longs(Long.MIN_VALUE, -1, 0, Long.MAX_VALUE)).ints(2), 2, 2);
        assertGives(op("histogram", longs(ODD, ODD)).ints(2), 2, 0);
        assertGives(
                op("histogram_fixed_width", close, longs(base + 1, base + 3)).ints(2), 3, 2);
        INDArray range = Nd4j.createFromArray(0, 0x1p63);
        assertGives(op("histogram_fixed_width", longs(base - 1, base), range).ints(2), 1, 1);
    }
}
