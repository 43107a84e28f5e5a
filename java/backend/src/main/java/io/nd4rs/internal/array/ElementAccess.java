package io.nd4rs.internal.array;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Reads and writes single numbers. A bad index gets the class of exception that it gets from nd4j-native. */
public final class ElementAccess {
    private ElementAccess() {}

    static double getDouble(RustNDArray array, long index) {
        long offset = Offsets.of(array, index);
        return numbers(array).getDouble(offset);
    }

    static double getDouble(RustNDArray array, long row, long column) {
        long[] shape = array.sharedShape();
        long[] strides = array.sharedStrides();
        boolean isInside = shape.length == 2 && row >= 0 && row < shape[0] && column >= 0 && column < shape[1];
        long offset = isInside ? row * strides[0] + column * strides[1] : offsetOfList(array, new long[] {row, column});
        return numbers(array).getDouble(offset);
    }

    static double getDouble(RustNDArray array, long[] indices) {
        if (indices.length == 1 && !array.isVector() && array.length() > 1) {
            throw wrongIndexCount(array, 1);
        }
        long offset = offsetOfList(array, indices);
        return numbers(array).getDouble(offset);
    }

    static double getDouble(RustNDArray array, int[] indices) {
        long offset = offsetOfList(array, ArrayUtil.toLongArray(indices));
        return numbers(array).getDouble(offset);
    }

    static long getLong(RustNDArray array, long index) {
        long offset = Offsets.of(array, index);
        return numbers(array).getLong(offset);
    }

    static long getLong(RustNDArray array, long[] indices) {
        long offset = offsetOfList(array, indices);
        return numbers(array).getLong(offset);
    }

    static INDArray putScalar(RustNDArray array, long index, double value) {
        long offset;
        try {
            offset = Offsets.of(array, index);
        } catch (IllegalArgumentException outside) {
            throw array.rank() <= 1 || array.isScalar() ? asFromBuffer(outside) : outside;
        }
        return store(array, offset, value);
    }

    static INDArray putScalar(RustNDArray array, long row, long column, double value) {
        if (array.rank() > 2) {
            throw wrongIndexCount(array, 2);
        }
        return store(array, Offsets.of(array, row, column), value);
    }

    static INDArray putScalar(RustNDArray array, long[] indices, double value) {
        if (indices.length == 1) {
            return putScalar(array, indices[0], value);
        } else if (indices.length == 2) {
            return putScalar(array, indices[0], indices[1], value);
        }
        requireStorable(array, value);
        if (indices.length != array.rank()) {
            throw wrongIndexCount(array, indices.length);
        }
        long offset;
        try {
            offset = Offsets.of(array, indices);
        } catch (IllegalArgumentException outside) {
            if (array.rank() == 3) {
                throw asFromBuffer(outside);
            }
            throw array.rank() == 4 ? outside : asFromList(array, indices, outside);
        }
        return store(array, offset, value);
    }

    static INDArray put(RustNDArray array, int index, INDArray scalar) {
        return store(array, Offsets.of(array, index), scalar);
    }

    static INDArray put(RustNDArray array, int[] indices, INDArray element) {
        if (!element.isScalar()) {
            throw new IllegalArgumentException(
                    "Only a scalar fits one element, not " + Arrays.toString(element.shape()));
        }
        return store(array, Offsets.of(array, ArrayUtil.toLongArray(indices)), element);
    }

    /** The base class would pass the value through a double. */
    static INDArray putLong(RustNDArray array, int row, int column, long value) {
        long offset = Offsets.of(array, row, column);
        numbers(array).put(offset, value);
        return array;
    }

    static void requireStorable(RustNDArray array, double value) {
        if (array.elementType() == DataType.BOOL && value != 0 && value != 1) {
            throw new IllegalArgumentException("A BOOL array takes only 0 and 1, not " + value);
        }
    }

    private static INDArray store(RustNDArray array, long offset, double value) {
        requireStorable(array, value);
        numbers(array).put(offset, value);
        return array;
    }

    private static INDArray store(RustNDArray array, long offset, INDArray scalar) {
        if (!array.hasIntegers() || !scalar.dataType().isIntType()) {
            return store(array, offset, scalar.getDouble(0));
        }
        numbers(array).put(offset, scalar.getLong(0));
        return array;
    }

    private static DataBuffer numbers(RustNDArray array) {
        if (array.elementType() == DataType.UTF8) {
            throw new UnsupportedOperationException("The array " + array.describe() + " holds strings, not numbers");
        }
        return array.decompressedData();
    }

    private static long offsetOfList(RustNDArray array, long[] indices) {
        try {
            return Offsets.of(array, indices);
        } catch (IllegalArgumentException outside) {
            throw asFromList(array, indices, outside);
        }
    }

    /** ND4J's own check of a list of indices lets one that is just past its axis through to the buffer. */
    private static RuntimeException asFromList(RustNDArray array, long[] indices, IllegalArgumentException outside) {
        long[] limits = indices.length == 1 && array.isVector() ? new long[] {array.length()} : array.sharedShape();
        boolean isFarPast = IntStream.range(0, Math.min(limits.length, indices.length))
                .anyMatch(axis -> indices[axis] > limits[axis]);
        return isFarPast ? outside : asFromBuffer(outside);
    }

    /** Where ND4J leaves the check of an index to the buffer, programs catch what a buffer throws. */
    private static IndexOutOfBoundsException asFromBuffer(IllegalArgumentException outside) {
        return new IndexOutOfBoundsException(outside.getMessage());
    }

    private static IllegalStateException wrongIndexCount(RustNDArray array, int count) {
        return new IllegalStateException(
                "An element of " + array.describe() + " is named by " + array.rank() + " indices, and not by " + count);
    }
}
