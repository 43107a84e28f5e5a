package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import io.nd4rs.internal.shape.SubArrays;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Makes arrays that share another's memory. {@link Slicing} works out those that ND4J's index objects describe. */
public final class Views {
    private Views() {}

    /** Returns a view that starts {@code offset} elements after the array does. */
    static RustNDArray at(RustNDArray array, long offset, InternedShape shape) {
        DataBuffer buffer = array.decompressedData();
        if (offset == 0 || shape.length() == 0) {
            return RustNDArray.over(buffer, shape);
        }
        return RustNDArray.over(RegionBuffer.own(buffer).view(buffer.offset() + offset, shape.span()), shape);
    }

    static boolean isIdentity(int[] permutation) {
        for (int axis = 0; axis < permutation.length; axis++) {
            if (permutation[axis] != axis) {
                return false;
            }
        }
        return true;
    }

    /**
     * Returns the vector that the base class's reshape would, or null unless the elements lie packed in this order. DL4J's
     * updaters ask for several for each parameter and step, which showed in small networks.
     */
    static INDArray flat(RustNDArray array, char order) {
        DataBuffer buffer = array.decompressedData();
        InternedShape flat = array.internedShape().flat(order == 'f' ? 'f' : 'c');
        if (flat == null) {
            return null;
        }
        return RustNDArray.over(RegionBuffer.own(buffer).view(buffer.offset(), flat.length()), flat);
    }

    /** The base class passes the order on as a number of rows. */
    static INDArray ravel(RustNDArray array, char order) {
        Nd4j.getCompressor().autoDecompress(array);
        boolean isInOrder = order == array.ordering() && Shape.hasDefaultStridesForShape(array);
        return (isInOrder ? array : array.dup(order)).reshape(order, new long[] {array.length()});
    }

    static INDArray scalar(RustNDArray array, long[] indices) {
        if (indices.length > array.rank()) {
            throw new ND4JIllegalStateException(
                    Arrays.toString(indices) + " are too many indices for " + array.describe());
        }
        long start = array.offset() + Offsets.of(array, indices);
        DataBuffer element = RegionBuffer.own(array.decompressedData()).view(start, 1);
        return RustNDArray.over(element, ShapeCache.scalar(array.elementType()));
    }

    /** If not, the base class refuses the request, or has its own shape for a whole array or for a vector. */
    static boolean hasSubArrays(RustNDArray array, int[] dimensions) {
        return dimensions != null
                && dimensions.length > 0
                && dimensions.length < array.rank()
                && !array.isEmpty()
                && !array.isVector()
                && !Shape.wholeArrayDimension(dimensions);
    }

    /** Returns what ND4J calls a tensor along dimensions. */
    static INDArray subArray(RustNDArray array, long index, int[] dimensions) {
        for (int axis : dimensions) {
            if (axis >= array.rank()) {
                throw new IllegalStateException("There is no axis " + axis + " in " + array.describe());
            }
        }
        // The sub-arrays take the array's type, which until then may be COMPRESSED.
        array.decompressedData();
        SubArrays subArrays = new SubArrays(array, dimensions);
        return at(array, subArrays.offset(index), subArrays.shape());
    }
}
