package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The layer of {@link RustNDArray} that reduces it to a Java number. The base class reads that from a scalar array, whose
 * type may be too narrow: FLOAT for the norm of integers, or HALF for that of halves.
 */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class SummarisingArray extends ReducingArray {
    private static final long serialVersionUID = 1;

    private static final int PRODUCT = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 3);
    private static final int LARGEST_MAGNITUDE = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 5);
    private static final int SMALLEST_MAGNITUDE = OpTable.legacy(Native.FAMILY_REDUCE_SAME, 6);
    private static final int MEAN_MAGNITUDE = OpTable.legacy(Native.FAMILY_REDUCE_FLOAT, 1);
    private static final int VARIANCE = OpTable.legacy(Native.FAMILY_SUMMARY_STATS, 0);
    private static final int DEVIATION = OpTable.legacy(Native.FAMILY_SUMMARY_STATS, 1);

    SummarisingArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    private Number exactly(int op) {
        DataType type = internedShape().type() == DataType.UINT64 ? DataType.UINT64 : DataType.INT64;
        return valueOf(reduce(op, type, false, null));
    }

    private double inDouble(int op) {
        return inDouble(op, true);
    }

    private double inDouble(int op, boolean isCorrected) {
        return OpCall.of(op, isR() ? castTo(DataType.DOUBLE) : this)
                .flags(false, isCorrected)
                .types(DataType.DOUBLE)
                .intoNew()[0]
                .getDouble(0);
    }

    private boolean mayHaveOverflowed(double result) {
        return Double.isInfinite(result) && dataType() != DataType.DOUBLE && !isEmpty();
    }

    private Number orInDouble(Number result, int op) {
        return mayHaveOverflowed(result.doubleValue()) ? (Number) inDouble(op) : result;
    }

    @Override
    public final Number sumNumber() {
        if (isScalar()) {
            return super.sumNumber();
        }
        return hasIntegers() ? exactly(SUM) : orInDouble(super.sumNumber(), SUM);
    }

    @Override
    public final Number prodNumber() {
        if (isScalar()) {
            return super.prodNumber();
        }
        return hasIntegers() ? exactly(PRODUCT) : orInDouble(super.prodNumber(), PRODUCT);
    }

    @Override
    public final Number maxNumber() {
        return hasIntegers() && !isScalar() ? exactly(MAX) : super.maxNumber();
    }

    @Override
    public final Number minNumber() {
        return hasIntegers() && !isScalar() ? exactly(MIN) : super.minNumber();
    }

    @Override
    public final Number amaxNumber() {
        return hasIntegers() ? exactly(LARGEST_MAGNITUDE) : super.amaxNumber();
    }

    @Override
    public final Number aminNumber() {
        return hasIntegers() ? exactly(SMALLEST_MAGNITUDE) : super.aminNumber();
    }

    @Override
    public final Number normmaxNumber() {
        return hasIntegers() ? exactly(LARGEST_MAGNITUDE) : super.normmaxNumber();
    }

    @Override
    public final Number meanNumber() {
        return hasIntegers() && !isScalar() ? (Number) inDouble(MEAN) : super.meanNumber();
    }

    @Override
    public final Number ameanNumber() {
        return hasIntegers() ? (Number) inDouble(MEAN_MAGNITUDE) : super.ameanNumber();
    }

    @Override
    public final Number norm1Number() {
        return hasIntegers() ? (Number) inDouble(NORM1) : orInDouble(super.norm1Number(), NORM1);
    }

    @Override
    public final Number norm2Number() {
        return hasIntegers() ? (Number) inDouble(NORM2) : orInDouble(super.norm2Number(), NORM2);
    }

    @Override
    public final Number varNumber() {
        return hasIntegers() ? (Number) inDouble(VARIANCE) : orInDouble(super.varNumber(), VARIANCE);
    }

    @Override
    public final Number stdNumber() {
        return hasIntegers() ? (Number) inDouble(DEVIATION) : orInDouble(super.stdNumber(), DEVIATION);
    }

    @Override
    public final Number stdNumber(boolean isCorrected) {
        return hasIntegers() ? (Number) inDouble(DEVIATION, isCorrected) : super.stdNumber(isCorrected);
    }

    @Override
    public final double distance1(INDArray other) {
        if (!hasIntegers()) {
            double distance = super.distance1(other);
            if (!mayHaveOverflowed(distance)) {
                return distance;
            }
        }
        return castTo(DataType.DOUBLE).distance1(other.castTo(DataType.DOUBLE));
    }

    @Override
    public final double distance2(INDArray other) {
        if (!hasIntegers()) {
            double distance = super.distance2(other);
            if (!mayHaveOverflowed(distance)) {
                return distance;
            }
        }
        return castTo(DataType.DOUBLE).distance2(other.castTo(DataType.DOUBLE));
    }
}
