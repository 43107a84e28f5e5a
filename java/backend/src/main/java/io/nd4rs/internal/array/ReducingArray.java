package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** The layer of {@link RustNDArray} that runs the commonest reductions without op objects. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class ReducingArray extends ComputingArray {
    private static final long serialVersionUID = 1;

    private static final int SUM = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 0);
    private static final int MAX = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 1);
    private static final int MIN = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 2);
    private static final int MEAN = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 0);
    private static final int NORM1 = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 2);
    private static final int NORM2 = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 3);

    /** A double holds every integer up to this size. */
    private static final long EXACT_IN_A_DOUBLE = 1L << 53;

    ReducingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private boolean isPlain() {
        return !isEmpty() && dataType().isNumerical() && !Profiling.wantsOps();
    }

    private DataType realType() {
        return isR() ? dataType() : Nd4j.defaultFloatingPointType();
    }

    private INDArray reduce(int op, DataType type, boolean keepDims, int[] dimensions) {
        boolean isOneAxis =
                dimensions != null && dimensions.length == 1 && dimensions[0] >= 0 && dimensions[0] < rank();
        if (isOneAxis && !keepDims && type == dataType()) {
            INDArray result = RustNDArray.uninitialized(internedShape().without(dimensions[0]));
            return ShortCall.withInt(op, this, null, result, dimensions[0]);
        } else if (keepDims || !Shape.wholeArrayDimension(dimensions)) {
            return OpCall.of(op, this)
                    .axes(dimensions)
                    .flags(keepDims)
                    .types(type)
                    .intoNew()[0];
        }
        return ShortCall.run(op, this, null, RustNDArray.uninitialized(ShapeCache.scalar(type)));
    }

    /** A Double, as ND4J's callers expect, unless that would lose digits of a LONG. */
    private static Number valueOf(INDArray scalar) {
        if (scalar.dataType() == DataType.INT64) {
            long exact = scalar.getLong(0);
            if (exact > EXACT_IN_A_DOUBLE || exact < -EXACT_IN_A_DOUBLE) {
                return exact;
            }
        }
        return scalar.getDouble(0);
    }

    @Override
    public final INDArray sum(int... dimensions) {
        return sum(false, dimensions);
    }

    @Override
    public final INDArray sum(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(SUM, dataType(), keepDims, dimensions) : super.sum(keepDims, dimensions);
    }

    @Override
    public final INDArray max(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(MAX, dataType(), keepDims, dimensions) : super.max(keepDims, dimensions);
    }

    @Override
    public final INDArray min(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(MIN, dataType(), keepDims, dimensions) : super.min(keepDims, dimensions);
    }

    @Override
    public final INDArray mean(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(MEAN, realType(), keepDims, dimensions) : super.mean(keepDims, dimensions);
    }

    @Override
    public final INDArray norm1(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(NORM1, realType(), keepDims, dimensions) : super.norm1(keepDims, dimensions);
    }

    @Override
    public final INDArray norm2(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(NORM2, realType(), keepDims, dimensions) : super.norm2(keepDims, dimensions);
    }

    @Override
    public final Number sumNumber() {
        return isScalar() ? super.sumNumber() : valueOf(sum(false, Integer.MAX_VALUE));
    }

    @Override
    public final Number maxNumber() {
        return isScalar() ? super.maxNumber() : valueOf(max(false, Integer.MAX_VALUE));
    }

    @Override
    public final Number minNumber() {
        return isScalar() ? super.minNumber() : valueOf(min(false, Integer.MAX_VALUE));
    }
}
