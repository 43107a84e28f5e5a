package io.nd4rs.internal.random;

import org.apache.commons.math3.exception.OutOfRangeException;
import org.apache.commons.math3.special.Erf;
import org.nd4j.linalg.api.rng.distribution.impl.TruncatedNormalDistribution;

/** A normal draw within two deviations of its mean. The base class's scalar methods know of no truncation. */
final class TruncatedNormal extends TruncatedNormalDistribution {
    private static final double REACH = 2;

    /** The probability that a plain normal draw is inside. */
    private static final double INSIDE = Erf.erf(REACH / Math.sqrt(2));

    private static final double BELOW = (1 - INSIDE) / 2;
    private static final double STANDARD_DENSITY_AT_EDGE = Math.exp(-REACH * REACH / 2) / Math.sqrt(2 * Math.PI);

    TruncatedNormal(double mean, double deviation) {
        super(mean, deviation);
    }

    private boolean isOutside(double x) {
        return x < getSupportLowerBound() || x > getSupportUpperBound();
    }

    private double clamped(double x) {
        return Math.min(Math.max(x, getSupportLowerBound()), getSupportUpperBound());
    }

    @Override
    public double sample() {
        double value = super.sample();
        return isOutside(value) ? sample() : value;
    }

    @Override
    public double density(double x) {
        return isOutside(x) ? 0 : super.density(x) / INSIDE;
    }

    @Override
    public double cumulativeProbability(double x) {
        return x >= getSupportUpperBound() ? 1 : probability(Double.NEGATIVE_INFINITY, x);
    }

    @Override
    public double probability(double low, double high) {
        // The base class refuses bounds in the wrong order.
        return low > high
                ? super.probability(low, high)
                : Math.min(1, super.probability(clamped(low), clamped(high)) / INSIDE);
    }

    @Override
    public double inverseCumulativeProbability(double p) {
        if (p < 0 || p > 1) {
            throw new OutOfRangeException(p, 0, 1);
        }
        return clamped(super.inverseCumulativeProbability(BELOW + p * INSIDE));
    }

    @Override
    public double getNumericalVariance() {
        return super.getNumericalVariance() * (1 - 2 * REACH * STANDARD_DENSITY_AT_EDGE / INSIDE);
    }

    @Override
    public double getSupportLowerBound() {
        return getMean() - REACH * getStandardDeviation();
    }

    @Override
    public double getSupportUpperBound() {
        return getMean() + REACH * getStandardDeviation();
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
