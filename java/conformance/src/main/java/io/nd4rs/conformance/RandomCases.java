package io.nd4rs.conformance;

import static io.nd4rs.conformance.KnownDifference.AS_DENSE;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.random.impl.AlphaDropOut;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistribution;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistributionEx;
import org.nd4j.linalg.api.ops.random.impl.Choice;
import org.nd4j.linalg.api.ops.random.impl.DropOut;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.Linspace;
import org.nd4j.linalg.api.ops.random.impl.LogNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.ProbablisticMerge;
import org.nd4j.linalg.api.ops.random.impl.TruncatedNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.rng.distribution.factory.DistributionFactory;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Seeded draws by the legacy ops. Each case ends with a scalar draw, which shows the state that its op left.
 * Only the numbers that are sound on nd4j-native are compared; the backend's tests hold the others to their distributions.
 */
final class RandomCases {
    /** How far a draw through the vectorised logarithm and cosine may be from one through the C library's. */
    static final int ULPS = 4;

    /** Scaling by a power of two is exact, and puts values where a tolerance is relative. */
    static final double MAGNIFIER = 0x1p40;

    /** A DOUBLE unit value goes on after nd4j-native's 23 bits. */
    static final double COARSE_STEP = 0x1p-23;

    /** Odd, and long enough for several threads. */
    private static final int LARGE = 100_001;

    private RandomCases() {}

    static void addTo(Suite suite) {
        addOps(suite);
        addOpsWithParameterArrays(suite);
        addPrograms(suite);
        CustomRandomCases.addTo(suite);
    }

    private static void add(Suite suite, String subject, List<DataType> types, Function<Operands, RandomOp> op) {
        suite.op(subject, types, in -> drawn(op.apply(in)));
    }

    private static void addOps(Suite suite) {
        add(suite, "uniform", FLOATS, in -> new UniformDistribution(in.any(), -1.0, 0.5));
        add(suite, "bernoulli", FLOATS, in -> new BernoulliDistribution(in.any(), 0.25));
        add(suite, "gaussian", FLOATS, in -> new GaussianDistribution(in.any(), 1.0, 2.0));
        add(suite, "lognormal", REALS, in -> new LogNormalDistribution(in.any(), 0.5, 0.25));
        suite.op("truncated normal", REALS, in -> firstAttempts(in.any(9, 20), 1.0, 2.0));
        // nd4j-native truncates a BFLOAT16 probability, so these are exact in that type.
        add(suite, "dropout", FLOATS, in -> new DropOut(in.any(), in.any(), 0.75));
        add(suite, "inverted dropout", FLOATS, in -> new DropOutInverted(in.any(), 0.75));
        add(suite, "alpha dropout", FLOATS, in -> new AlphaDropOut(in.any(), in.any(), 0.75, 1.5, -1.75, 0.25));
        add(suite, "random merge", FLOATS, in -> new ProbablisticMerge(in.any(), in.any(), in.any(), 0.4));
        add(suite, "random merge in place", FLOATS, in -> new ProbablisticMerge(in.any(), in.any(), 0.4));
        add(suite, "linspace by steps", FLOATS, in -> new Linspace(in.any(), -1.0, 0.0, 0.25));
        // In nd4j-native, the trials after the first share draws.
        add(suite, "binomial", FLOATS, in -> new BinomialDistribution(in.any(), 1, 0.3));
        add(suite, "binomial ex", FLOATS, in -> new BinomialDistributionEx(in.any(), 1, 0.3));
        suite.differs("binomial( ex| by trial| by element)? \\w+ \\[STRIDED]", AS_DENSE);
        // No class of nd4j-api sends these numbers.
        suite.op("legacy exponential", REALS, in -> exponentialUnits(13, in.any()));
        suite.op("legacy mirrored exponential", REALS, in -> exponentialUnits(14, in.any()));
    }

    private static void addOpsWithParameterArrays(Suite suite) {
        add(suite, "bernoulli by element", FLOATS, in -> new BernoulliDistribution(in.any(), chances(in.positive())));
        add(suite, "binomial by trial", FLOATS, in -> {
            INDArray chances = Nd4j.createFromArray(0.375, 0, 0, 1).castTo(in.type);
            return new BinomialDistribution(in.any(), 3, chances);
        });
        add(suite, "binomial by element", FLOATS, in -> {
            INDArray counts = in.any();
            return new BinomialDistributionEx(counts, 1, chances(in.positive()));
        });
        add(suite, "choice", FLOATS, in -> new Choice(in.exactly(4), weights(in.type), in.any()));
        add(
                suite,
                "lognormal with means",
                REALS,
                in -> new LogNormalDistribution(
                        in.exactly(3, 11), in.exactly(3, 11).dup('c'), 0.25));
        // nd4j-native pairs the elements as they lie in memory.
        suite.differs("binomial by element \\w+ \\[F.*]", AS_DENSE);
        suite.differs("lognormal with means \\w+ \\[(F.*|STRIDED)]", AS_DENSE);
    }

