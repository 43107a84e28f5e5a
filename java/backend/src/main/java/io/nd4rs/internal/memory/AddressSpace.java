package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reaches native memory with neither a JNI call nor Unsafe, through one direct buffer for each GiB of addresses.
 * A window checks nothing that matters: its user checks bounds and keeps the memory's owner reachable.
 */
public final class AddressSpace {
    private static final int WINDOW_BITS = 30;

    /** JNI refuses a buffer at address 0, so windows start this far in. No memory is ever mapped below it. */
    private static final long SHIFT = 4096;

    /** Each window runs on into the next, so that anything up to this size fits the window in which it starts. */
    public static final int OVERLAP = 1 << 29;

    private static final ConcurrentHashMap<Long, ByteBuffer> WINDOWS = new ConcurrentHashMap<>();

    private AddressSpace() {}

    static long windowNumber(long address) {
        return (address - SHIFT) >>> WINDOW_BITS;
    }

    /** Returns the place of an address in its window. */
    public static int index(long address) {
        return (int) (address - SHIFT) & ((1 << WINDOW_BITS) - 1);
    }

    static ByteBuffer window(long address) {
        return WINDOWS.computeIfAbsent(windowNumber(address), AddressSpace::open);
    }

    private static ByteBuffer open(long number) {
        return Native.directBuffer((number << WINDOW_BITS) + SHIFT, (1 << WINDOW_BITS) + OVERLAP)
                .order(ByteOrder.nativeOrder());
    }
}
