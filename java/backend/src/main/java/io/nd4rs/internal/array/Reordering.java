package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;

/** Sorts and reverses arrays. */
final class Reordering {
    private Reordering() {}

    /** Sorts in place. Along several axes, the values rise in the array's own order. */
    static INDArray sort(INDArray array, boolean descending, int[] dimensions) {
        INDArray rowMajor = array;
        int[] axes = Shape.wholeArrayDimension(dimensions) ? new int[0] : dimensions;
        if (array.ordering() == 'f' && array.rank() > 1 && axes.length != 1) {
            rowMajor = array.transpose();
            axes = Arrays.stream(axes).map(axis -> -1 - axis).toArray();
        }
        OpCall.of(OpTable.named("sort"), rowMajor).axes(axes).flags(descending).into(rowMajor);
        return array;
    }

    /** Returns a copy that is reversed along {@code firstAxis} and every later axis. */
    static INDArray reversed(INDArray array, int firstAxis) {
        if (array.isEmpty()) {
            return array.dup();
        }
        int[] axes = IntStream.range(firstAxis, array.rank()).toArray();
        return OpCall.of(OpTable.named("reverse"), array).axes(axes).intoNew()[0];
    }

    static void reverseRows(INDArray matrix) {
        if (!matrix.isMatrix()) {
            throw new IllegalArgumentException("Only a matrix turns, not shape " + Arrays.toString(matrix.shape()));
        }
        OpCall.of(OpTable.named("reverse"), matrix).axes(0).into(matrix);
    }
}
