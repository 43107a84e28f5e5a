package io.nd4rs.internal.array;

import java.util.Arrays;

/**
 * Turns indices into offsets in an array's buffer. Every index is checked against its own axis, which the base class
 * does not do, and a negative one counts from that axis's end.
 */
public final class Offsets {
    private Offsets() {}

    /** Returns the index as one from 0 up to {@code size}. */
    static long checkedIndex(RustNDArray array, long index, long size) {
        long fromStart = index < 0 ? index + size : index;
        if (fromStart < 0 || fromStart >= size) {
            throw outside(array, index);
        }
        return fromStart;
    }

    private static RuntimeException outside(RustNDArray array, Object index) {
        return array.isEmpty()
                ? new IllegalStateException("The empty array " + array.describe() + " has no element " + index)
                : new IllegalArgumentException("Index " + index + " is outside the array " + array.describe());
    }

    /** A single index counts through the elements in the array's own order. */
    static long of(RustNDArray array, long linearIndex) {
        long rest = checkedIndex(array, linearIndex, array.internedShape().length());
        if (rest == 0) {
            return 0;
        }
        long[] shape = array.sharedShape();
        long[] strides = array.sharedStrides();
        int rank = shape.length;
        boolean isColumnMajor = array.ordering() == 'f';
        long offset = 0;
        for (int i = 0; i < rank - 1; i++) {
            int axis = isColumnMajor ? i : rank - 1 - i;
            offset += rest % shape[axis] * strides[axis];
            rest /= shape[axis];
        }
        return offset + rest * strides[isColumnMajor ? rank - 1 : 0];
    }

    static long of(RustNDArray array, long row, long column) {
        long[] shape = array.sharedShape();
        if (shape.length != 2) {
            return of(array, new long[] {row, column});
        }
        long[] strides = array.sharedStrides();
        return checkedIndex(array, row, shape[0]) * strides[0] + checkedIndex(array, column, shape[1]) * strides[1];
    }

    /**
     * As in ND4J, missing indices are zeros, and surplus zeros are allowed: a vector answers to one index, and to two
     * as a row or as a column.
     */
    static long of(RustNDArray array, long[] indices) {
        long[] shape = array.sharedShape();
        if (indices.length == 1 && array.isVector()) {
            return of(array, indices[0]);
        } else if (indices.length == 2 && shape.length == 1 && indices[0] == 0) {
            return of(array, indices[1]);
        } else if (array.isEmpty()) {
            throw outside(array, Arrays.toString(indices));
        }
        long[] strides = array.sharedStrides();
        long offset = 0;
        for (int axis = 0; axis < indices.length; axis++) {
            if (axis < shape.length) {
                offset += checkedIndex(array, indices[axis], shape[axis]) * strides[axis];
            } else if (indices[axis] != 0) {
                throw outside(array, Arrays.toString(indices));
            }
        }
        return offset;
    }

    /** Returns the offset of every element, row by row or, for order 'f', column by column. */
    static long[] all(RustNDArray array, char order) {
        long[] shape = array.sharedShape();
        long[] strides = array.sharedStrides();
        long[] offsets = new long[Math.toIntExact(array.length())];
        // From the innermost axis out, each axis repeats the block so far with its stride added.
        for (int i = 0, block = 1; i < shape.length && offsets.length > 0; i++) {
            int axis = order == 'f' ? i : shape.length - 1 - i;
            int end = block * (int) shape[axis];
            for (int at = block; at < end; at++) {
                offsets[at] = offsets[at - block] + strides[axis];
            }
            block = end;
        }
        return offsets;
    }
}
