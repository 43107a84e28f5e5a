package io.nd4rs.internal.buffer;

/** Converts single 16-bit floats, rounding to nearest even as the kernels do. JavaCPP's converters round otherwise. */
final class Halves {
    private static final float SMALLEST_SUBNORMAL = 0x1p-24f;
    private static final float SMALLEST_NORMAL = 0x1p-14f;

    /** Halfway between the largest half and the next power of two. */
    private static final float OVERFLOW = 65520f;

    private static final int INFINITY = 0x7C00;
    private static final int NAN = 0x7E00;
    private static final int DROPPED_BITS = 13;

    /** The difference between the exponent biases of a float and a half, in a float's exponent field. */
    private static final int REBIAS = (127 - 15) << 23;

    private Halves() {}

    static float fromHalf(short bits) {
        int magnitude = bits & 0x7FFF;
        float value;
        if (magnitude >= INFINITY) {
            value = magnitude == INFINITY ? Float.POSITIVE_INFINITY : Float.NaN;
        } else if (magnitude < 0x400) {
            value = magnitude * SMALLEST_SUBNORMAL;
        } else {
            value = Float.intBitsToFloat((magnitude << DROPPED_BITS) + REBIAS);
        }
        return bits < 0 ? -value : value;
    }

    static short toHalf(float value) {
        float size = Math.abs(value);
        int magnitude;
        if (size < SMALLEST_NORMAL) {
            magnitude = (int) Math.rint(size / SMALLEST_SUBNORMAL);
        } else if (size < OVERFLOW) {
            magnitude = shiftRounding(Float.floatToRawIntBits(size) - REBIAS, DROPPED_BITS);
        } else {
            magnitude = Float.isNaN(size) ? NAN : INFINITY;
        }
        return (short) (((Float.floatToRawIntBits(value) >>> 16) & 0x8000) | magnitude);
    }

    static float fromBfloat16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    static short toBfloat16(float value) {
        // floatToIntBits gives every NaN one pattern, which rounding cannot carry into infinity.
        return (short) shiftRounding(Float.floatToIntBits(value), 16);
    }

    private static int shiftRounding(int bits, int places) {
        return (bits + (1 << (places - 1)) - 1 + ((bits >>> places) & 1)) >>> places;
    }
}
