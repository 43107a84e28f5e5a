package io.nd4rs.conformance;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The ways in which an operand can lie in memory. */
enum Layout {
    C,
    F,
    /** Every other element of a larger array, along each axis. */
    STRIDED,
    /** A contiguous view that starts part of the way into its buffer. */
    OFFSET,
    /** Rank 0, in place of the shape that was asked for. */
    SCALAR,
    /** The shape that was asked for, with no elements along its first axis. */
    EMPTY;

    long[] adapt(long[] shape) {
        long[] adapted = this == SCALAR ? new long[0] : shape.clone();
        if (this == EMPTY && shape.length > 0) {
            adapted[0] = 0;
        }
        return adapted;
    }

    /** Returns an array of zeros, and then the array that owns its memory. */
    INDArray[] allocate(DataType type, long[] shape) {
        if (shape.length == 0 || (this != STRIDED && this != OFFSET)) {
            INDArray whole = Nd4j.create(type, shape, this == F ? 'f' : 'c');
            return new INDArray[] {whole, whole};
        }
        long[] larger = shape.clone();
        INDArrayIndex[] indices = new INDArrayIndex[shape.length];
        Arrays.fill(indices, NDArrayIndex.all());
        if (this == STRIDED) {
            Arrays.setAll(larger, axis -> 2 * shape[axis]);
            Arrays.setAll(indices, axis -> NDArrayIndex.interval(0, 2, larger[axis], false));
        } else {
            larger[0] += 2;
            indices[0] = NDArrayIndex.interval(1, 1 + shape[0]);
        }
        INDArray parent = Nd4j.create(type, larger, 'c');
        return new INDArray[] {parent.get(indices), parent};
    }
}
