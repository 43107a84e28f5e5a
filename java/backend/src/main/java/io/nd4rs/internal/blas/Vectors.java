package io.nd4rs.internal.blas;

import org.nd4j.common.base.Preconditions;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Views of the elements that a BLAS routine names by a count and an increment. */
final class Vectors {
    private Vectors() {}

    /** Returns the leading elements in the array's own order. If that is all of them, the array keeps its shape. */
    static INDArray first(long count, INDArray array) {
        return count == array.length() ? array : spaced(count, array, 0, 1);
    }

    static INDArray within(long count, DataBuffer buffer, long offset, long increment) {
        return spaced(count, Nd4j.create(buffer, new long[] {buffer.length()}), offset, increment);
    }

    /** As in BLAS, a count below one names no elements. */
    static INDArray spaced(long count, INDArray array, long offset, long increment) {
        if (count <= 0) {
            return Nd4j.create(array.dataType(), 0);
        }
        long length = array.length();
        Preconditions.checkArgument(increment > 0, "An increment must be positive, but is %s", increment);
        Preconditions.checkArgument(
                offset >= 0 && offset < length && count - 1 <= (length - 1 - offset) / increment,
                "%s elements from %s in steps of %s do not fit in %s",
                count,
                offset,
                increment,
                length);
        INDArray flat = array.rank() == 1 ? array : array.reshape(array.ordering(), true, length);
        return flat.get(NDArrayIndex.interval(offset, increment, offset + (count - 1) * increment + 1, false));
    }

    /** Returns {@code source}, or perhaps a copy, in the shape of an array of the same length. */
    static INDArray shapedLike(INDArray target, INDArray source) {
        return source.equalShapes(target) ? source : source.reshape(target.ordering(), target.shape());
    }
}
