package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.ShapeCache;
import java.util.function.Supplier;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Reduces along axes without op objects, or to a Java number. The base class reads that number from a scalar array,
 * whose type may be too narrow: FLOAT for the norm of integers, or HALF for that of halves.
 */
public enum Reduction {
    SUM(Native.FAMILY_REDUCE_SAME, 0),
    MAX(Native.FAMILY_REDUCE_SAME, 1),
    MIN(Native.FAMILY_REDUCE_SAME, 2),
    PRODUCT(Native.FAMILY_REDUCE_SAME, 3),
    ABS_MAX(Native.FAMILY_REDUCE_SAME, 5),
    ABS_MIN(Native.FAMILY_REDUCE_SAME, 6),
    MEAN(Native.FAMILY_REDUCE_FLOAT, 0),
    ABS_MEAN(Native.FAMILY_REDUCE_FLOAT, 1),
    NORM1(Native.FAMILY_REDUCE_FLOAT, 2),
    NORM2(Native.FAMILY_REDUCE_FLOAT, 3),
    VARIANCE(Native.FAMILY_SUMMARY_STATS, 0),
    STD(Native.FAMILY_SUMMARY_STATS, 1);

    private static final int ARGMAX = OpTable.named("argmax");

    private final int op;

    /** If not, the result is always floating-point. */
    private final boolean keepsType;

    Reduction(int family, int opNum) {
        op = OpTable.legacy(family, opNum);
        keepsType = family == Native.FAMILY_REDUCE_SAME;
    }

    /** Returns whether the array has numbers to reduce, and nothing wants to see an op object. */
    static boolean isDirect(RustNDArray array) {
        return !array.isEmpty() && array.dataType().isNumerical() && !Profiling.wantsOps();
    }

    static INDArray argMax(RustNDArray array, int[] dimensions) {
        return OpCall.of(ARGMAX, array)
                .ints(ArrayUtil.toLongArray(dimensions))
                .flags(false)
                .types(DataType.INT64)
                .intoNew()[0];
    }

    INDArray along(RustNDArray array, boolean keepDims, int[] dimensions) {
        DataType type = keepsType || array.isR() ? array.dataType() : Nd4j.defaultFloatingPointType();
        boolean isOneAxis =
                dimensions != null && dimensions.length == 1 && dimensions[0] >= 0 && dimensions[0] < array.rank();
        if (isOneAxis && !keepDims && type == array.dataType()) {
            INDArray result = RustNDArray.uninitialized(array.internedShape().without(dimensions[0]));
            return ShortCall.withInt(op, array, null, result, dimensions[0]);
        } else if (keepDims || !Shape.wholeArrayDimension(dimensions)) {
            return OpCall.of(op, array)
                    .axes(dimensions)
                    .flags(keepDims)
                    .types(type)
                    .intoNew()[0];
        }
        return toScalar(array, type);
    }

    private INDArray toScalar(RustNDArray array, DataType type) {
        return into(array, RustNDArray.uninitialized(ShapeCache.scalar(type)));
    }

    INDArray into(RustNDArray array, INDArray scalar) {
        return ShortCall.run(op, array, null, scalar);
    }

    /** Returns a norm of floating-point numbers. {@code plainly} computes it as the base class does. */
    Number norm(RustNDArray array, Supplier<Number> plainly) {
        Number known = PenaltyNorms.ahead(this, array);
        return widenIfOverflowed(array, known != null ? known : plainly.get());
    }

    /** Reduces integers in 64 bits, and keeps every digit of the result. */
    Number exactly(RustNDArray integers) {
        DataType type = integers.elementType() == DataType.UINT64 ? DataType.UINT64 : DataType.INT64;
        return Scalars.toNumber(toScalar(integers, type));
    }

    Number inDouble(RustNDArray array) {
        return inDouble(array, true);
    }

    Number inDouble(RustNDArray array, boolean biasCorrected) {
        INDArray input = array.isR() ? array.castTo(DataType.DOUBLE) : array;
        INDArray result = OpCall.of(op, input)
                .flags(false, biasCorrected)
                .types(DataType.DOUBLE)
                .intoNew()[0];
        return result.getDouble(0);
    }

    /** Returns the result that the array's own type gave, or reduces again in DOUBLE if that type was too narrow. */
    Number widenIfOverflowed(RustNDArray array, Number result) {
        return mayHaveOverflowed(array, result.doubleValue()) ? inDouble(array) : result;
    }

    static boolean mayHaveOverflowed(RustNDArray array, double result) {
        return Double.isInfinite(result) && array.dataType() != DataType.DOUBLE && !array.isEmpty();
    }
}
