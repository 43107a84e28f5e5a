package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import io.nd4rs.internal.shape.SubArrays;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.NDArrayIndexAll;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/** The layer of {@link RustNDArray} that makes views. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class ViewingArray extends TextArray {
    private static final long serialVersionUID = 1;

    ViewingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    /** Returns a view that starts {@code skipped} elements after this array does. */
    private RustNDArray view(long skipped, InternedShape shape) {
        DataBuffer buffer = elements();
        if (skipped == 0 || shape.length() == 0) {
            return RustNDArray.over(buffer, shape);
        }
        return RustNDArray.over(RegionBuffer.own(buffer).view(buffer.offset() + skipped, shape.span()), shape);
    }

    @Override
    public final INDArray transpose() {
        return rank() < 2 ? super.transpose() : view(0, internedShape().transposed());
    }

    /** The base class passes the order on as a number of rows. */
    @Override
    public final INDArray ravel(char order) {
        Nd4j.getCompressor().autoDecompress(this);
        boolean isInOrder = order == ordering() && Shape.hasDefaultStridesForShape(this);
        return (isInOrder ? this : dup(order)).reshape(order, new long[] {length()});
    }

    /** The base class writes the length into a caller's {-1}. */
    @Override
    public final INDArray reshape(char order, boolean enforceView, long... shape) {
        boolean isFlat = shape != null && shape.length == 1 && shape[0] == -1;
        return super.reshape(order, enforceView, isFlat ? new long[] {length()} : shape);
    }

    /** Returns null if the axes are in their present order. */
    private InternedShape permuted(int[] axes) {
        checkArrangeArray(axes);
        for (int axis = 0; axis < axes.length; axis++) {
            if (axes[axis] != axis) {
                return internedShape().permuted(axes);
            }
        }
        return null;
    }

    @Override
    public final INDArray permute(int... axes) {
        InternedShape shape = permuted(axes);
        return shape == null ? this : view(0, shape);
    }

    @Override
    public final INDArray permutei(int... axes) {
        InternedShape shape = permuted(axes);
        if (shape != null) {
            reshapeInPlace(shape);
        }
        return this;
    }

    @Override
    public final INDArray getScalar(long... indices) {
        if (indices.length > rank()) {
            throw new ND4JIllegalStateException(Arrays.toString(indices) + " are too many indices for " + describe());
        }
        long start = offset() + offsetOf(indices);
        return RustNDArray.over(
                RegionBuffer.own(elements()).view(start, 1),
                ShapeCache.scalar(internedShape().type()));
    }

    @Override
    public final INDArray getScalar(int[] indices) {
        return getScalar(ArrayUtil.toLongArray(indices));
    }

    @Override
    public final INDArray tensorAlongDimension(long index, int... dimensions) {
        // The base class refuses bad requests, and has its own shapes for whole arrays and for vectors.
        if (dimensions == null
                || dimensions.length == 0
                || isEmpty()
                || dimensions.length >= rank()
                || isVector()
                || Shape.wholeArrayDimension(dimensions)) {
            return super.tensorAlongDimension(index, dimensions);
        }
        for (int axis : dimensions) {
            if (axis >= rank()) {
                throw new IllegalStateException("There is no axis " + axis + " in " + describe());
            }
        }
        elements();
        SubArrays subArrays = new SubArrays(this, dimensions);
        return view(subArrays.offset(index), subArrays.shape());
    }

    @Override
    public final INDArray slice(long slice) {
        return slice(slice, 0);
    }

    @Override
    public final INDArray slice(long slice, int dimension) {
        if (rank() == 0) {
            throw new IllegalArgumentException("A scalar has no slices");
        }
        INDArrayIndex[] indices = new INDArrayIndex[(int) within(dimension, rank()) + 1];
        Arrays.fill(indices, new NDArrayIndexAll());
        indices[indices.length - 1] = new PointIndex(slice);
        return get(indices);
    }

    /**
     * Replaces the base class's version, which compares a view's offset with its length and so can return nothing.
     * Axes without an index are kept whole. Indices without an axis apply to the result, as they do there.
     */
    @Override
    public final INDArray get(INDArrayIndex... indices) {
        if (indices.length == 2 && rank() == 1 && isFirstRow(indices[0]) && indices[1] instanceof IntervalIndex) {
            // DL4J's SimpleRnn takes its vector of gains for a row.
            return get(indices[1]);
        }
        long[] sides = sides();
        long[] steps = steps();
        long[] shape = new long[sides.length + indices.length];
        long[] strides = new long[shape.length];
        long[][] picks = null;
        long skipped = 0;
        int axis = 0;
        int rank = 0;
        int used = 0;
        for (; used < indices.length && (axis < sides.length || indices[used] instanceof NewAxis); used++) {
            INDArrayIndex index = indices[used];
            if (index instanceof PointIndex) {
                skipped += within(index.offset(), sides[axis]) * steps[axis++];
            } else if (index instanceof NewAxis) {
                shape[rank] = 1;
                strides[rank] = rank == 0 ? 1 : strides[rank - 1];
                rank++;
            } else if (index instanceof NDArrayIndexAll || index instanceof SpecifiedIndex) {
                if (index instanceof SpecifiedIndex) {
                    picks = picks == null ? new long[shape.length][] : picks;
                    picks[rank] = ((SpecifiedIndex) index).getIndexes();
                }
                shape[rank] = sides[axis];
                strides[rank++] = steps[axis++];
            } else if (index instanceof IntervalIndex) {
                long start = index.offset() < 0 ? index.offset() + sides[axis] : index.offset();
                shape[rank] = intervalLength((IntervalIndex) index, start, sides[axis]);
                skipped += start * steps[axis];
                strides[rank++] = index.stride() * steps[axis++];
            } else {
                throw new IllegalStateException("Unknown kind of index: " + index);
            }
        }
        for (; axis < sides.length; axis++) {
            shape[rank] = sides[axis];
            strides[rank++] = steps[axis];
        }
        if (used < indices.length && indices[used] instanceof NDArrayIndexAll) {
            throw new IllegalArgumentException("There is no axis " + axis + " for all() in " + describe());
        } else if (used < indices.length && rank == 0) {
            throw new IllegalStateException(Arrays.toString(indices) + " are too many indices for " + describe());
        }
        shape = Arrays.copyOf(shape, rank);
        strides = Arrays.copyOf(strides, rank);
        INDArray result = isEmpty() && rank == 0
                ? this
                : view(
                        skipped,
                        ShapeCache.strided(internedShape().type(), shape, strides, Shape.getOrder(shape, strides, -1)));
        for (int picked = 0; picks != null && picked < rank; picked++) {
            result = picks[picked] == null ? result : pick(result, picked, picks[picked]);
        }
        return used < indices.length ? result.get(Arrays.copyOfRange(indices, used, indices.length)) : result;
    }

    private static boolean isFirstRow(INDArrayIndex index) {
        return index instanceof IntervalIndex
                && !(index instanceof NDArrayIndexAll)
                && ((IntervalIndex) index).isInclusive()
                && index.offset() == 0
                && index.end() == 0;
    }

    /** In ND4J any negative end means the end of the axis. */
    private long intervalLength(IntervalIndex interval, long start, long side) {
        long end = interval.end() < 0 ? side : interval.end() + (interval.isInclusive() ? 1 : 0);
        if (start < 0 || start > end || end > side || interval.stride() < 1) {
            throw new IllegalStateException(interval + " does not fit an axis of length " + side + " in " + describe());
        }
        return start == end ? 0 : (end - start - 1) / interval.stride() + 1;
    }

    /** Copies the listed slices along an axis into a new array. */
    private static INDArray pick(INDArray source, int axis, long[] slices) {
        return OpCall.of(OpTable.named("take"), source, Nd4j.createFromArray(slices))
                .ints(axis)
                .intoNew()[0];
    }
}
