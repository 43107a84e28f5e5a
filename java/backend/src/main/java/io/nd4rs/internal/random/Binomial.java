package io.nd4rs.internal.random;

import org.apache.commons.math3.distribution.IntegerDistribution;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.distribution.impl.BinomialDistribution;

/** A count of successes. The base class's scalar methods treat it as continuous, or return 0. */
final class Binomial extends BinomialDistribution {
    /** Null if each element has a probability of its own. */
    private final IntegerDistribution law;

    Binomial(int trials, double probability) {
        super(trials, probability);
        // It is never asked to sample, so it needs no generator.
        law = new org.apache.commons.math3.distribution.BinomialDistribution(null, trials, probability);
    }

    Binomial(int trials, INDArray probabilities) {
        super(trials, probabilities);
        law = null;
    }

    private IntegerDistribution law() {
        if (law == null) {
            throw new IllegalStateException(
                    "This distribution has an array of probabilities, so it can only sample arrays");
        }
        return law;
    }

    private boolean isCertain() {
        return getSupportLowerBound() == getSupportUpperBound();
    }

    @Override
    public double probability(int count) {
        // Commons Math gives NaN for no trials.
        if (isCertain()) {
            return count == getSupportLowerBound() ? 1 : 0;
        }
        return law().probability(count);
    }

    @Override
    public double probability(double x) {
        return x == (int) x ? probability((int) x) : 0;
    }

    @Override
    public double density(double x) {
        return probability(x);
    }

    @Override
    public double cumulativeProbability(int count) {
        return law().cumulativeProbability(count);
    }

    @Override
    public double cumulativeProbability(double x) {
        return Double.isNaN(x) ? x : cumulativeProbability((int) Math.floor(x));
    }

    @Override
    @SuppressWarnings("deprecation")
    public double cumulativeProbability(double low, double high) {
        return probability(low, high);
    }

    /** The base class samples through this. */
    @Override
    public double inverseCumulativeProbability(double p) {
        return law().inverseCumulativeProbability(p);
    }

    @Override
    public double getNumericalMean() {
        return law().getNumericalMean();
    }

    @Override
    public double getNumericalVariance() {
        return law().getNumericalVariance();
    }

    @Override
    public double getSupportLowerBound() {
        return law().getSupportLowerBound();
    }

    @Override
    public double getSupportUpperBound() {
        return law().getSupportUpperBound();
    }

    @Override
    public boolean isSupportLowerBoundInclusive() {
        return true;
    }

    @Override
    public boolean isSupportUpperBoundInclusive() {
        return true;
    }
}
