package io.nd4rs.internal.buffer;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;

/** The front of Rust's constant spaces, which hold copies. A buffer's own memory stays the one that ops read. */
public final class ConstantSpace {
    /** The number of rewinds so far, which tells a place that is still a buffer's from one that it once had. */
    private static volatile long generation;

    private ConstantSpace() {}

    static long generation() {
        return generation;
    }

    /** Returns the buffer's address in the current device's space, after copying it there if need be, or 0 if there is no room. */
    public static synchronized long place(RegionBuffer buffer) {
        return new Placement(buffer).copyToConstantSpace();
    }

    /** Gives up every place, on every device. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes.
    public static synchronized void rewind() {
        for (int device = 0; device < Devices.count(); device++) {
            Native.constantRewind(device);
        }
        generation++;
    }
}
