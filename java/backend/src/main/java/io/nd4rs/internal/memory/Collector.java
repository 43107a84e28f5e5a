package io.nd4rs.internal.memory;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/** Watches the JVM's collector, and has two ways to make it run. Each returns whether it did. */
final class Collector {
    /** Small enough for every collector to put among its young objects. */
    private static final int BALLAST_BYTES = 64 << 10;

    /** Keeps the compiler from leaving the ballast out. */
    @SuppressWarnings("UnusedVariable")
    private static volatile byte[] ballast;

    private static volatile Reference<Object> lastWitness = new WeakReference<>(new Object());

    private Collector() {}

    /** Returns whether there has been a collection since the last call. */
    static boolean hasRun() {
        boolean hasRun = lastWitness.get() == null;
        if (hasRun) {
            lastWitness = new WeakReference<>(new Object());
        }
        return hasRun;
    }

    /** Costs as much as the heap has live objects, and does nothing under {@code -XX:+DisableExplicitGC}. */
    static boolean collectAll() {
        Reference<Object> witness = new WeakReference<>(new Object());
        System.gc();
        return witness.get() == null;
    }

    /** No call asks for a young collection, so this fills the young generation with garbage, for up to the time given. */
    static boolean collectYoung(long nanos) {
        Reference<Object> witness = new WeakReference<>(new Object());
        long start = System.nanoTime();
        while (witness.get() != null && System.nanoTime() - start < nanos) {
            ballast = new byte[BALLAST_BYTES];
        }
        return witness.get() == null;
    }
}
