package io.nd4rs.internal.array;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** NumPy's rules for broadcasting, where ND4J's own differ or lose digits. */
final class Broadcasting {
    private Broadcasting() {}

    /** Surplus leading axes of size one are allowed. */
    static boolean broadcastsTo(long[] shape, long[] target) {
        for (int back = 1; back <= shape.length; back++) {
            long size = shape[shape.length - back];
            if (size != 1 && (back > target.length || size != target[target.length - back])) {
                return false;
            }
        }
        return true;
    }

    /** ND4J's rule is right only for shapes of one rank. */
    static long[] jointShape(long[] shape, long[] other) {
        int rank = Math.max(shape.length, other.length);
        return Shape.broadcastOutputShape(withRank(rank, shape), withRank(rank, other));
    }

    private static long[] withRank(int rank, long[] shape) {
        long[] padded = new long[rank];
        Arrays.fill(padded, 1);
        System.arraycopy(shape, 0, padded, rank - shape.length, shape.length);
        return padded;
    }

    /**
     * The base class has the other cases: it returns a scalar's broadcast in a new array, and lines up leading axes.
     */
    static boolean expandsTo(RustNDArray array, INDArray result) {
        return array.length() != result.length()
                && array.length() > 1
                && broadcastsTo(array.sharedShape(), result.shape());
    }

    /** The base class would pass the integer through a double. */
    static boolean repeatsInteger(RustNDArray array, INDArray result) {
        return array.isScalar() && array.hasIntegers() && !Shape.shapeEquals(result.shape(), array.shape());
    }

    static INDArray repeatInteger(RustNDArray scalar, long[] shape) {
        return Nd4j.createUninitialized(scalar.elementType(), shape).assign(scalar.getLong(0));
    }
}
