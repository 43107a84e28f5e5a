package io.nd4rs.internal.buffer;

import io.nd4rs.internal.unbuilt.Unbuilt;
import java.nio.ByteBuffer;
import org.nd4j.linalg.api.buffer.DataType;

/** Reads and writes one element of any type, converting as Rust's casts do. The caller has checked the index. */
final class Elements {
    private static final double TWO_TO_THE_63 = 0x1p63;

    private Elements() {}

    /** Returns the bytes in an element, or refuses a type that a buffer cannot hold. */
    static int width(DataType type) {
        int width = type == DataType.UTF8 ? 1 : type.width();
        if (width < 0) {
            throw Unbuilt.feature("buffers of type " + type);
        }
        return width;
    }

    static double getDouble(DataType type, ByteBuffer window, int at) {
        // The usual types come first, because a switch on an enum costs a table look-up.
        if (type == DataType.FLOAT) {
            return window.getFloat(at);
        } else if (type == DataType.DOUBLE) {
            return window.getDouble(at);
        } else if (type == DataType.FLOAT16) {
            return Halves.fromHalf(window.getShort(at));
        } else if (type == DataType.BFLOAT16) {
            return Halves.fromBfloat16(window.getShort(at));
        }
        long value = getLong(type, window, at);
        return type == DataType.UINT64 && value < 0 ? 2.0 * (double) ((value >>> 1) | (value & 1)) : (double) value;
    }

    static long getLong(DataType type, ByteBuffer window, int at) {
        switch (type) {
            case LONG:
            case UINT64:
                return window.getLong(at);
            case INT:
                return window.getInt(at);
            case UINT32:
                return Integer.toUnsignedLong(window.getInt(at));
            case SHORT:
                return window.getShort(at);
            case UINT16:
                return Short.toUnsignedLong(window.getShort(at));
            case BYTE:
            case UTF8:
                return window.get(at);
            case UBYTE:
                return Byte.toUnsignedLong(window.get(at));
            case BOOL:
                return window.get(at) == 0 ? 0 : 1;
            default:
                return (long) getDouble(type, window, at);
        }
    }

    static void putDouble(DataType type, ByteBuffer window, int at, double value) {
        if (type == DataType.FLOAT) {
            window.putFloat(at, (float) value);
        } else if (type == DataType.DOUBLE) {
            window.putDouble(at, value);
        } else if (type == DataType.FLOAT16) {
            window.putShort(at, Halves.toHalf((float) value));
        } else if (type == DataType.BFLOAT16) {
            window.putShort(at, Halves.toBfloat16((float) value));
        } else {
            putLong(type, window, at, wholePart(type, value));
        }
    }

    private static long wholePart(DataType type, double value) {
        if (type == DataType.BOOL) {
            return value == 0 ? 0 : 1;
        } else if (type == DataType.UINT64 && value >= TWO_TO_THE_63) {
            return (long) (value - TWO_TO_THE_63) | Long.MIN_VALUE;
        }
        return type == DataType.INT32 ? (int) value : (long) value;
    }

    static void putLong(DataType type, ByteBuffer window, int at, long value) {
        switch (type) {
            case LONG:
            case UINT64:
                window.putLong(at, value);
                break;
            case INT:
            case UINT32:
                window.putInt(at, (int) value);
                break;
            case SHORT:
            case UINT16:
                window.putShort(at, (short) value);
                break;
            case BYTE:
            case UBYTE:
            case UTF8:
                window.put(at, (byte) value);
                break;
            case BOOL:
                window.put(at, (byte) (value == 0 ? 0 : 1));
                break;
            default:
                putDouble(type, window, at, (double) value);
        }
    }
}
