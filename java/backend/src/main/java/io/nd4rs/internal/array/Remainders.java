package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** The remainders that the base class gets wrong. It cuts a scalar divisor to an integer array's type. */
final class Remainders {
    private static final int REMAINDER = OpTable.legacy(Native.FAMILY_SCALAR, 17);
    private static final int FMOD = OpTable.legacy(Native.FAMILY_SCALAR, 18);

    private Remainders() {}

    static INDArray remainder(RustNDArray x, Number divisor, INDArray result) {
        return ShortCall.withScalar(REMAINDER, x, divisor, result);
    }

    static INDArray fmod(RustNDArray x, Number divisor, INDArray result) {
        return ShortCall.withScalar(FMOD, x, divisor, result);
    }

    /** The base class gives the default floating-point type, whatever the operands'. */
    static INDArray fmod(RustNDArray x, INDArray divisor) {
        DataType type = Shape.pickPairwiseDataType(x.elementType(), divisor.dataType());
        long[] shape = Shape.broadcastOutputShape(x.shape(), divisor.shape());
        return x.fmod(divisor, Nd4j.createUninitialized(type, shape));
    }
}
