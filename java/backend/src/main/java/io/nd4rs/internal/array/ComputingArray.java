package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.CastPlaceholders;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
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
    private static final int REMAINDER = OpTable.legacy(Native.FAMILY_SCALAR, 17);
    private static final int FMOD = OpTable.legacy(Native.FAMILY_SCALAR, 18);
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

    /** The base class takes Nd4j.empty(), which has no sides, for a scalar. */
    @Override
    public final INDArray like() {
        return isEmpty() && rank() == 0 ? Nd4j.empty(dataType()) : super.like();
    }

    @Override
    public final INDArray ulike() {
        return isEmpty() ? like() : RustNDArray.uninitialized(internedShape().dense(ordering()));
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

    /** For this operator alone, the base class keeps an integer type whatever the scalar. */
    @Override
    public final INDArray sub(Number scalar) {
        if (!hasIntegers() || OpCall.isWhole(scalar)) {
            return super.sub(scalar);
        }
        return subi(
                scalar,
                Nd4j.createUninitialized(
                        Shape.pickPairwiseDataType(internedShape().type(), scalar), shape(), ordering()));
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

    /** Applies the operator with a vector of one integer, which the base class would pass through a double. */
    private boolean appliedAsInteger(INDArray vector, char letter) {
        if (!vector.isScalar() || !vector.dataType().isIntType() || !hasIntegers()) {
            return false;
        }
        Arithmetic operator = Arithmetic.withLetter(letter);
        if (operator == null) {
            assign(vector.getNumber(0L));
        } else {
            withScalar(operator, vector.getNumber(0L), this);
        }
        return true;
    }

    @Override
    protected final INDArray doRowWise(INDArray row, char letter) {
        boolean isDone = row.isRowVector() ? appliedAlong(1, row, letter) : appliedAsInteger(row, letter);
        return isDone ? this : super.doRowWise(row, letter);
    }

    @Override
    protected final INDArray doColumnWise(INDArray column, char letter) {
        boolean isColumn = column.isColumnVector() || column.rank() == 1;
        boolean isDone = (isColumn && appliedAlong(0, column, letter)) || appliedAsInteger(column, letter);
        return isDone ? this : super.doColumnWise(column, letter);
    }

    /** The base class takes a product of one element from BLAS, as a double. */
    @Override
    public final INDArray mmul(INDArray other, char order) {
        boolean isOneInteger = hasIntegers()
                && other.dataType() == dataType()
                && rank() == 2
                && other.rank() <= 2
                && size(0) == 1
                && other.length() == size(1)
                && other.size(0) == size(1);
        if (!isOneInteger) {
            return super.mmul(other, order);
        }
        return mmuli(other.reshape(other.length(), 1), Nd4j.createUninitialized(dataType(), 1, 1));
    }

    /** Here and in the next three methods, the base class cuts the divisor to an integer array's type. */
    @Override
    public final INDArray remainder(Number divisor, INDArray result) {
        return hasIntegers()
                ? ShortCall.withScalar(REMAINDER, this, divisor, result)
                : super.remainder(divisor, result);
    }

    @Override
    public final INDArray remainderi(Number divisor) {
        return remainder(divisor, this);
    }

    @Override
    public final INDArray fmod(Number divisor, INDArray result) {
        return hasIntegers() ? ShortCall.withScalar(FMOD, this, divisor, result) : super.fmod(divisor, result);
    }

    @Override
    public final INDArray fmodi(Number divisor) {
        return fmod(divisor, this);
    }

    /** The base class gives the default floating-point type, whatever the operands'. */
    @Override
    public final INDArray fmod(INDArray divisor) {
        if (!Shape.areShapesBroadcastable(shape(), divisor.shape())) {
            return super.fmod(divisor);
        }
        DataType type = Shape.pickPairwiseDataType(internedShape().type(), divisor.dataType());
        return fmod(divisor, Nd4j.createUninitialized(type, Shape.broadcastOutputShape(shape(), divisor.shape())));
    }

    /** The base class would multiply into a column-major temporary and copy that. */
    @Override
    public final INDArray mmuli(INDArray other, INDArray result) {
        boolean isPlain = rank() == 2
                && other.rank() == 2
                && result.rank() == 2
                && sides()[1] == other.size(0)
                && sides()[0] == result.size(0)
                && other.size(1) == result.size(1);
        if (!isPlain || Profiling.wantsOps()) {
            return super.mmuli(other, result);
        }
        validateNumericalArray("mmuli", false);
        return ShortCall.run(MATMUL, this, other, result);
    }

    @Override
    public final INDArray assign(INDArray source) {
        if (source.dataType() != dataType()) {
            CastPlaceholders.noteCast(source.data());
        }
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
