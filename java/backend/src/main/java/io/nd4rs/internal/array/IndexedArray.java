package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.shape.InternedShape;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The layer of {@link RustNDArray} that reads and writes single elements. Every index is checked against its own axis,
 * which the base class does not do, and a negative one counts from that axis's end.
 */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class IndexedArray extends ShapedArray {
    private static final long serialVersionUID = 1;

    /** A double holds every integer below this size. */
    static final double EXACT_IN_A_DOUBLE = 0x1p53;

    IndexedArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    /** Returns the buffer, decompressed. */
    final DataBuffer elements() {
        if (compressed) {
            Nd4j.getCompressor().decompressi(this);
        }
        return data;
    }

    private DataBuffer numbers() {
        if (internedShape().type() == DataType.UTF8) {
            throw new UnsupportedOperationException("The array " + describe() + " holds strings, not numbers");
        }
        return elements();
    }

    final long within(long index, long size) {
        long place = index < 0 ? index + size : index;
        if (place < 0 || place >= size) {
            throw outside(index);
        }
        return place;
    }

    private RuntimeException outside(Object index) {
        return isEmpty()
                ? new IllegalStateException("The empty array " + describe() + " has no element " + index)
                : new IllegalArgumentException("Index " + index + " is outside the array " + describe());
    }

    private IllegalStateException tooFewOrMany(int indices) {
        return new IllegalStateException(
                "An element of " + describe() + " is named by " + rank() + " indices, and not by " + indices);
    }

    /** A single index counts through the elements in the array's own order. */
    final long offsetOf(long linearIndex) {
        long rest = within(linearIndex, internedShape().length());
        if (rest == 0) {
            return 0;
        }
        long[] shape = sides();
        long[] strides = steps();
        int rank = shape.length;
        boolean isColumnMajor = ordering() == 'f';
        long offset = 0;
        for (int i = 0; i < rank - 1; i++) {
            int axis = isColumnMajor ? i : rank - 1 - i;
            offset += rest % shape[axis] * strides[axis];
            rest /= shape[axis];
        }
        return offset + rest * strides[isColumnMajor ? rank - 1 : 0];
    }

    private long offsetOf(long row, long column) {
        long[] shape = sides();
        if (shape.length != 2) {
            return offsetOf(new long[] {row, column});
        }
        return within(row, shape[0]) * steps()[0] + within(column, shape[1]) * steps()[1];
    }

    /**
     * As in ND4J, missing indices are zeros, and surplus zeros are allowed: a vector answers to one index, and to two as
     * a row or as a column.
     */
    final long offsetOf(long[] indices) {
        long[] shape = sides();
        if (indices.length == 1 && isVector()) {
            return offsetOf(indices[0]);
        } else if (indices.length == 2 && shape.length == 1 && indices[0] == 0) {
            return offsetOf(indices[1]);
        } else if (isEmpty()) {
            throw outside(Arrays.toString(indices));
        }
        long offset = 0;
        for (int axis = 0; axis < indices.length; axis++) {
            if (axis < shape.length) {
                offset += within(indices[axis], shape[axis]) * steps()[axis];
            } else if (indices[axis] != 0) {
                throw outside(Arrays.toString(indices));
            }
        }
        return offset;
    }

    /** Where ND4J leaves the check of an index to the buffer, programs catch what a buffer throws. */
    private static IndexOutOfBoundsException asFromBuffer(IllegalArgumentException outside) {
        return new IndexOutOfBoundsException(outside.getMessage());
    }

    /** ND4J's own check of a list of indices lets one that is just past its axis through to the buffer. */
    private RuntimeException asOfList(IllegalArgumentException outside, long... indices) {
        long[] limits = indices.length == 1 && isVector() ? new long[] {length()} : sides();
        boolean isFarPast = IntStream.range(0, Math.min(limits.length, indices.length))
                .anyMatch(axis -> indices[axis] > limits[axis]);
        return isFarPast ? outside : asFromBuffer(outside);
    }

    private long offsetOfList(long[] indices) {
        try {
            return offsetOf(indices);
        } catch (IllegalArgumentException outside) {
            throw asOfList(outside, indices);
        }
    }

    private INDArray store(long offset, double value) {
        requireStorable(value);
        numbers().put(offset, value);
        return this;
    }

    final void requireStorable(double value) {
        if (internedShape().type() == DataType.BOOL && value != 0 && value != 1) {
            throw new IllegalArgumentException("A BOOL array takes only 0 and 1, not " + value);
        }
    }

    private INDArray store(long offset, INDArray element) {
        if (!hasIntegers() || !element.dataType().isIntType()) {
            return store(offset, element.getDouble(0));
        }
        numbers().put(offset, element.getLong(0));
        return this;
    }

    private double load(long offset) {
        return numbers().getDouble(offset);
    }

    @Override
    public final double getDouble(long index) {
        return load(offsetOf(index));
    }

    @Override
    public final double getDouble(long row, long column) {
        long[] shape = sides();
        boolean isInside = shape.length == 2 && row >= 0 && row < shape[0] && column >= 0 && column < shape[1];
        return load(isInside ? row * steps()[0] + column * steps()[1] : offsetOfList(new long[] {row, column}));
    }

    @Override
    public final double getDouble(long... indices) {
        if (indices.length == 1 && !isVector() && length() > 1) {
            throw tooFewOrMany(1);
        }
        return load(offsetOfList(indices));
    }

    @Override
    public final double getDouble(int... indices) {
        return load(offsetOfList(ArrayUtil.toLongArray(indices)));
    }

    @Override
    public final long getLong(long index) {
        long offset = offsetOf(index);
        return numbers().getLong(offset);
    }

    @Override
    public final long getLong(long... indices) {
        long offset = offsetOfList(indices);
        return numbers().getLong(offset);
    }

    /** The base class leaves out the unsigned types and BFLOAT16. */
    @Override
    public final Number getNumber(long... indices) {
        return internedShape().type().isFPType() ? (Number) getDouble(indices) : (Number) getLong(indices);
    }

    @Override
    public final INDArray putScalar(long index, double value) {
        long offset;
        try {
            offset = offsetOf(index);
        } catch (IllegalArgumentException outside) {
            throw rank() <= 1 || isScalar() ? asFromBuffer(outside) : outside;
        }
        return store(offset, value);
    }

    @Override
    public final INDArray putScalar(long row, long column, double value) {
        if (rank() > 2) {
            throw tooFewOrMany(2);
        }
        return store(offsetOf(row, column), value);
    }

    @Override
    public final INDArray putScalar(long first, long second, long third, double value) {
        return putScalar(new long[] {first, second, third}, value);
    }

    @Override
    public final INDArray putScalar(long first, long second, long third, long fourth, double value) {
        return putScalar(new long[] {first, second, third, fourth}, value);
    }

    @Override
    public final INDArray putScalar(long[] indices, double value) {
        if (indices.length == 1) {
            return putScalar(indices[0], value);
        } else if (indices.length == 2) {
            return putScalar(indices[0], indices[1], value);
        }
        requireStorable(value);
        if (indices.length != rank()) {
            throw tooFewOrMany(indices.length);
        }
        long offset;
        try {
            offset = offsetOf(indices);
        } catch (IllegalArgumentException outside) {
            throw rank() == 3 ? asFromBuffer(outside) : rank() == 4 ? outside : asOfList(outside, indices);
        }
        return store(offset, value);
    }

    @Override
    public final INDArray putScalar(int[] indices, double value) {
        return putScalar(ArrayUtil.toLongArray(indices), value);
    }

    @Override
    public final INDArray put(int[] indices, INDArray element) {
        if (!element.isScalar()) {
            throw new IllegalArgumentException(
                    "Only a scalar fits one element, not " + Arrays.toString(element.shape()));
        }
        return store(offsetOf(ArrayUtil.toLongArray(indices)), element);
    }

    @Override
    public final INDArray put(int index, INDArray element) {
        return element.isScalar() ? store(offsetOf(index), element) : super.put(index, element);
    }

    @Override
    public final INDArray put(int row, int column, Number value) {
        if (!hasIntegers() || !OpCall.isWhole(value) || rank() > 2) {
            return super.put(row, column, value);
        }
        long offset = offsetOf(row, column);
        numbers().put(offset, value.longValue());
        return this;
    }

    /** A Double, as ND4J's callers expect, unless that would lose digits of an integer. */
    static Number valueOf(INDArray scalar) {
        double rounded = scalar.getDouble(0);
        if (Math.abs(rounded) < EXACT_IN_A_DOUBLE || !scalar.isZ()) {
            return rounded;
        }
        BigInteger exact = integerIn(scalar);
        return exact.bitLength() < Long.SIZE ? (Number) exact.longValue() : exact;
    }

    static BigInteger integerIn(INDArray scalar) {
        long bits = scalar.getLong(0);
        return scalar.dataType() == DataType.UINT64
                ? new BigInteger(Long.toUnsignedString(bits))
                : BigInteger.valueOf(bits);
    }

    @Override
    public final Object element() {
        return isScalar() && hasIntegers() ? valueOf(this) : super.element();
    }
}
