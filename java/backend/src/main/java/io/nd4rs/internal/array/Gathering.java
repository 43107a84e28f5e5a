package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Copies listed slices or elements out of an array in one call, where the base class loops. */
final class Gathering {
    private static final int TAKE = OpTable.named("take");
    private static final int TAKE_AT = OpTable.named("take_at");

    private Gathering() {}

    /** Copies the listed slices along an axis into a new array. */
    static INDArray take(INDArray array, int axis, INDArray indices) {
        return OpCall.of(TAKE, array, indices).ints(axis).intoNew()[0];
    }

    /** Copies rows for axis 0, and columns for axis 1. */
    static INDArray fromMatrix(RustNDArray matrix, int axis, int[] indices) {
        long size = matrix.size(axis);
        for (int index : indices) {
            if (index < -size || index >= size) {
                String cause = "Index " + index + " is outside axis " + axis + " of " + matrix.describe();
                // These are the base class's exceptions.
                throw matrix.isVector() ? new IllegalStateException(cause) : new IllegalArgumentException(cause);
            }
        }
        return take(matrix, axis, Nd4j.createFromArray(indices));
    }

    /** A vector lists slices. Each column of a matrix holds one element's indices along the leading axes. */
    static INDArray get(RustNDArray array, INDArray indices) {
        try {
            return indices.rank() < 2 || indices.size(0) == 1
                    ? take(array, 0, indices)
                    : OpCall.of(TAKE_AT, array, indices.transpose()).intoNew()[0];
        } catch (ND4JIllegalStateException refused) {
            throw asFromSlice(refused);
        }
    }

    /** The base class goes through slice(), so programs catch what that throws for an index that does not fit. */
    static IllegalArgumentException asFromSlice(ND4JIllegalStateException refused) {
        return new IllegalArgumentException(refused.getMessage(), refused);
    }

    /**
     * Copies a matrix's listed vectors, which run along {@code dimension}: rows for 1, and columns for 0. If the target
     * is null, they go into a new array of that ordering.
     */
    static INDArray pullRows(INDArray source, INDArray target, int dimension, long[] indices, char ordering) {
        if (source.rank() != 2 || (dimension != 0 && dimension != 1)) {
            throw new UnsupportedOperationException("pullRows needs a matrix and a dimension of 0 or 1, but was given "
                    + Arrays.toString(source.shape()) + " and " + dimension);
        }
        Nd4j.getCompressor().autoDecompress(source);
        int listedAxis = 1 - dimension;
        long[] shape = source.shape();
        shape[listedAxis] = indices.length;
        if (target != null && !Arrays.equals(target.shape(), shape)) {
            throw new IllegalStateException("pullRows needs a destination of shape " + Arrays.toString(shape)
                    + ", but was given " + Arrays.toString(target.shape()));
        }
        INDArray result = target == null ? Nd4j.createUninitialized(source.dataType(), shape, ordering) : target;
        OpCall.of(TAKE, source, Nd4j.createFromArray(indices)).ints(listedAxis).into(result);
        return result;
    }
}
