package io.nd4rs.internal.array;

import io.nd4rs.internal.shape.ShapeCache;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.NDArrayIndexAll;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/**
 * Applies ND4J's index objects. The base class's version compares a view's offset with its length, and so can return
 * nothing.
 */
public final class Slicing {
    private Slicing() {}

    static INDArray slice(RustNDArray array, long slice, int dimension) {
        if (array.rank() == 0) {
            throw new IllegalArgumentException("A scalar has no slices");
        }
        int axis = (int) Offsets.checkedIndex(array, dimension, array.rank());
        INDArrayIndex[] indices = new INDArrayIndex[axis + 1];
        Arrays.fill(indices, new NDArrayIndexAll());
        indices[axis] = new PointIndex(slice);
        return get(array, indices);
    }

    /**
     * Returns a view, or a copy if an index is a list. As in ND4J, axes without an index are kept whole, and indices
     * without an axis apply to the result.
     */
    static INDArray get(RustNDArray array, INDArrayIndex[] indices) {
        if (indices.length == 2 && array.rank() == 1 && isFirstRow(indices[0]) && indices[1] instanceof IntervalIndex) {
            // DL4J's SimpleRnn takes its vector of gains for a row.
            return array.get(indices[1]);
        }
        long[] sourceShape = array.sharedShape();
        long[] sourceStrides = array.sharedStrides();
        long[] shape = new long[sourceShape.length + indices.length];
        long[] strides = new long[shape.length];
        long[][] lists = null;
        long offset = 0;
        int axis = 0;
        int rank = 0;
        int used = 0;
        for (; used < indices.length && (axis < sourceShape.length || indices[used] instanceof NewAxis); used++) {
            INDArrayIndex index = indices[used];
            if (index instanceof PointIndex) {
                offset += Offsets.checkedIndex(array, index.offset(), sourceShape[axis]) * sourceStrides[axis++];
            } else if (index instanceof NewAxis) {
                shape[rank] = 1;
                strides[rank] = rank == 0 ? 1 : strides[rank - 1];
                rank++;
            } else if (index instanceof NDArrayIndexAll || index instanceof SpecifiedIndex) {
                if (index instanceof SpecifiedIndex) {
                    lists = lists == null ? new long[shape.length][] : lists;
                    lists[rank] = ((SpecifiedIndex) index).getIndexes();
                }
                shape[rank] = sourceShape[axis];
                strides[rank++] = sourceStrides[axis++];
            } else if (index instanceof IntervalIndex) {
                long start = index.offset() < 0 ? index.offset() + sourceShape[axis] : index.offset();
                shape[rank] = intervalLength(array, (IntervalIndex) index, start, sourceShape[axis]);
                offset += start * sourceStrides[axis];
                strides[rank++] = index.stride() * sourceStrides[axis++];
            } else {
                throw new IllegalStateException("Unknown kind of index: " + index);
            }
        }
        for (; axis < sourceShape.length; axis++) {
            shape[rank] = sourceShape[axis];
            strides[rank++] = sourceStrides[axis];
        }
        boolean hasSurplus = used < indices.length;
        if (hasSurplus && indices[used] instanceof NDArrayIndexAll) {
            throw new IllegalArgumentException("There is no axis " + axis + " for all() in " + array.describe());
        } else if (hasSurplus && rank == 0) {
            throw new IllegalStateException(Arrays.toString(indices) + " are too many indices for " + array.describe());
        }
        INDArray view = view(array, offset, Arrays.copyOf(shape, rank), Arrays.copyOf(strides, rank));
        INDArray result = lists == null ? view : takeListed(view, lists);
        return hasSurplus ? result.get(Arrays.copyOfRange(indices, used, indices.length)) : result;
    }

    private static boolean isFirstRow(INDArrayIndex index) {
        return index instanceof IntervalIndex
                && !(index instanceof NDArrayIndexAll)
                && ((IntervalIndex) index).isInclusive()
                && index.offset() == 0
                && index.end() == 0;
    }

    /** In ND4J any negative end means the end of the axis. */
    private static long intervalLength(RustNDArray array, IntervalIndex interval, long start, long size) {
        long end = interval.end() < 0 ? size : interval.end() + (interval.isInclusive() ? 1 : 0);
        if (start < 0 || start > end || end > size || interval.stride() < 1) {
            throw new IllegalStateException(
                    interval + " does not fit an axis of length " + size + " in " + array.describe());
        }
        return start == end ? 0 : (end - start - 1) / interval.stride() + 1;
    }

    private static INDArray view(RustNDArray array, long offset, long[] shape, long[] strides) {
        if (array.isEmpty() && shape.length == 0) {
            return array;
        }
        char order = Shape.getOrder(shape, strides, -1);
        return Views.at(array, offset, ShapeCache.strided(array.elementType(), shape, strides, order));
    }

    /** An axis whose list is null is kept whole. */
    private static INDArray takeListed(INDArray view, long[][] lists) {
        INDArray result = view;
        for (int axis = 0; axis < view.rank(); axis++) {
            if (lists[axis] != null) {
                result = Gathering.take(result, axis, Nd4j.createFromArray(lists[axis]));
            }
        }
        return result;
    }
}
