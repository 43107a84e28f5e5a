package io.nd4rs.internal.memory;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.function.LongConsumer;

/**
 * Releases native objects once their Java owners are collected.
 *
 * <p>Unlike a {@link java.lang.ref.Cleaner}, it lets allocating threads help, so they cannot outrun it.
 */
public final class Reclaimer {
    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();

    /** The head of a ring that keeps the references themselves reachable, and its lock. */
    private static final Watch RING = new Watch(null, 0, null);

    private static volatile long watched;

    static {
        Thread thread = new Thread(null, Reclaimer::releaseForever, "nd4rs-reclaimer", 0, false);
        thread.setDaemon(true);
        thread.start();
    }

    private Reclaimer() {}

    /** Calls {@code release} with {@code handle}, once, some time after {@code owner} becomes unreachable. */
    public static void watch(Object owner, long handle, LongConsumer release) {
        Watch watch = new Watch(owner, handle, release);
        synchronized (RING) {
            watch.previous = RING;
            watch.next = RING.next;
            RING.next.previous = watch;
            RING.next = watch;
            watched++;
        }
    }

    /** Returns the number of owners that have not been released. */
    static long watched() {
        return watched;
    }

    static void releaseCollected() {
        for (Reference<?> next = COLLECTED.poll(); next != null; next = COLLECTED.poll()) {
            release((Watch) next);
        }
    }

    /** The JVM queues references a moment after a collection, so this goes on until the queue has been quiet. */
    static void releaseAfterCollection() {
        try {
            for (Reference<?> next = COLLECTED.remove(1); next != null; next = COLLECTED.remove(1)) {
                release((Watch) next);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void releaseForever() {
        while (true) {
            try {
                release((Watch) COLLECTED.remove());
            } catch (InterruptedException e) {
                // Allocating threads carry on without this one.
                return;
            }
        }
    }

    private static void release(Watch watch) {
        synchronized (RING) {
            watch.previous.next = watch.next;
            watch.next.previous = watch.previous;
            watch.next = watch;
            watch.previous = watch;
            watched--;
        }
        watch.release.accept(watch.handle);
    }

    private static final class Watch extends PhantomReference<Object> {
        final long handle;
        final LongConsumer release;
        Watch previous = this;
        Watch next = this;

        Watch(Object owner, long handle, LongConsumer release) {
            super(owner, COLLECTED);
            this.handle = handle;
            this.release = release;
        }
    }
}
