package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Multiplies matrices without op objects, and without the column-major temporary that the base class would copy from.
 */
final class MatrixProducts {
    private static final int MATMUL = OpTable.named("matmul");

    private MatrixProducts() {}

    /** Returns whether all three are matrices that fit, and nothing wants to see an op object. */
    static boolean isDirect(RustNDArray left, INDArray right, INDArray result) {
        long[] shape = left.sharedShape();
        return shape.length == 2
                && right.rank() == 2
                && result.rank() == 2
                && shape[1] == right.size(0)
                && shape[0] == result.size(0)
                && right.size(1) == result.size(1)
                && !Profiling.wantsOps();
    }

    static INDArray multiply(RustNDArray left, INDArray right, INDArray result) {
        left.validateNumericalArray("mmuli", false);
        return ShortCall.run(MATMUL, left, right, result);
    }

    /** Returns whether the product is one integer, which the base class would take from BLAS as a double. */
    static boolean isIntegerDot(RustNDArray left, INDArray right) {
        return left.hasIntegers()
                && right.dataType() == left.dataType()
                && left.rank() == 2
                && right.rank() <= 2
                && left.size(0) == 1
                && right.length() == left.size(1)
                && right.size(0) == left.size(1);
    }

    static INDArray dot(RustNDArray row, INDArray column) {
        return row.mmuli(column.reshape(column.length(), 1), Nd4j.createUninitialized(row.dataType(), 1, 1));
    }
}