    private static void addPrograms(Suite suite) {
        suite.op("Distribution.sample", REALS, in -> {
            DistributionFactory laws = Nd4j.getDistributions();
            List<INDArray> samples = new ArrayList<>();
            List.of(
                            laws.createUniform(-1, 0.5),
                            laws.createNormal(1, 2),
                            laws.createLogNormal(0, 0.5),
                            laws.createBinomial(1, 0.3),
                            laws.createBinomial(
                                    1, chances(in.exactly(3, 5).dup('c').muli(0).addi(1))),
                            laws.createConstant(7))
                    .forEach(law -> samples.add(law.sample(in.exactly(3, 5).dup('c'))));
            return samples;
        });
        suite.program(
                "linspace",
                0,
                () -> List.of(
                        Nd4j.linspace(0.0, 1.0, 7, DataType.FLOAT),
                        Nd4j.linspace(DataType.DOUBLE, 1.0, 0.1, 5),
                        Nd4j.linspace(-3.0, 11.0, LARGE, DataType.FLOAT),
                        Nd4j.getRandom().nextInt()));
        suite.program(
                "large draws",
                0,
                () -> List.of(
                        Nd4j.rand(LARGE),
                        // nd4j-native rounds some up to 1.
                        Transforms.min(Nd4j.rand(DataType.FLOAT16, 3001), 1 - 0x1p-11),
                        halvesWithARadius(1500),
                        Nd4j.randomBernoulli(0.3, LARGE),
                        Nd4j.randomBinomial(1, 0.3, LARGE),
                        Nd4j.choice(Nd4j.rand(4), weights(DataType.FLOAT), LARGE)));
        suite.program("large DOUBLE draws", COARSE_STEP, () -> Nd4j.rand(DataType.DOUBLE, 'f', 300L, 101L));
        suite.program(
                "large lognormal draws", 0, () -> drawn(new LogNormalDistribution(0.0, 1.0, DataType.FLOAT, LARGE)));
        for (DataType type : REALS) {
            suite.program(
                    "large normal draws of " + type,
                    ULPS * (type == DataType.FLOAT ? Math.ulp(1f) : Math.ulp(1.0)),
                    () -> List.of(
                            drawn(new GaussianDistribution(0.0, MAGNIFIER, type, LARGE)),
                            firstAttempts(Nd4j.create(type, LARGE), 0.0, MAGNIFIER)));
        }
        suite.opLike(
                "legacy Poisson and gamma means",
                REALS,
                in -> List.of(roundedMean(15, in.type), roundedMean(16, in.type)),
                in -> List.of(3.0, 3.0 / 4));
        suite.program("scalar draws", 1e-15, RandomCases::scalarDraws);
    }

    /** Turns positive operands into probabilities, in row-major order. */
    private static INDArray chances(INDArray positive) {
        return positive.dup('c').divi(4);
    }

    private static INDArray weights(DataType type) {
        return Nd4j.createFromArray(0.125, 0.5, 0.0625, 0.3125).castTo(type);
    }

    private static RandomOp numbered(int number, INDArray target, double parameter) {
        return new BernoulliDistribution(target, parameter) {
            @Override
            public int opNum() {
                return number;
            }
        };
    }

    /** Of draws with the parameters 3 and 4, to the nearest quarter. */
    private static double roundedMean(int number, DataType type) {
        RandomOp op = new UniformDistribution(Nd4j.create(type, 10_000), 3, 4) {
            @Override
            public int opNum() {
                return number;
            }
        };
        return Math.rint(4 * Nd4j.getExecutioner().exec(op).meanNumber().doubleValue()) / 4;
    }

    private static Random twinOfTheGenerator() {
        Random twin = Nd4j.getRandomFactory().getNewRandomInstance();
        twin.setStates(Nd4j.getRandom().rootState(), Nd4j.getRandom().nodeState());
        return twin;
    }

    /** Draws HALF Gaussians, and zeroes the pairs whose radius nd4j-native may round to 0. */
    private static INDArray halvesWithARadius(int pairs) {
        INDArray hasRadius = Nd4j.rand(Nd4j.create(DataType.FLOAT, pairs), twinOfTheGenerator())
                .lt(0.999);
        return Nd4j.randn(DataType.FLOAT16, 2, pairs)
                .muliRowVector(hasRadius.castTo(DataType.FLOAT16))
                .addi(0);
    }

    /** Draws truncated normals, and zeroes those whose first attempt fell outside. */
    private static Object firstAttempts(INDArray target, double mean, double deviation) {
        Random twin = twinOfTheGenerator();
        Object draws = drawn(new TruncatedNormalDistribution(target, mean, deviation));
        if (!target.isEmpty()) {
            INDArray standard = Nd4j.randn(Nd4j.create(target.dataType(), target.shape(), target.ordering()), twin);
            INDArray inside = Transforms.abs(standard).lt(1.999);
            // The sum turns -0 into 0.
            target.muli(inside.castTo(target.dataType())).addi(0);
        }
        return draws;
    }

    private static Object exponentialUnits(int number, INDArray target) {
        Object draws = drawn(numbered(number, target, 2.0));
        backToUnits(target, 2.0);
        return draws;
    }

    /** Undoes an exponential draw's logarithm in place, since that would magnify a {@link #COARSE_STEP}. */
    static INDArray backToUnits(INDArray draws, double rate) {
        return draws.isEmpty() ? draws : Transforms.exp(draws.muli(-rate), false);
    }

    private static Object drawn(RandomOp op) {
        return List.of(
                Nd4j.getExecutioner().exec(op),
                Integer.toString(Nd4j.getRandom().nextInt()));
    }

    private static Object scalarDraws() {
        Random random = Nd4j.getRandomFactory().getNewRandomInstance(123456789);
        List<Object> draws = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            draws.add(random.nextInt() + " " + random.nextLong() + " " + random.nextInt(64) + " "
                    + random.nextInt(1_500_000_000) + " " + random.nextInt(-5, 5) + " " + random.nextBoolean() + " "
                    + random.nextFloat() + " " + Math.floor(random.nextDouble() / COARSE_STEP));
            draws.add(random.nextGaussian());
        }
        return draws;
    }
}
