package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Compares by value. The base class's op objects cut a number to an integer array's type, and its custom ops refuse
 * arrays of two types.
 */
enum Comparison {
    EQUAL(0),
    GREATER(1),
    LESS(2),
    WITHIN_EPSILON(3),
    GREATER_OR_EQUAL(4),
    NOT_EQUAL(6),
    LESS_OR_EQUAL(11);

    /** The scalar and the pairwise family give the comparisons the same numbers. */
    private final int opNum;

    Comparison(int opNum) {
        this.opNum = opNum;
    }

    static boolean mixesTypes(RustNDArray x, INDArray y) {
        return y.dataType() != x.dataType() && !x.isEmpty() && !y.isEmpty() && !x.isS() && !y.isS();
    }

    static boolean needsBroadcast(RustNDArray x, INDArray y) {
        return !x.isEmpty() && !x.isS() && y.length() > 1 && !Arrays.equals(x.sharedShape(), y.shape());
    }

    INDArray withScalar(RustNDArray x, Number value) {
        // Only a Long can stand for a UINT64 with its bits.
        boolean isBelowAll = x.elementType() == DataType.UINT64 && value instanceof Integer && value.intValue() < 0;
        Number scalar = isBelowAll ? (Number) value.doubleValue() : value;
        INDArray mask = Nd4j.createUninitialized(DataType.BOOL, x.shape(), x.ordering());
        return ShortCall.withScalar(OpTable.legacy(Native.FAMILY_SCALAR_BOOL, opNum), x, scalar, mask);
    }

    INDArray pairwise(RustNDArray x, INDArray y) {
        if (!Shape.areShapesBroadcastable(x.shape(), y.shape())) {
            throw new IllegalArgumentException(x.describe() + " does not broadcast with " + Arrays.toString(y.shape()));
        }
        long[] joint = Broadcasting.jointShape(x.sharedShape(), y.shape());
        long[] shape = ArrayUtil.prodLong(joint) == x.length() ? x.shape() : joint;
        INDArray mask = Nd4j.createUninitialized(DataType.BOOL, shape, x.ordering());
        return ShortCall.run(OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, opNum), x, y, mask);
    }
}
