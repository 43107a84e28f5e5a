package io.nd4rs.conformance;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A loss of predictions, weights and labels, with one choice of its own arguments. */
final class WeightedLoss {
    final String op;

    /** The shape of its terms, for predictions of shape [3, 4]. */
    final long[] terms;

    private final long[] ints;
    private final double[] floats;

    /** The integers follow the mode of reduction. */
    WeightedLoss(String op, long[] ints, double[] floats, long... terms) {
        this.op = op;
        this.ints = ints.clone();
        this.floats = floats.clone();
        this.terms = terms.clone();
    }

    /** The suffix is empty, or {@code _grad}. */
    INDArray[] call(String suffix, long mode, INDArray... inputs) {
        long[] all = LongStream.concat(LongStream.of(mode), LongStream.of(ints)).toArray();
        return Calls.custom(op + suffix, all, floats, inputs);
    }

    @Override
    public String toString() {
        return Arrays.toString(ints) + Arrays.toString(floats) + " " + op;
    }
}
