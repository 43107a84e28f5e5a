package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.Masks;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;

/**
 * The layer of {@link RustNDArray} for comparisons, conditions and masks. The base class's op objects cut a number to the
 * array's type, and keep no more of a condition than its mode and a double.
 */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class MaskingArray extends ComputingArray {
    private static final long serialVersionUID = 1;

    // The scalar and the pairwise family give the comparisons the same numbers.
    private static final int EQUAL = 0;
    private static final int GREATER = 1;
    private static final int LESS = 2;
    private static final int NEAR = 3;
    private static final int AT_LEAST = 4;
    private static final int NOT_EQUAL = 6;
    private static final int AT_MOST = 11;

    private static final int WHERE = OpTable.named("where_np");

    MaskingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private INDArray compared(int number, Number value) {
        // Only a Long can stand for a UINT64 with its bits.
        boolean isBelowAll =
                internedShape().type() == DataType.UINT64 && value instanceof Integer && value.intValue() < 0;
        INDArray mask = Nd4j.createUninitialized(DataType.BOOL, shape(), ordering());
        int op = OpTable.legacy(Native.FAMILY_SCALAR_BOOL, number);
        return ShortCall.withScalar(op, this, isBelowAll ? (Number) value.doubleValue() : value, mask);
    }

    @Override
    public final INDArray eq(Number value) {
        return hasIntegers() ? compared(EQUAL, value) : super.eq(value);
    }

    @Override
    public final INDArray neq(Number value) {
        return hasIntegers() ? compared(NOT_EQUAL, value) : super.neq(value);
    }

    @Override
    public final INDArray eps(Number value) {
        return hasIntegers() ? compared(NEAR, value) : super.eps(value);
    }

    @Override
    public final INDArray lt(Number value) {
        return hasIntegers() ? compared(LESS, value) : super.lt(value);
    }

    @Override
    public final INDArray lte(Number value) {
        return hasIntegers() ? compared(AT_MOST, value) : super.lte(value);
    }

    @Override
    public final INDArray gt(Number value) {
        return hasIntegers() ? compared(GREATER, value) : super.gt(value);
    }

    @Override
    public final INDArray gte(Number value) {
        return hasIntegers() ? compared(AT_LEAST, value) : super.gte(value);
    }

    private boolean differsInType(INDArray other) {
        return other.dataType() != dataType() && !isEmpty() && !other.isEmpty() && !isS() && !other.isS();
    }

    /** ND4J's rule for broadcasting is right only for shapes of one rank. */
    private static long[] withRank(int rank, long[] shape) {
        long[] padded = new long[rank];
        Arrays.fill(padded, 1);
        System.arraycopy(shape, 0, padded, rank - shape.length, shape.length);
        return padded;
    }

    /** The custom ops that the base class runs refuse two types. The legacy ones compare them by value. */
    private INDArray compared(int number, INDArray other) {
        if (!Shape.areShapesBroadcastable(shape(), other.shape())) {
            throw new IllegalArgumentException(
                    describe() + " does not broadcast with " + Arrays.toString(other.shape()));
        }
        int rank = Math.max(rank(), other.rank());
        long[] joint = Shape.broadcastOutputShape(withRank(rank, shape()), withRank(rank, other.shape()));
        long[] shape = ArrayUtil.prodLong(joint) == length() ? shape() : joint;
        INDArray mask = Nd4j.createUninitialized(DataType.BOOL, shape, ordering());
        return ShortCall.run(OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, number), this, other, mask);
    }

    @Override
    public final INDArray eq(INDArray other) {
        return differsInType(other) ? compared(EQUAL, other) : super.eq(other);
    }

    @Override
    public final INDArray lt(INDArray other) {
        return differsInType(other) ? compared(LESS, other) : super.lt(other);
    }

    @Override
    public final INDArray gt(INDArray other) {
        return differsInType(other) ? compared(GREATER, other) : super.gt(other);
    }

    /** The base class broadcasts for the other comparisons, but not for this one. */
    @Override
    public final INDArray neq(INDArray other) {
        boolean broadcasts = !isEmpty() && !isS() && other.length() > 1 && !Arrays.equals(sides(), other.shape());
        return broadcasts || differsInType(other) ? compared(NOT_EQUAL, other) : super.neq(other);
    }

    @Override
    public final INDArray cond(Condition condition) {
        return isEmpty() ? super.cond(condition) : Masks.of(this, condition);
    }

    @Override
    public final Number scan(Condition condition) {
        return isEmpty() ? super.scan(condition) : (Number) Masks.count(this, condition);
    }

    @Override
    public final INDArray match(Number comparand, Condition condition) {
        return Masks.against(this, comparand, condition);
    }

    @Override
    public final INDArray match(INDArray comparand, Condition condition) {
        if (!Arrays.equals(sides(), comparand.shape())) {
            throw new IllegalArgumentException("Shapes must be equal, but " + describe() + " is matched with "
                    + Arrays.toString(comparand.shape()));
        }
        return Masks.against(this, comparand, condition);
    }

    /** Returns the marked elements row by row or, as in ND4J, null if there are none. */
    private INDArray marked(INDArray mask) {
        long[] line = {length()};
        INDArray places = OpCall.of(WHERE, mask.reshape('c', line)).intoNew()[0];
        return places.isEmpty() ? null : reshape('c', line).get(places);
    }

    @Override
    public final INDArray getWhere(Number comparand, Condition condition) {
        boolean isPlain = isEmpty() || (isR() && Masks.isBuiltIn(condition));
        return isPlain ? super.getWhere(comparand, condition) : marked(Masks.against(this, comparand, condition));
    }

    @Override
    public final INDArray getWhere(INDArray comparand, Condition condition) {
        boolean isPlain = isEmpty() || (Masks.isBuiltIn(condition) && (isR() || comparand.length() > length()));
        return isPlain ? super.getWhere(comparand, condition) : marked(Masks.against(this, comparand, condition));
    }

    /** Pairs the elements of an array of this length row by row, and leaves any other to be broadcast. */
    private INDArray paired(INDArray other) {
        boolean differsInShapeAlone = other.length() == length() && !isEmpty() && !other.equalShapes(this);
        return differsInShapeAlone ? other.reshape('c', shape()) : other;
    }

    /** The values take this array's type first, so that the unmarked elements pass through no other. */
    private INDArray selected(INDArray mask, INDArray values, INDArray result) {
        INDArray own = isS() ? values : values.castTo(internedShape().type());
        OpCall.of(WHERE, paired(mask), paired(own), this).into(result);
        return result;
    }

    @Override
    public final INDArray putWhereWithMask(INDArray mask, INDArray values) {
        return selected(mask, values, dup());
    }

    @Override
    public final INDArray putWhereWithMask(INDArray mask, Number value) {
        return putWhereWithMask(mask, OpCall.asArray(value));
    }

    @Override
    public final INDArray putWhere(INDArray comparand, INDArray values, Condition condition) {
        return putWhereWithMask(Masks.against(this, comparand, condition), values);
    }

    @Override
    public final INDArray putWhere(Number comparand, INDArray values, Condition condition) {
        return putWhereWithMask(match(comparand, condition), values);
    }

    @Override
    public final INDArray putWhere(Number comparand, Number value, Condition condition) {
        return putWhereWithMask(match(comparand, condition), value);
    }

    /** Whether ND4J's own op keeps all that matters of the condition, and takes these types. */
    private boolean suitsOp(INDArray values, Condition condition) {
        boolean isPlain = isR() && values.dataType() == dataType() && Masks.isBuiltIn(condition);
        return isPlain || values.length() != length() || isEmpty();
    }

    /** The condition is on the other array's elements. */
    @Override
    public final INDArray assignIf(INDArray values, Condition condition) {
        return suitsOp(values, condition)
                ? super.assignIf(values, condition)
                : selected(Masks.of(values, condition), values, this);
    }

    @Override
    public final INDArray replaceWhere(INDArray values, Condition condition) {
        return suitsOp(values, condition)
                ? super.replaceWhere(values, condition)
                : selected(Masks.of(this, condition), values, this);
    }
}
