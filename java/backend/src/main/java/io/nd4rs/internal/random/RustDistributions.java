package io.nd4rs.internal.random;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.api.rng.distribution.factory.DefaultDistributionFactory;
import org.nd4j.linalg.api.rng.distribution.impl.UniformDistribution;
import org.nd4j.linalg.factory.Nd4j;

/** Subclasses of ND4J's distributions, in which every method describes the distribution that the arrays follow. */
public final class RustDistributions extends DefaultDistributionFactory {
    /** ND4J makes this at start-up, just after its factory of generators, which no property can replace. */
    @SuppressWarnings("StaticAssignmentInConstructor")
    public RustDistributions() {
        Nd4j.randomFactory = new RustRandomFactory();
    }

    @Override
    public Distribution createBinomial(int trials, double probability) {
        return new Binomial(trials, probability);
    }

    @Override
    public Distribution createBinomial(int trials, INDArray probabilities) {
        return new Binomial(trials, probabilities);
    }

    @Override
    public Distribution createNormal(INDArray means, double deviation) {
        return new NormalAroundMeans(means, deviation);
    }

    @Override
    public Distribution createLogNormal(double mean, double deviation) {
        return new LogNormal(mean, deviation);
    }

    @Override
    public Distribution createTruncatedNormal(double mean, double deviation) {
        return new TruncatedNormal(mean, deviation);
    }

    @Override
    public Distribution createConstant(double value) {
        return new Constant(value);
    }

    @Override
    public Distribution createUniform(double from, double to) {
        return new UniformDistribution(from, to) {
            @Override
            @SuppressWarnings("deprecation")
            public double cumulativeProbability(double low, double high) {
                return probability(low, high);
            }
        };
    }
}
