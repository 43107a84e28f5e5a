package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.custom.RandomCrop;
import org.nd4j.linalg.api.ops.random.custom.DistributionUniform;
import org.nd4j.linalg.api.ops.random.custom.RandomGamma;
import org.nd4j.linalg.api.ops.random.custom.RandomPoisson;
import org.nd4j.linalg.api.ops.random.custom.RandomShuffle;
import org.nd4j.linalg.api.ops.random.impl.AlphaDropOut;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistribution;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistributionEx;
import org.nd4j.linalg.api.ops.random.impl.DropOut;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.LogNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.TruncatedNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** What the random ops must give with either generator, where nd4j-native is no guide. */
@Tag("anyDevice")
class RandomOpsTest {
    private static final long[] NO_INTS = {};
    private static final double[] NO_FLOATS = {};

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(42);
    }

    static INDArray custom(String name, long[] ints, double[] floats, INDArray... inputs) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(inputs).build();
        op.addIArgument(ints);
        op.addTArgument(floats);
        return Nd4j.exec(op)[0];
    }

    /** No class of nd4j-api sends the numbers from 13. */
    static Op numbered(int number, INDArray target, double first, double second) {
        return new UniformDistribution(target, first, second) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    private static INDArray counting(long rows, long columns) {
        return Nd4j.linspace(DataType.DOUBLE, 0.0, 1.0, rows * columns).reshape(rows, columns);
    }

    private static void assertMoments(double mean, double variance, INDArray draws) {
        assertEquals(mean, draws.meanNumber().doubleValue(), 4.5 * Math.sqrt(variance / draws.length()));
        assertEquals(variance, draws.varNumber().doubleValue(), 0.06 * variance);
    }

    @Test
    void alphaDropoutFollowsItsFormula() {
        double[] units = Nd4j.rand(DataType.DOUBLE, 700).toDoubleVector();
        INDArray x = counting(7, 100);
        seed();
        INDArray result = Nd4j.exec(new AlphaDropOut(x, x.ulike(), 0.6, 1.5, -1.75, 0.25));
        for (int i = 0; i < units.length; i++) {
            assertEquals(1.5 * (units[i] < 0.6 ? i : -1.75) + 0.25, result.getDouble(i));
        }
    }

    @Test
    void aViewGetsADenseArraysValuesAndNothingAroundItChanges() {
        List<Function<INDArray, Op>> ops = List.of(
                UniformDistribution::new,
                GaussianDistribution::new,
                LogNormalDistribution::new,
                TruncatedNormalDistribution::new,
                target -> new BinomialDistribution(target, 5, 0.5),
                target -> new BinomialDistributionEx(target, 5, 0.5),
                target -> numbered(15, target, 3, 0),
                target -> numbered(16, target, 3, 2));
        for (Function<INDArray, Op> op : ops) {
            INDArray expected = Nd4j.zeros(DataType.FLOAT, 45, 70).addi(-9);
            INDArray parent = expected.dup();
            seed();
            expected.get(all(), interval(3, 2, 65)).assign(Nd4j.exec(op.apply(Nd4j.create(DataType.FLOAT, 45, 31))));
            seed();
            Nd4j.exec(op.apply(parent.get(all(), interval(3, 2, 65))));
            assertEquals(expected, parent);
        }
    }

    @Test
    void drawsCentreOnAnArrayOfMeans() {
        INDArray means = counting(100, 200);
        assertMoments(
                0,
                4,
                Nd4j.getDistributions()
                        .createNormal(means, 2)
                        .sample(means.ulike())
                        .subi(means));
        INDArray offsets = Nd4j.exec(new TruncatedNormalDistribution(means.dup('f'), means, 1.0))
                .subi(means);
        assertTrue(offsets.maxNumber().doubleValue() <= 2 && offsets.minNumber().doubleValue() >= -2);
        assertEquals(0.87, offsets.stdNumber().doubleValue(), 0.03);
    }

    @Test
    void gammaPoissonAndLongBinomialsHaveTheirMoments() {
        INDArray shape = Nd4j.createFromArray(40_000);
        INDArray parameters = Nd4j.createFromArray(2.0, 1000.0);
        INDArray gammas = Nd4j.exec(new RandomGamma(shape, parameters, Nd4j.scalar(4.0)))[0];
        INDArray poissons = Nd4j.exec(new RandomPoisson(shape, parameters))[0];
        for (int i = 0; i < 2; i++) {
            double parameter = parameters.getDouble(i);
            assertMoments(parameter / 4, parameter / 16, gammas.getColumn(i));
            assertMoments(parameter, parameter, poissons.getColumn(i));
        }
        INDArray target = Nd4j.create(DataType.DOUBLE, 40_000);
        assertMoments(3, 3, Nd4j.exec(numbered(15, target, 3, 0)));
        assertMoments(1.5, 0.75, Nd4j.exec(numbered(16, target, 3, 2)));
        assertMoments(1e9, 5e8, Nd4j.randomBinomial(2_000_000_000, 0.5, target));
    }

    @Test
    void aTrialWhoseProbabilityIsNanFails() {
        INDArray chances = Nd4j.createFromArray(1f, Float.NaN);
        assertEquals(
                Nd4j.createFromArray(1f, 0f),
                Nd4j.getExecutioner().exec(new BernoulliDistribution(chances.add(1), chances)));
    }

    @Test
    void multinomialFollowsTheSoftmaxAlongEitherAxis() {
        double never = Double.NEGATIVE_INFINITY;
        INDArray logits = Nd4j.create(new double[][] {{-900, never, -900 + Math.log(3)}, {800, 800, never}});
        INDArray samples = Nd4j.scalar(20_000);
        for (INDArray drawn : List.of(
                custom("random_multinomial", new long[] {0}, NO_FLOATS, logits, samples),
                custom("random_multinomial", NO_INTS, NO_FLOATS, logits.transpose(), samples)
                        .transpose())) {
            assertMoments(1.5, 0.75, drawn.getRow(0).castTo(DataType.DOUBLE));
            assertMoments(0.5, 0.25, drawn.getRow(1).castTo(DataType.DOUBLE));
        }
    }

    @Test
    void aShuffleKeepsEveryRowWhole() {
        INDArray rows = counting(50, 3).dup('f');
        double[][] shuffled = Nd4j.exec(new RandomShuffle(rows))[0].toDoubleMatrix();
        assertNotEquals(rows, Nd4j.create(shuffled));
        Arrays.sort(shuffled, (a, b) -> Double.compare(a[0], b[0]));
        assertArrayEquals(rows.toDoubleMatrix(), shuffled);
    }

    @Test
    void aCropIsABlockFromAnyPlace() {
        INDArray image = counting(4, 5);
        Set<Integer> corners = new HashSet<>();
        for (int i = 0; i < 200; i++) {
            INDArray block = Nd4j.exec(new RandomCrop(image, Nd4j.createFromArray(2, 3)))[0];
            int corner = block.getInt(0, 0);
            assertEquals(image.get(interval(corner / 5, corner / 5 + 2), interval(corner % 5, corner % 5 + 3)), block);
            corners.add(corner);
        }
        assertEquals(Set.of(0, 1, 2, 5, 6, 7, 10, 11, 12), corners);
    }

    @Test
    void uniformIntegersCoverTheirRangeInEveryType() {
        for (DataType type : List.of(DataType.INT8, DataType.UINT16, DataType.INT32, DataType.INT64, DataType.UINT64)) {
            INDArray drawn = Nd4j.create(type, 500);
            Nd4j.exec(new DistributionUniform(Nd4j.createFromArray(500), drawn, 3, 9));
            int[] seen = IntStream.of(drawn.toIntVector()).distinct().sorted().toArray();
            assertArrayEquals(new int[] {3, 4, 5, 6, 7, 8}, seen, type.toString());
        }
    }

    @Test
    void dropoutGradientsUseTheForwardMaskEvenWhereTheInputIsZero() {
        long[] seed = {77};
        INDArray gradient = counting(8, 16).addi(1);
        INDArray zeros = gradient.like();
        INDArray mask = custom("dropout", seed, new double[] {0.5}, zeros.add(1));
        assertEquals(1, mask.meanNumber().doubleValue(), 0.3);
        assertEquals(gradient.mul(mask), custom("dropout_bp", seed, new double[] {0.5}, zeros, gradient));
        assertEquals(gradient, custom("dropout_bp", seed, new double[] {1}, zeros, gradient));
        assertEquals(
                gradient.mul(mask).muli(1.5 / 2),
                custom("alpha_dropout_bp", seed, new double[] {0.5, 1.5, 0.25, -1.75}, zeros, gradient));
        assertEquals(
                gradient.mulRowVector(mask.getRow(0)),
                custom("dropout", seed, new double[] {0.5}, gradient, Nd4j.createFromArray(1, 16)));
    }

    @Test
    void aLongLinspaceOfHalvesReachesItsEnd() {
        INDArray line = Nd4j.linspace(0.0, 1.0, 100_001, DataType.FLOAT16);
        assertEquals(List.of(0.5, 1.0), List.of(line.getDouble(50_000), line.getDouble(100_000)));
    }

    @Test
    void invalidParametersAreRefusedAndChangeNothing() {
        INDArray target = Nd4j.ones(DataType.FLOAT, 2);
        INDArray shape = Nd4j.createFromArray(2);
        INDArray bad = Nd4j.createFromArray(0.5f, Float.NaN);
        Consumer<Op> exec = Nd4j::exec;
        long node = Nd4j.getRandom().nodeState();
        assertRefused("probability", () -> exec.accept(new DropOut(target, 1.5)));
        assertRefused(
                "probability",
                () -> exec.accept(new BernoulliDistribution(target, Nd4j.createFromArray(Float.NaN, 1.5f))));
        assertRefused("probability", () -> exec.accept(new BinomialDistributionEx(target, 3, target.add(1))));
        assertRefused("probability", () -> Nd4j.choice(target, target.neg(), target));
        assertRefused("trials", () -> exec.accept(new BinomialDistribution(target, -1, 0.5)));
        assertRefused("deviation", () -> exec.accept(new TruncatedNormalDistribution(target, 0, Double.NaN)));
        assertRefused("finite in FLOAT", () -> exec.accept(new UniformDistribution(target, -3e38, 3e38)));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.rand(shape));
        assertRefused("alpha", () -> Nd4j.exec(new RandomGamma(shape, bad, null)));
        assertRefused("beta", () -> Nd4j.exec(new RandomGamma(shape, target, target.like())));
        assertRefused("rate", () -> Nd4j.exec(new RandomPoisson(shape, target.div(0))));
        assertRefused("rate", () -> custom("random_exponential", NO_INTS, new double[] {0}, shape));
        assertRefused("side", () -> Nd4j.exec(new RandomPoisson(shape.neg(), target)));
        assertRefused("logit", () -> custom("random_multinomial", NO_INTS, NO_FLOATS, bad.reshape(2, 1), shape));
        assertRefused("does not fit", () -> Nd4j.exec(new RandomCrop(target, shape.add(1))));
        assertEquals(Nd4j.ones(DataType.FLOAT, 2), target);
        assertEquals(node, Nd4j.getRandom().nodeState());
    }

    private static void assertRefused(String cause, Executable call) {
        String message = assertThrows(ND4JIllegalStateException.class, call).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
