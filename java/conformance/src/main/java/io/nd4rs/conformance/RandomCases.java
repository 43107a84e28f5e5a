package io.nd4rs.conformance;

import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.DropOut;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.LogNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.TruncatedNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** Seeded draws. Each case ends with a scalar draw, which shows the state that its op left. */
final class RandomCases {
    private RandomCases() {}

    static void addTo(Suite suite) {

        suite.op("uniform", FLOATS, in -> drawn(new UniformDistribution(in.any(), -1.0, 3.0)));
        suite.op(
                "Distribution.sample",
                REALS,
                in -> List.of(
                        Nd4j.getDistributions()
                                .createUniform(-1, 3)
                                .sample(in.exactly(3, 5).dup()),
                        Nd4j.getDistributions()
                                .createNormal(1, 2)
                                .sample(in.exactly(3, 5).dup())));
        suite.op("bernoulli", FLOATS, in -> drawn(new BernoulliDistribution(in.any(), 0.25)));
        suite.op("gaussian", FLOATS, in -> drawn(new GaussianDistribution(in.any(), 1.0, 2.0)));
        suite.op("lognormal", REALS, in -> drawn(new LogNormalDistribution(in.any(), 0.5, 0.25)));
        suite.op("truncated normal", REALS, in -> drawn(new TruncatedNormalDistribution(in.any(9, 20), 1.0, 2.0)));
        suite.op("dropout", FLOATS, in -> drawn(new DropOut(in.any(), in.any(), 0.75)));
        suite.op("inverted dropout", FLOATS, in -> drawn(new DropOutInverted(in.any(), 0.75)));
        suite.program(
                "linspace",
                0,
                () -> List.of(
                        Nd4j.linspace(0.0, 1.0, 7, DataType.FLOAT),
                        Nd4j.linspace(DataType.DOUBLE, 1.0, 0.1, 5),
                        Nd4j.getRandom().nextInt()));
        suite.program(
                "large draws",
                0,
                () -> List.of(Nd4j.rand(100_001), Nd4j.randn(100_001), Nd4j.randn(DataType.DOUBLE, 30_000)));
        suite.program("scalar draws", 1e-15, RandomCases::scalarDraws);
    }

    private static Object drawn(RandomOp op) {
        return List.of(
                Nd4j.getExecutioner().exec(op),
                Integer.toString(Nd4j.getRandom().nextInt()));
    }

    private static Object scalarDraws() {
        Random random = Nd4j.getRandomFactory().getNewRandomInstance(-123456789012L);
        List<Object> draws = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            draws.add(random.nextInt() + " " + random.nextLong() + " " + random.nextInt(64) + " "
                    + random.nextInt(1_500_000_000) + " " + random.nextInt(-5, 5) + " " + random.nextBoolean() + " "
                    + random.nextFloat());
            draws.add(random.nextGaussian());
        }
        return draws;
    }
}
