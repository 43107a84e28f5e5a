package io.nd4rs.internal.random;

import org.nd4j.linalg.api.rng.distribution.impl.LogNormalDistribution;

/** The exponential of a normal draw. All of the base class's scalar methods describe that draw instead. */
final class LogNormal extends LogNormalDistribution {
    LogNormal(double mean, double deviation) {
        super(mean, deviation);
    }

    @Override
    public double sample() {
        return Math.exp(super.sample());
    }

    @Override
    public double density(double x) {
        return x <= 0 ? 0 : super.density(Math.log(x)) / x;
    }

    @Override
    public double cumulativeProbability(double x) {
        return x <= 0 ? 0 : super.cumulativeProbability(Math.log(x));
    }

    @Override
    public double probability(double low, double high) {
        // The base class refuses bounds in the wrong order.
        return low > high ? super.probability(low, high) : cumulativeProbability(high) - cumulativeProbability(low);
    }

    @Override
    public double inverseCumulativeProbability(double p) {
        return Math.exp(super.inverseCumulativeProbability(p));
    }

    @Override
    public double getNumericalMean() {
        return Math.exp(getMean() + super.getNumericalVariance() / 2);
    }

    @Override
    public double getNumericalVariance() {
        return Math.expm1(super.getNumericalVariance()) * getNumericalMean() * getNumericalMean();
    }

    @Override
    public double getSupportLowerBound() {
        return 0;
    }
}
