package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Norms, means, variances and normalisations are right whenever the result fits, whatever their sums do. */
@Tag("anyDevice")
class RangeTest {
    static Stream<Arguments> scales() {
        return Stream.of(
                Arguments.of(DataType.FLOAT, 1e20),
                Arguments.of(DataType.FLOAT, 1e-21),
                Arguments.of(DataType.FLOAT, 1e-30),
                Arguments.of(DataType.FLOAT, 1e36),
                Arguments.of(DataType.DOUBLE, 1e200),
                Arguments.of(DataType.DOUBLE, 1e-160),
                Arguments.of(DataType.DOUBLE, 1e-300),
                Arguments.of(DataType.DOUBLE, 1e306));
    }

    private static double[] values(INDArray array) {
        return array.dup('c').data().asDouble();
    }

    private static double precision(DataType type) {
        return type == DataType.FLOAT ? 2e-6 : 1e-13;
    }

    @ParameterizedTest
    @MethodSource("scales")
    void threeAndFourMakeFive(DataType type, double scale) {
        INDArray x = doubles(3 * scale, 4 * scale).castTo(type);
        double error = precision(type);
        assertEquals(5, x.norm2Number().doubleValue() / scale, error);
        assertEquals(5, Nd4j.getBlasWrapper().nrm2(x) / scale, error);
        assertEquals(10, x.distance2(x.neg()) / scale, error);
        assertEquals(0.96, Transforms.cosineSim(x, Nd4j.reverse(x.dup())), error);
        assertEquals(5, op("clip_by_global_norm", x).floats(1).run()[1].getDouble(0) / scale, error);
        assertArrayEquals(new double[] {0.6, 0.8}, values(Transforms.unitVec(x.dup())), error);
        INDArray clipped = op("clipbynorm", x).floats(scale).run()[0];
        assertArrayEquals(new double[] {0.6, 0.8}, values(clipped.div(scale)), error);
    }

    /** Only some rows are scaled, so that lanes of every kind lie side by side. */
    @ParameterizedTest
    @MethodSource("scales")
    void eachLaneScalesOnItsOwn(DataType type, double scale) {
        Random random = new Random(5);
        for (int[] shape : new int[][] {{3, 5}, {40, 300}, {3, 20_000}}) {
            double[] factors = new double[shape[0]];
            Arrays.setAll(factors, row -> row % 3 == 1 ? 1 : scale);
            INDArray column = doubles(factors).reshape(-1, 1);
            INDArray plain = doubles(
                            random.doubles((long) shape[0] * shape[1], 0.1, 1).toArray())
                    .reshape(shape);
            for (char order : new char[] {'c', 'f'}) {
                INDArray x = plain.mul(column).castTo(type).dup(order);
                for (UnaryOperator<INDArray> measure : measures()) {
                    INDArray found = measure.apply(x).castTo(DataType.DOUBLE).div(doubles(factors));
                    double[] expected = values(measure.apply(plain));
                    assertArrayEquals(expected, values(found), expected[0] * 5 * precision(type));
                }
                for (UnaryOperator<INDArray> measure : scaleFreeMeasures()) {
                    assertArrayEquals(values(measure.apply(plain)), values(measure.apply(x)), 5 * precision(type));
                }
            }
        }
    }

    private static List<UnaryOperator<INDArray>> measures() {
        return List.of(
                x -> x.norm2(1),
                x -> x.mean(1),
                x -> x.amean(1),
                x -> x.std(1),
                x -> Nd4j.exec(new EuclideanDistance(x, x.mul(0.25), 1)),
                x -> op("reduce_stdev", x).ints(1).run()[0],
                x -> op("norm", x).floats(5, 7).ints(1).run()[0]);
    }

    private static List<UnaryOperator<INDArray>> scaleFreeMeasures() {
        return List.of(
                x -> op("standardize", x).ints(1).run()[0],
                x -> Nd4j.exec(new CosineSimilarity(x, Transforms.max(x, x.mean(true, 1)), 1)),
                x -> Transforms.allCosineSimilarities(x, x, 1));
    }

    @Test
    void aMeanAndAVarianceMayBeSmallerThanTheirSums() {
        for (long length : new long[] {4, 1000, 100_000}) {
            assertEquals(
                    1e38f,
                    Nd4j.valueArrayOf(new long[] {length}, 1e38f).meanNumber().floatValue());
            INDArray doubles = Nd4j.valueArrayOf(new long[] {length}, 0x1p1023, DataType.DOUBLE);
            assertEquals(0x1p1023, doubles.meanNumber().doubleValue());
            INDArray signs = Nd4j.tile(doubles(0x1p511, -0x1p511), (int) length / 2);
            assertEquals(0x1p1022, signs.var(false).getDouble(0));
            assertEquals(0x1p1022, op("moments", signs).run()[1].getDouble(0));
        }
    }

    @Test
    void soMayOtherAveragesAndRatios() {
        INDArray large = Nd4j.valueArrayOf(new long[] {300}, 0x1p127f);
        op("segment_mean", large, Nd4j.zeros(DataType.INT32, 300)).gives(Nd4j.createFromArray(0x1p127f));
        op("mergeavg", large, large, large).gives(large);
        assertEquals(0.5, Transforms.jaccardDistance(large, large.div(2)));
        assertEquals(0, doubles(-1.5e308, 1.5e308).medianNumber().doubleValue());
    }

    @Test
    void aNormalisationFitsWhereItsNormDoesNot() {
        double[] expected = {0.6, 0.8};
        assertArrayEquals(expected, values(Transforms.unitVec(Nd4j.createFromArray(2.4e38f, 3.2e38f))), 1e-6);
        assertArrayEquals(expected, values(Transforms.unitVec(doubles(1.2e308, 1.6e308))), 1e-15);
        assertArrayEquals(expected, values(Transforms.unitVec(doubles(3 * 0x1p-1060, 4 * 0x1p-1060))), 1e-15);
        INDArray clipped = op("clipbynorm", Nd4j.createFromArray(2.4e38f, 3.2e38f))
                .floats(1)
                .run()[0];
        assertArrayEquals(expected, values(clipped), 1e-6);
        assertEquals(
                80_000,
                doubles(48_000, 64_000).castTo(DataType.FLOAT16).norm2Number().doubleValue());
    }

    @Test
    void specialLanesKeepTheirResults() {
        INDArray x = doubles(0, 0, 0, 0.1, 0.1, 0.1, 1, Double.NaN, 1, 1, Double.POSITIVE_INFINITY, 1)
                .reshape(4, 3);
        double[] norms = {0, Math.sqrt(0.03), Double.NaN, Double.POSITIVE_INFINITY};
        assertArrayEquals(norms, values(x.norm2(1)), 1e-15);
        assertEquals(0, x.norm2(1).getDouble(0));
        double[] standardised = new double[12];
        Arrays.fill(standardised, 6, 12, Double.NaN);
        assertArrayEquals(standardised, values(op("standardize", x).ints(1).run()[0]));
    }

    @Test
    void sigmoidReachesTheSubnormalRange() {
        assertEquals(
                (float) Math.exp(-89), Transforms.sigmoid(Nd4j.scalar(-89f)).getFloat(0), Float.MIN_VALUE);
        assertEquals(Math.exp(-720), Transforms.sigmoid(Nd4j.scalar(-720.0)).getDouble(0), Double.MIN_VALUE);
    }
}
