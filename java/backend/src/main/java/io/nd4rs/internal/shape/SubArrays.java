package io.nd4rs.internal.shape;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;

/** An array cut into the sub-arrays that span some of its axes, which ND4J calls tensors along dimensions (TADs). */
public final class SubArrays {
    private final InternedShape each;

    // The other axes, which number the sub-arrays in row-major order.
    private final long[] outerShape;
    private final long[] outerStrides;

    public SubArrays(INDArray array, int... dimensions) {
        int rank = array.rank();
        int[] axes = Shape.normalizeAxis(rank, dimensions);
        boolean spansAll = Shape.wholeArrayDimension(axes);
        int innerRank = spansAll ? rank : axes.length;
        long[] shape = new long[innerRank];
        long[] strides = new long[innerRank];
        outerShape = new long[rank - innerRank];
        outerStrides = new long[rank - innerRank];
        long[] sides = array.shape();
        long[] steps = array.stride();
        for (int axis = 0, inner = 0; axis < rank; axis++) {
            boolean isInner = spansAll || Arrays.binarySearch(axes, axis) >= 0;
            int place = isInner ? inner++ : axis - inner;
            (isInner ? shape : outerShape)[place] = sides[axis];
            (isInner ? strides : outerStrides)[place] = steps[axis];
        }
        // A sub-array keeps its parent's order, unless only the other one steps through it evenly.
        char order = array.ordering();
        char other = order == 'c' ? 'f' : 'c';
        boolean switches =
                Strides.elementWise(shape, strides, order) == 0 && Strides.elementWise(shape, strides, other) == 1;
        each = ShapeCache.strided(array.dataType(), shape, strides, switches ? other : order);
    }

    public InternedShape shape() {
        return each;
    }

    /** Returns the distance in elements from the array's start to a sub-array's. */
    public long offset(long index) {
        long offset = 0;
        long rest = index;
        for (int axis = outerShape.length - 1; axis >= 0 && rest > 0; axis--) {
            offset += rest % outerShape[axis] * outerStrides[axis];
            rest /= outerShape[axis];
        }
        if (rest != 0) {
            throw new IllegalArgumentException(
                    "There is no sub-array " + index + " among " + Arrays.toString(outerShape));
        }
        return offset;
    }

    /** Returns the shape of the other axes, followed by their strides. */
    public long[] outerLayout() {
        long[] layout = Arrays.copyOf(outerShape, 2 * outerShape.length);
        System.arraycopy(outerStrides, 0, layout, outerShape.length, outerStrides.length);
        return layout;
    }
}
