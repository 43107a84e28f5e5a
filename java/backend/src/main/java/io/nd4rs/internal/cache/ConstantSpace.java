package io.nd4rs.internal.cache;

import io.nd4rs.internal.buffer.Placement;
import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;

/** The front of Rust's constant spaces, which hold copies. A buffer's own memory stays the one that ops read. */
public final class ConstantSpace {
    /** The number of rewinds so far, which tells a place that is still a buffer's from one that it once had. */
    private static volatile long round;

    private ConstantSpace() {}

    public static long round() {
        return round;
    }

    /** Returns the buffer's address in the current device's space, after copying it there if need be, or 0 if there is no room. */
    static long place(RegionBuffer buffer) {
        Placement placement = new Placement(buffer);
        synchronized (Caches.LOCK) {
            return placement.copyToConstantSpace(round);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes.
    static void rewind() {
        synchronized (Caches.LOCK) {
            for (int device = 0; device < Devices.count(); device++) {
                Native.constantRewind(device);
            }
            round++;
        }
    }
}
