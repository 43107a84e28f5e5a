package io.nd4rs.internal.memory;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLong;

/** Watches the JVM's collector, and makes it run. */
final class Collector {
    /** Free memory wavers by less than this between collections. */
    private static final int LEAST_SIGN_OF_COLLECTION = 16 << 20;

    private static final AtomicLong NANOS_LOST = new AtomicLong();

    private static volatile Reference<Object> lastWitness = witness();
    private static volatile boolean ignoresRequests;

    private Collector() {}

    /** Returns a reference that any collection clears. */
    private static Reference<Object> witness() {
        return new WeakReference<>(new Object());
    }

    /** Returns whether there has been a collection since the last call. */
    static boolean hasRun() {
        boolean hasRun = lastWitness.get() == null;
        if (hasRun) {
            lastWitness = witness();
        }
        return hasRun;
    }

    /** Returns whether {@code System.gc()} has been seen to do nothing, as under {@code -XX:+DisableExplicitGC}. */
    static boolean ignoresRequests() {
        return ignoresRequests;
    }

    /** Costs as much as the heap has live objects. Returns whether the JVM agreed. */
    static boolean requestWhole() {
        Reference<Object> witness = witness();
        System.gc();
        ignoresRequests = witness.get() != null;
        return !ignoresRequests;
    }

    /** Collects the whole heap even if the JVM is set to ignore requests, or failing that the young generation. */
    static void forceWhole() {
        Reference<Object> witness = witness();
        if (!requestWhole()) {
            JavaHeap.commandCollection();
        }
        if (witness.get() != null) {
            collectYoung();
        }
    }

    /** Fills the young generation until it is collected. */
    static void collectYoung() {
        // The witness is not cleared if it overflows into the old generation, so a rise in free memory counts too. A
        // collector that has not run by the time that the whole heap is used never will.
        Runtime runtime = Runtime.getRuntime();
        Reference<Object> witness = witness();
        long leastFree = runtime.freeMemory();
        for (long left = runtime.totalMemory(); left > 0 && witness.get() != null; left -= Ballast.LOAD_BYTES) {
            Ballast.dropLoad();
            long free = runtime.freeMemory();
            if (free > leastFree + LEAST_SIGN_OF_COLLECTION) {
                return;
            }
            leastFree = Math.min(leastFree, free);
        }
    }

    static void noteLost(long nanos) {
        NANOS_LOST.addAndGet(nanos);
    }

    static long nanosLost() {
        return NANOS_LOST.get();
    }
}
