package io.nd4rs.internal.random;

import org.apache.commons.math3.exception.NumberIsTooLargeException;
import org.apache.commons.math3.exception.OutOfRangeException;
import org.nd4j.linalg.api.rng.distribution.impl.ConstantDistribution;

/** One certain value. The base class refuses to draw it as a scalar, and says that any value can occur. */
final class Constant extends ConstantDistribution {
    private final double value;

    Constant(double value) {
        super(value);
        this.value = value;
    }

    @Override
    public double sample() {
        return value;
    }

    @Override
    public double probability(double x) {
        return x == value ? 1 : 0;
    }

    @Override
    public double cumulativeProbability(double x) {
        return x >= value ? 1 : 0;
    }

    @Override
    public double probability(double low, double high) {
        if (low > high) {
            throw new NumberIsTooLargeException(low, high, true);
        }
        return cumulativeProbability(high) - cumulativeProbability(low);
    }

    @Override
    @SuppressWarnings("deprecation")
    public double cumulativeProbability(double low, double high) {
        return probability(low, high);
    }

    @Override
    public double inverseCumulativeProbability(double p) {
        if (p < 0 || p > 1) {
            throw new OutOfRangeException(p, 0, 1);
        }
        return value;
    }

    @Override
    public double getMean() {
        return value;
    }

    @Override
    public double getStandardDeviation() {
        return 0;
    }

    @Override
    public double getSupportLowerBound() {
        return value;
    }

    @Override
    public double getSupportUpperBound() {
        return value;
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
