package io.nd4rs.internal.array;

import java.math.BigInteger;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Reads arrays of one element where a double, which is all that the base class uses, is not enough. */
final class Scalars {
    /** A double holds every integer below this size. */
    private static final double EXACT_IN_A_DOUBLE = 0x1p53;

    private Scalars() {}

    /** Returns whether an integer may have lost digits on its way into this double. */
    static boolean mayLackDigits(double rounded) {
        return Math.abs(rounded) >= EXACT_IN_A_DOUBLE;
    }

    /** Returns a Double, as ND4J's callers expect, unless that would lose digits of an integer. */
    static Number toNumber(INDArray scalar) {
        double rounded = scalar.getDouble(0);
        if (!mayLackDigits(rounded) || !scalar.isZ()) {
            return rounded;
        }
        BigInteger exact = toBigInteger(scalar);
        return exact.bitLength() < Long.SIZE ? (Number) exact.longValue() : exact;
    }

    static BigInteger toBigInteger(INDArray scalar) {
        long bits = scalar.getLong(0);
        return scalar.dataType() == DataType.UINT64
                ? new BigInteger(Long.toUnsignedString(bits))
                : BigInteger.valueOf(bits);
    }

    /** The base class compares scalars by their difference, which for equal infinities is NaN. */
    static boolean areSameInfinity(INDArray array, Object other) {
        if (!array.isScalar()
                || !array.isR()
                || !(other instanceof INDArray)
                || !Double.isInfinite(array.getDouble(0))) {
            return false;
        }
        INDArray that = (INDArray) other;
        return array.equalShapes(that)
                && that.dataType() == array.dataType()
                && that.getDouble(0) == array.getDouble(0);
    }
}
