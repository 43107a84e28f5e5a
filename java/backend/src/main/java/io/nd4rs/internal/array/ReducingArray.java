package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.floating.AMean;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** The layer of {@link RustNDArray} that runs the commonest reductions without op objects. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class ReducingArray extends MaskingArray {
    private static final long serialVersionUID = 1;

    static final int SUM = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 0);
    static final int MAX = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 1);
    static final int MIN = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 2);
    static final int MEAN = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 0);
    static final int NORM1 = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 2);
    static final int NORM2 = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 3);
    private static final int ARGMAX = OpTable.named("argmax");

    ReducingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private boolean isPlain() {
        return !isEmpty() && dataType().isNumerical() && !Profiling.wantsOps();
    }

    private DataType realType() {
        return isR() ? dataType() : Nd4j.defaultFloatingPointType();
    }

    final INDArray reduce(int op, DataType type, boolean keepDims, int[] dimensions) {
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

    @Override
    public final INDArray argMax(int... dimensions) {
        if (dimensions == null || isCompressed() || !isPlain()) {
            return super.argMax(dimensions);
        }
        return OpCall.of(ARGMAX, this)
                .ints(ArrayUtil.toLongArray(dimensions))
                .flags(false)
                .types(DataType.INT64)
                .intoNew()[0];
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

    /** The op object that the base class makes drops the dimensions. */
    @Override
    public final INDArray amean(int... dimensions) {
        validateNumericalArray("amean", false);
        return Nd4j.exec(new AMean(this, false, dimensions));
    }

    @Override
    public final INDArray norm1(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(NORM1, realType(), keepDims, dimensions) : super.norm1(keepDims, dimensions);
    }

    @Override
    public final INDArray norm2(boolean keepDims, int... dimensions) {
        return isPlain() ? reduce(NORM2, realType(), keepDims, dimensions) : super.norm2(keepDims, dimensions);
    }
}
