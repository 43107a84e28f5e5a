package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseScalarOp;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The layer of {@link RustNDArray} that does arithmetic without op objects, whose constructors cost many times what a
 * small kernel does. It reaches the same kernels, and builds the objects after all when the profiler wants them.
 */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class ComputingArray extends OrderedArray {
    private static final long serialVersionUID = 1;

    private static final int ASSIGN = OpTable.legacy(Native.FAMILY_TRANSFORM_ANY, 0);
    private static final int FILL = OpTable.legacy(Native.FAMILY_SCALAR, 14);
    private static final int MATMUL = OpTable.named("matmul");

    ComputingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private boolean hasSidesOf(INDArray other) {
        return other instanceof RustNDArray && internedShape().hasSidesOf(((RustNDArray) other).internedShape());
    }

    /** Returns whether a result with {@code other} needs neither broadcasting nor promotion. */
    private boolean isLike(INDArray other) {
        return hasSidesOf(other) && !compressed && other.dataType() == dataType();
    }

    @Override
    public final INDArray ulike() {
        return isEmpty()
                ? super.ulike()
                : RustNDArray.uninitialized(internedShape().dense(ordering()));
    }

    private INDArray pairwise(Arithmetic operator, INDArray other, INDArray result) {
        validateNumericalArray(operator.method, false);
        if (!hasSidesOf(other) || !hasSidesOf(result)) {
            Shape.assertBroadcastable(operator.method, this, other, result);
        }
        return ShortCall.run(operator.pairwise, this, other, result);
    }

    /** Never the base class's way, which turns NaN into 1e-5 and cuts a fraction short for an integer array. */
    private INDArray withScalar(Arithmetic operator, Number scalar, INDArray result) {
        validateNumericalArray(operator.method, false);
        if (Profiling.wantsOps()) {
            BaseScalarOp op = operator.scalarOp(this, result);
            op.setScalar(Nd4j.scalar(scalar));
            return Nd4j.exec(op);
        }
        return ShortCall.withScalar(operator.withScalar, this, scalar, result);
    }

    @Override
    public final INDArray add(INDArray other) {
        return isLike(other) ? addi(other, ulike()) : super.add(other);
    }

    @Override
    public final INDArray addi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.addi(other, result) : pairwise(Arithmetic.ADD, other, result);
    }

    @Override
    public final INDArray addi(Number scalar, INDArray result) {
        return withScalar(Arithmetic.ADD, scalar, result);
    }

    @Override
    public final INDArray sub(INDArray other) {
        return isLike(other) ? subi(other, ulike()) : super.sub(other);
    }

    @Override
    public final INDArray subi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.subi(other, result) : pairwise(Arithmetic.SUBTRACT, other, result);
    }

    @Override
    public final INDArray subi(Number scalar, INDArray result) {
        return withScalar(Arithmetic.SUBTRACT, scalar, result);
    }

    @Override
    public final INDArray mul(INDArray other) {
        return isLike(other) ? muli(other, ulike()) : super.mul(other);
    }

    @Override
    public final INDArray muli(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.muli(other, result) : pairwise(Arithmetic.MULTIPLY, other, result);
    }

    @Override
    public final INDArray muli(Number scalar, INDArray result) {
        return withScalar(Arithmetic.MULTIPLY, scalar, result);
    }

    @Override
    public final INDArray div(INDArray other) {
        return isLike(other) ? divi(other, ulike()) : super.div(other);
    }

    @Override
    public final INDArray divi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.divi(other, result) : pairwise(Arithmetic.DIVIDE, other, result);
    }

    @Override
    public final INDArray divi(Number scalar, INDArray result) {
        return withScalar(Arithmetic.DIVIDE, scalar, result);
    }

    @Override
    public final INDArray rdiv(INDArray other) {
        return isLike(other) ? rdivi(other, ulike()) : super.rdiv(other);
    }

    @Override
    public final INDArray rdivi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.rdivi(other, result) : pairwise(Arithmetic.REVERSE_DIVIDE, other, result);
    }

    @Override
    public final INDArray rdivi(Number scalar, INDArray result) {
        return withScalar(Arithmetic.REVERSE_DIVIDE, scalar, result);
    }

    @Override
    public final INDArray rsub(INDArray other) {
        return isLike(other) ? rsubi(other, ulike()) : super.rsub(other);
    }

    @Override
    public final INDArray rsubi(INDArray other, INDArray result) {
        return Profiling.wantsOps() ? super.rsubi(other, result) : pairwise(Arithmetic.REVERSE_SUBTRACT, other, result);
    }

    @Override
    public final INDArray rsubi(Number scalar, INDArray result) {
        return withScalar(Arithmetic.REVERSE_SUBTRACT, scalar, result);
    }

    /** Applies the operator with a vector that spans {@code axis} of this matrix, if this is so plain a case. */
    private boolean appliedAlong(int axis, INDArray vector, char letter) {
        Arithmetic operator = Arithmetic.withLetter(letter);
        boolean isPlain = operator != null
                && rank() == 2
                && vector.length() == size(axis)
                && vector.dataType() == dataType()
                && !Profiling.wantsOps();
        if (isPlain) {
            ShortCall.withInt(operator.alongAxis, this, vector, this, axis);
        }
        return isPlain;
    }

    @Override
    protected final INDArray doRowWise(INDArray row, char letter) {
        return row.isRowVector() && appliedAlong(1, row, letter) ? this : super.doRowWise(row, letter);
    }

    @Override
    protected final INDArray doColumnWise(INDArray column, char letter) {
        boolean isColumn = column.isColumnVector() || column.rank() == 1;
        return isColumn && appliedAlong(0, column, letter) ? this : super.doColumnWise(column, letter);
    }

    /** The base class would multiply into a column-major temporary and copy that. */
    @Override
    public final INDArray mmuli(INDArray other, INDArray result) {
        boolean isPlain = rank() == 2
                && other.rank() == 2
                && result.rank() == 2
                && shape()[1] == other.shape()[0]
                && shape()[0] == result.shape()[0]
                && other.shape()[1] == result.shape()[1];
        if (!isPlain || Profiling.wantsOps()) {
            return super.mmuli(other, result);
        }
        validateNumericalArray("mmuli", false);
        return ShortCall.run(MATMUL, this, other, result);
    }

    @Override
    public final INDArray assign(INDArray source) {
        if (Profiling.wantsOps()) {
            return super.assign(source);
        }
        return ShortCall.run(ASSIGN, source, null, this);
    }

    @Override
    public final INDArray assign(Number value) {
        if (isB() || Profiling.wantsOps()) {
            return super.assign(value);
        }
        return ShortCall.withScalar(FILL, this, value, this);
    }
}
