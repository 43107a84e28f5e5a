package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.math.BigInteger;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Percentiles and medians, which the base class computes in Java. */
final class Percentiles {
    private static final int QUANTILE = OpTable.named("quantile");
    private static final int INTEGER_MEDIAN = OpTable.named("integer_median");

    private Percentiles() {}

    static double ofAll(RustNDArray array, Number percent) {
        return compute(array, percent, DataType.DOUBLE).getDouble(0);
    }

    /** As in ND4J, the result is a vector however many axes remain. */
    static INDArray along(RustNDArray array, Number percent, int[] dimensions) {
        INDArray result = compute(array, percent, Nd4j.defaultFloatingPointType(), dimensions);
        return result.rank() == 1 ? result : result.reshape('c', new long[] {result.length()});
    }

    private static INDArray compute(RustNDArray array, Number percent, DataType type, int... dimensions) {
        array.validateNumericalArray("percentile", false);
        if (!(percent.doubleValue() >= 0 && percent.doubleValue() <= 100)) {
            throw new ND4JIllegalStateException("The percentage " + percent + " is not between 0 and 100");
        }
        return OpCall.of(QUANTILE, array)
                .axes(dimensions)
                .floats(percent.doubleValue())
                .types(type)
                .intoNew()[0];
    }

    /** Returns the median of integers that a double cannot hold, rounded toward zero. */
    static BigInteger integerMedian(RustNDArray array) {
        return Scalars.toBigInteger(OpCall.of(INTEGER_MEDIAN, array).intoNew()[0]);
    }
}
