package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;

/** Garbage for the young generation, since no call asks for a young collection. */
final class Ballast {
    static final int LOAD_BYTES = 4 << 20;

    /**
     * HotSpot leaves an array untouched, but for its header, only within a thread's allocation buffer, and starts a new buffer
     * only for an array of at most a 64th of one. G1's buffers are half a region, which is a 2048th of the heap.
     */
    private static final int ARRAY_BYTES = (int) Math.max(
            8 << 10, Math.min(32 << 10, Long.highestOneBit(Runtime.getRuntime().maxMemory() - 1) >> 17));

    /** Arrays that fill whole pages have their headers on the same pages each time. */
    private static final int LENGTH = ARRAY_BYTES - 16;

    private static final int ARRAYS_PER_LOAD = LOAD_BYTES / ARRAY_BYTES;

    /** Enough for HotSpot to compile a method fully. */
    private static final int WARMING_CALLS = 30_000;

    private static final boolean CAN_STAY_UNTOUCHED = Native.dropUntouchedArrays(byte.class, 0, WARMING_CALLS);

    /** Keeps the compiler from leaving the allocation out. */
    @SuppressWarnings("UnusedVariable")
    private static volatile byte[] last;

    private Ballast() {}

    static void dropLoad() {
        if (CAN_STAY_UNTOUCHED) {
            Native.dropUntouchedArrays(byte.class, LENGTH, ARRAYS_PER_LOAD);
            return;
        }
        for (int i = 0; i < ARRAYS_PER_LOAD; i++) {
            last = new byte[LENGTH];
        }
        last = null;
    }
}
