package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.apache.commons.math3.distribution.AbstractRealDistribution;
import org.apache.commons.math3.distribution.LogNormalDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.distribution.UniformRealDistribution;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.api.rng.distribution.factory.DistributionFactory;
import org.nd4j.linalg.api.rng.distribution.impl.NormalDistribution;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's distributions against the true ones: their arrays, their scalars and what they say of themselves. */
@SuppressWarnings("deprecation") // The interface has no other way to ask for an interval's probability.
class DistributionsTest {
    private static final int DRAWS = 10_000;

    /** Kolmogorov's statistic exceeds this once in 100,000 tests. */
    private static final double MOST_DISTANCE = 2.47 / Math.sqrt(DRAWS);

    private static final AbstractRealDistribution NORMAL =
            new org.apache.commons.math3.distribution.NormalDistribution(1, 2);

    private final DistributionFactory laws = Nd4j.getDistributions();

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(42);
    }

    private static void assertDrawsFollow(DoubleUnaryOperator cumulative, Distribution law) {
        for (double[] draws : List.of(
                law.sample(DRAWS),
                law.sample(Nd4j.create(DataType.FLOAT, DRAWS)).toDoubleVector(),
                law.sample(Nd4j.create(DataType.DOUBLE, DRAWS)).toDoubleVector())) {
            Arrays.sort(draws);
            assertTrue(law.getSupportLowerBound() <= draws[0] && draws[DRAWS - 1] <= law.getSupportUpperBound());
            for (int i = 0; i < DRAWS; i++) {
                if (i + 1 == DRAWS || draws[i] < draws[i + 1]) {
                    assertEquals(cumulative.applyAsDouble(draws[i]), (i + 1.0) / DRAWS, MOST_DISTANCE);
                }
            }
        }
    }

    private static void assertContinuous(DoubleUnaryOperator cumulative, Distribution law) {
        assertDrawsFollow(cumulative, law);
        for (double x = -6.1; x < 8; x += 0.5) {
            double below = cumulative.applyAsDouble(x);
            double slope = (cumulative.applyAsDouble(x + 1e-6) - cumulative.applyAsDouble(x - 1e-6)) / 2e-6;
            assertEquals(below, law.cumulativeProbability(x), 1e-12);
            assertEquals(slope, law.density(x), 1e-8);
            assertEquals(cumulative.applyAsDouble(x + 2) - below, law.cumulativeProbability(x, x + 2), 1e-12);
        }
        for (double p : new double[] {0, 0.01, 0.5, 0.9, 1}) {
            assertEquals(p, cumulative.applyAsDouble(law.inverseCumulativeProbability(p)), 1e-12);
        }
        assertThrows(IllegalArgumentException.class, () -> law.inverseCumulativeProbability(1.01));
        assertThrows(IllegalArgumentException.class, () -> law.cumulativeProbability(-8, -9));
    }

    private static void assertSameLaw(RealDistribution truth, Distribution law) {
        assertContinuous(truth::cumulativeProbability, law);
        assertEquals(truth.getNumericalMean(), law.getNumericalMean(), 1e-12);
        assertEquals(truth.getNumericalVariance(), law.getNumericalVariance(), 1e-12);
        assertEquals(truth.getSupportLowerBound(), law.getSupportLowerBound());
    }

    @Test
    void uniformNormalAndLogNormalAreCommonsMaths() {
        assertSameLaw(new UniformRealDistribution(-1, 3), laws.createUniform(-1, 3));
        assertSameLaw(NORMAL, laws.createNormal(1, 2));
        assertSameLaw(new LogNormalDistribution(0.5, 0.75), laws.createLogNormal(0.5, 0.75));
    }

    @Test
    void aTruncatedNormalIsANormalWithinTwoDeviations() {
        Distribution law = laws.createTruncatedNormal(1, 2);
        assertContinuous(x -> NORMAL.probability(-3, Math.min(Math.max(x, -3), 5)) / NORMAL.probability(-3, 5), law);
        assertEquals(1, law.getNumericalMean());
        assertEquals(2 * 0.8796256610342398, Math.sqrt(law.getNumericalVariance()), 1e-12);
    }

    @Test
    void aBinomialIsWhole() {
        double[] cumulative = {27 / 64.0, 54 / 64.0, 63 / 64.0, 1};
        Distribution law = laws.createBinomial(3, 0.25);
        assertDrawsFollow(x -> x == (int) x ? cumulative[(int) x] : Double.NaN, law);
        assertEquals(9 / 64.0, law.probability(2.0), 1e-15);
        assertEquals(0, law.probability(1.5));
        assertEquals(cumulative[1], law.cumulativeProbability(1.9), 1e-15);
        assertEquals(0, law.cumulativeProbability(-0.5));
        assertEquals(36 / 64.0, law.cumulativeProbability(0, 2), 1e-15);
        assertEquals(2, law.inverseCumulativeProbability(0.9));
        Distribution longer = laws.createBinomial(100, 0.3);
        assertDrawsFollow(longer::cumulativeProbability, longer);
    }

    @Test
    void whatIsCertainAlwaysHappens() {
        for (Distribution law : List.of(
                laws.createConstant(7),
                laws.createBinomial(7, 1),
                laws.createBinomial(7, 0),
                laws.createBinomial(0, 0.5))) {
            double value = law.getNumericalMean();
            assertDrawsFollow(x -> x == value ? 1 : Double.NaN, law);
            assertEquals(List.of(1.0, 0.0), List.of(law.probability(value), law.probability(value + 1)));
            assertEquals(1, law.cumulativeProbability(value - 1, value));
            assertEquals(0, law.getNumericalVariance());
        }
    }

    @Test
    void halvesKeepTheirProbabilities() {
        int length = 200_000;
        for (DataType type : List.of(DataType.FLOAT16, DataType.BFLOAT16)) {
            INDArray ones = Nd4j.ones(type, length);
            assertEquals(
                    1, Nd4j.exec(new DropOutInverted(ones, 1.0)).minNumber().doubleValue());
            INDArray successes = Nd4j.exec(new BernoulliDistribution(ones, 0.999));
            double failures =
                    length - successes.castTo(DataType.DOUBLE).sumNumber().doubleValue();
            assertEquals(200, failures, 4.5 * Math.sqrt(200));
        }
    }

    @Test
    void anArrayOfParametersIsUsedOrRefused() {
        INDArray means = Nd4j.createFromArray(100f, 200f);
        Distribution around = laws.createNormal(means, 0.01);
        assertArrayEquals(means.toFloatVector(), around.sample(new int[] {2}).toFloatVector(), 0.1f);
        GaussianDistribution op = new GaussianDistribution(means.like(), means, 0.01);
        Refusals.assertRefused("createNormal", () -> Nd4j.exec(op));
        Refusals.assertRefused("createNormal", () -> new NormalDistribution(means, 0.01).sample(new int[] {2}));
        op.setY(means);
        assertArrayEquals(means.toFloatVector(), Nd4j.exec(op).toFloatVector(), 0.1f);
        Distribution counts = laws.createBinomial(4, Nd4j.createFromArray(0f, 1f));
        assertArrayEquals(new float[] {0, 4}, counts.sample(new int[] {2}).toFloatVector());
        for (Distribution law : List.of(around, counts)) {
            assertThrows(IllegalStateException.class, law::sample);
            assertThrows(IllegalStateException.class, law::getNumericalMean);
            assertThrows(IllegalStateException.class, () -> law.cumulativeProbability(0, 1));
        }
    }
}
