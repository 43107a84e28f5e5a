package io.nd4rs.internal.random;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.rng.distribution.impl.NormalDistribution;
import org.nd4j.linalg.factory.Nd4j;

/** A normal distribution with a mean for each element. ND4J's forgets the means, and takes them to be 0. */
final class NormalAroundMeans extends NormalDistribution {
    private final INDArray means;

    NormalAroundMeans(INDArray means, double deviation) {
        super(means, deviation);
        this.means = means;
    }

    @Override
    public INDArray sample(INDArray target) {
        GaussianDistribution op = new GaussianDistribution(target, 0.0, getStandardDeviation());
        // An op takes its own output in this place to mean that there are no means.
        op.setY(means.dup());
        return Nd4j.getExecutioner().exec(op, random);
    }

    @Override
    public double getMean() {
        throw noSingleMean();
    }

    @Override
    public double probability(double low, double high) {
        throw noSingleMean();
    }

    private static IllegalStateException noSingleMean() {
        return new IllegalStateException("This distribution has an array of means, so it can only sample arrays");
    }
}
