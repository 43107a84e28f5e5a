package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Cumulative sums, which the base class computes in Java. */
final class RunningSums {
    /** ND4J's dimension for the whole array. */
    static final int ALL_AXES = Integer.MAX_VALUE;

    private static final int CUMSUM = OpTable.named("cumsum");

    // The op's first two arguments, for "exclusive" and "reverse".
    private static final long INCLUSIVE = 0;
    private static final long FORWARD = 0;

    private RunningSums() {}

    static INDArray inPlace(RustNDArray array, int dimension) {
        boolean flattens = dimension == ALL_AXES && !array.isVector() && array.length() > 1;
        return flattens ? array.ravel().cumsumi(0) : into(array, dimension, array);
    }

    /** As in ND4J, a row or a column sums along its length whatever the dimension. */
    static INDArray into(RustNDArray array, int dimension, INDArray result) {
        array.validateNumericalArray("cumsum", true);
        boolean isOneLane = array.isVector() || array.length() <= 1 || dimension == ALL_AXES;
        if (!isOneLane && (dimension < -array.rank() || dimension >= array.rank())) {
            throw new IllegalArgumentException("There is no axis " + dimension + " in " + array.describe());
        }
        long[] arguments = isOneLane ? new long[] {INCLUSIVE, FORWARD} : new long[] {INCLUSIVE, FORWARD, dimension};
        OpCall.of(CUMSUM, array).ints(arguments).into(result);
        return result;
    }
}
