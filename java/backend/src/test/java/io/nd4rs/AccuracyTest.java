package io.nd4rs;

import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The bounds that docs/reliability.md states. */
class AccuracyTest {
    private static final double NAN = Double.NaN;
    private static final double INF = Double.POSITIVE_INFINITY;
    private static final List<DataType> FLOATS =
            List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE);

    private static INDArray of(DataType type, double... values) {
        return Nd4j.createFromArray(values).castTo(type);
    }

    /** A thousand values that repeat have statistics that a few DOUBLE steps give all but exactly. */
    @Test
    void statisticsOfAHundredMillionValuesAreWithinOneUlp() {
        long repeats = 100_000;
        Map<DataType, Integer> fractionBits = Map.of(DataType.FLOAT, 23, DataType.FLOAT16, 10, DataType.BFLOAT16, 7);
        fractionBits.forEach((type, bits) -> {
            // Small values keep the sum within HALF's range, and a mean far from zero tries the variance.
            double scale = type == DataType.FLOAT16 ? 0x1p-13 : 1000;
            INDArray period =
                    of(type, new Random(1).doubles(1000, 4 * scale, 5 * scale).toArray());
            double[] values = period.toDoubleVector();
            double mean = DoubleStream.of(values).average().orElseThrow();
            double variance = DoubleStream.of(values)
                    .map(x -> (x - mean) * (x - mean))
                    .average()
                    .orElseThrow();
            try (INDArray all = Nd4j.createUninitialized(type, repeats, 1000).assign(period)) {
                INDArray halves = all.reshape(2, 500 * repeats);
                assertWithinOneUlp(mean * 1000 * repeats, all.sumNumber().doubleValue(), bits);
                assertWithinOneUlp(mean, all.meanNumber().doubleValue(), bits);
                assertWithinOneUlp(mean, halves.mean(1).getDouble(1), bits);
                assertWithinOneUlp(values[7] * repeats, all.sum(0).getDouble(7), bits);
                assertWithinOneUlp(Math.sqrt(variance), all.stdNumber().doubleValue(), bits);
                if (type != DataType.FLOAT16) {
                    assertWithinOneUlp(variance, all.varNumber().doubleValue(), bits);
                    assertWithinOneUlp(variance, halves.var(1).getDouble(1), bits);
                }
            }
        });
    }

    /** Equal values round the same way at every step, which is the worst case for a plain sum. */
    @Test
    void aHundredMillionEqualFloatsHaveNoSpread() {
        try (INDArray all = Nd4j.valueArrayOf(new long[] {10_000, 10_000}, 0.1, DataType.FLOAT)) {
            assertWithinOneUlp(1e8 * (double) 0.1f, all.sumNumber().doubleValue(), 23);
            assertEquals(0.1f, all.mean(0).getFloat(9999));
            assertEquals(0.0, all.varNumber());
            assertEquals(0.0, all.var(0).maxNumber());
            assertEquals(0.0, all.var(1).maxNumber());
        }
    }

    private static void assertWithinOneUlp(double exact, double actual, int fractionBits) {
        assertEquals(exact, actual, Math.scalb(1.0, Math.getExponent(exact) - fractionBits));
    }

    @Test
    void softmaxAndLogSumExpDoNotOverflowInHalf() {
        INDArray logits = of(DataType.FLOAT16, 60_000, 60_000, -60_000).reshape(1, 3);
        assertArrayEquals(new double[] {0.5, 0.5, 0}, Transforms.softmax(logits).toDoubleVector());
        assertEquals(60_000, op("reduce_logsumexp", logits).run()[0].getDouble(0));
        assertEquals(-Math.log(2), op("log_softmax", logits).run()[0].getDouble(1), 1e-3);
        INDArray many = Nd4j.zeros(DataType.FLOAT16, 1, 1 << 17);
        assertEquals(0x1p-17, Transforms.softmax(many).getDouble(5));
        assertEquals(17 * Math.log(2), op("reduce_logsumexp", many).run()[0].getDouble(0), 1e-2);
        assertArrayEquals(
                new double[] {-400, 0},
                op("log_softmax", of(DataType.FLOAT, -200, 200).reshape(1, 2))
                        .run()[0]
                        .toDoubleVector());
    }

    /** The square of this gradient is far past HALF's range. An infinite state would stop the weight for good. */
    @Test
    void updatersKeepFiniteStateAndKeepSteppingInHalf() {
        double[] adam = {0.01, 0.9, 0.999, 1e-4};
        checkUpdater("ada_grad_updater", 1, 0.01, 1e-4);
        checkUpdater("rms_prop_updater", 1, 0.01, 0.95, 1e-4);
        checkUpdater("ada_delta_updater", 2, 0.95, 1e-4);
        checkUpdater("nesterovs_updater", 1, 0.01, 0.9);
        checkUpdater("ams_grad_updater", 3, adam);
        for (String name : List.of("adam_updater", "nadam_updater", "adabelief_updater", "ada_max_updater")) {
            checkUpdater(name, 2, adam);
        }
    }

    private static void checkUpdater(String name, int states, double... settings) {
        INDArray[] arrays = new INDArray[1 + states];
        Arrays.setAll(arrays, i -> Nd4j.zeros(DataType.FLOAT16, 2));
        for (int step = 0; step < 5; step++) {
            arrays[0] = of(DataType.FLOAT16, 30_000, 0);
            arrays = op(name, arrays).floats(settings).ints(step).run();
            assertTrue(arrays[0].getDouble(0) > 0, name + " step " + step);
            for (INDArray array : arrays) {
                assertTrue(DoubleStream.of(array.toDoubleVector()).allMatch(Double::isFinite), name + " gave " + array);
            }
        }
    }

    @Test
    void vectorisedFunctionsKeepTheirBounds() {
        for (VectorisedFunction function : VectorisedFunction.values()) {
            function.checkFloats(4099);
            function.checkDoubles(100_000);
        }
    }

    /** Arrays compare by bits here, so a zero's sign counts. The repeats reach both the vector loops and their tails. */
    @Test
    void specialValuesFollowIeee754() {
        for (DataType type : FLOATS) {
            check(type, x -> x.neg(), x -> -x);
            check(type, x -> x.mul(-1), x -> x * -1);
            check(type, x -> x.add(x), x -> x + x);
            check(type, x -> x.sub(x), x -> x + -x);
            check(type, x -> x.rdiv(1), x -> 1 / x);
            check(type, x -> x.mul(0), x -> x * 0);
            check(type, Transforms::abs, Math::abs);
            check(type, Transforms::sqrt, Math::sqrt);
            check(type, Transforms::floor, Math::floor);
            check(type, Transforms::ceil, Math::ceil);
            check(type, Transforms::round, Math::rint);
            check(type, Transforms::exp, Math::exp);
            check(type, Transforms::log, Math::log);
            check(type, Transforms::tanh, Math::tanh);
            check(type, Transforms::sin, Math::sin);
            check(type, x -> Transforms.max(x, 1), x -> Math.max(x, 1));
            check(type, x -> Transforms.min(x, 1), x -> Math.min(x, 1));
            check(type, x -> x.eq(x).castTo(type), x -> Double.isNaN(x) ? 0 : 1);
            check(type, x -> x.gte(0).castTo(type), x -> x >= 0 ? 1 : 0);
            check(type, x -> x.castTo(DataType.DOUBLE), x -> x);
            assertEquals(NAN, of(type, 1, INF, -INF).sumNumber());
            assertEquals(INF, of(type, 1, INF).meanNumber());
            assertEquals(NAN, of(type, 1, INF).varNumber());
            assertEquals(
                    NAN,
                    of(type, 0, 1)
                            .reshape(1, 2)
                            .mmul(of(type, INF, 1).reshape(2, 1))
                            .getDouble(0));
        }
    }

    private static void check(DataType type, UnaryOperator<INDArray> ours, DoubleUnaryOperator java) {
        double[] specials = {0.0, -0.0, INF, -INF, NAN};
        double[] values = new double[41 * specials.length];
        Arrays.setAll(values, i -> specials[i % specials.length]);
        assertArrayEquals(
                DoubleStream.of(values).map(java).toArray(),
                ours.apply(of(type, values)).toDoubleVector());
    }

    @Test
    void unsignedValuesPastTheSignBitFollowNumPy() {
        Map.of(DataType.UINT8, 8, DataType.UINT16, 16, DataType.UINT32, 32, DataType.UINT64, 64)
                .forEach((type, bits) -> {
                    double top = Math.scalb(1.0, bits - 1);
                    INDArray x = of(type, 1.5 * top, 1, top);
                    assertArrayEquals(
                            new double[] {1, top, 1.5 * top},
                            Nd4j.sort(x.dup(), true).toDoubleVector());
                    assertArrayEquals(
                            new double[] {0.75 * top, 0, top / 2}, x.div(2).toDoubleVector());
                    assertArrayEquals(new double[] {top, 2, 0}, x.add(x).toDoubleVector());
                    assertArrayEquals(
                            new double[] {1, 0, 1},
                            x.gt(of(type, 2, 2, 2)).castTo(type).toDoubleVector());
                    assertEquals(1.5 * top, x.maxNumber().doubleValue());
                    assertEquals(0, x.argMax().getInt(0));
                    assertEquals(x, Transforms.abs(x));
                });
    }
}
