package io.nd4rs.internal.memory;

import org.nd4j.linalg.api.memory.MemcpyDirection;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;

/** Reports bulk copies to ND4J's {@link PerformanceTracker}, in the profiling mode BANDWIDTH. */
public final class Bandwidth {
    /** The tracker's own helpers ask the executioner, which does not exist yet when ND4J makes its first buffers. */
    private static volatile boolean tracked;

    private Bandwidth() {}

    public static void track(boolean on) {
        tracked = on;
    }

    /** Returns what {@link #copied} needs. */
    public static long start() {
        return tracked ? System.nanoTime() : 0;
    }

    public static void copied(long start, long bytes) {
        if (start != 0) {
            long nanos = Math.max(System.nanoTime() - start, 1);
            PerformanceTracker.getInstance().addMemoryTransaction(0, nanos, bytes, MemcpyDirection.HOST_TO_HOST);
        }
    }
}
