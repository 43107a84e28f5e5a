package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.function.LongConsumer;

/**
 * Releases native objects once their Java owners are collected.
 *
 * <p>Unlike a {@link java.lang.ref.Cleaner}, it lets allocating threads help, so they cannot outrun it, and its thread
 * does not keep our class loader alive.
 */
public final class Reclaimer {
    /** Far more than one allocation adds, and too few to hold its thread up. */
    private static final int RELEASES_PER_ALLOCATION = 64;

    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();

    /** The head of a ring that keeps the references themselves reachable, and its lock. */
    private static final Watch RING = new Watch(null, 0, null);

    private static volatile long everWatched;
    private static volatile long everReleased;

    static {
        Native.startReclaiming(COLLECTED);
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
            everWatched++;
        }
    }

    static long everWatched() {
        return everWatched;
    }

    static long everReleased() {
        return everReleased;
    }

    /** Releases a few of the objects that wait. */
    static void help() {
        for (int i = 0; i < RELEASES_PER_ALLOCATION; i++) {
            Reference<?> next = COLLECTED.poll();
            if (next == null) {
                return;
            }
            ((Watch) next).run();
        }
    }

    /** The JVM queues references a moment after a collection, so this goes on until the queue has been quiet. */
    static void releaseAfterCollection() {
        boolean wasInterrupted = false;
        while (true) {
            try {
                Reference<?> next = COLLECTED.remove(1);
                if (next == null) {
                    break;
                }
                ((Watch) next).run();
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class Watch extends PhantomReference<Object> implements Runnable {
        final long handle;
        final LongConsumer release;
        Watch previous = this;
        Watch next = this;

        Watch(Object owner, long handle, LongConsumer release) {
            super(owner, COLLECTED);
            this.handle = handle;
            this.release = release;
        }

        @Override
        public void run() {
            synchronized (RING) {
                previous.next = next;
                next.previous = previous;
                next = this;
                previous = this;
                everReleased++;
            }
            release.accept(handle);
        }
    }
}
