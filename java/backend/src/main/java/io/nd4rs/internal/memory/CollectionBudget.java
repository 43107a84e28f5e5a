package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Asks the JVM for collections, which native bytes would never cause by themselves.
 *
 * <p>It watches how far native memory has grown above its lowest point since the last request. Modest growth earns a
 * collection only if that keeps collections to a small share of the time. Large growth earns one regardless, and "large"
 * rises with the live data on both sides, because that is what a collection costs. Under a large heap it tries a young
 * collection first, which is where most dead arrays are.
 */
public final class CollectionBudget {
    private static final long MODEST_GROWTH = 64L << 20;
    private static final long LARGE_GROWTH = 128L << 20;
    private static final int LARGE_GROWTH_PER_HEAP_BYTE = 2;

    /** Time that must pass for each unit spent in a collection that was not urgent. */
    private static final int RUNNING_TIME_PER_PAUSE = 50;

    /** What each watched object costs besides its contents, in Rust's bookkeeping and the allocator's. */
    private static final int BOOKKEEPING_BYTES = 192;

    /** From this many live bytes, filling the young generation costs less than collecting the whole heap. */
    private static final long LARGE_HEAP = 64L << 20;

    /** How long to fill the young generation if the JVM ignores requests. */
    private static final long LONGEST_FILL_NANOS = 1_000_000_000;

    /** How long modest growth is left to a JVM that has just collected by itself. */
    private static final long PATIENCE_NANOS = 500_000_000;

    /** Below this, growth earns no collection however near the limit is. */
    private static final long LEAST_GROWTH = 4L << 20;

    private static final long LONGEST_WAIT_MILLIS = 256;

    private static final ReentrantLock COLLECTING = new ReentrantLock();

    private static volatile long lowestBytes;
    private static volatile long liveHeapBytes;
    private static volatile long wholeCollectionNanos;
    private static final AtomicLong NANOS_SPENT = new AtomicLong();
    private static volatile long affordableAtNanos = System.nanoTime();

    private CollectionBudget() {}

    /** Returns the handle that {@code allocator} makes. It collects first if that is due, and tries again on failure. */
    public static long allocate(LongSupplier allocator) {
        makeRoom();
        try {
            return allocator.getAsLong();
        } catch (OutOfMemoryError first) {
            return retry(allocator, OutOfMemoryError.class);
        }
    }

    /**
     * Collects, and repeats an attempt while it fails in this way. The JVM queues what it has collected in its own
     * time, so on a busy machine the memory comes back only after a while.
     */
    static long retry(LongSupplier attempt, Class<? extends OutOfMemoryError> failure) {
        collect();
        for (long millis = 1; ; millis *= 4) {
            Native.trimPool();
            try {
                return attempt.getAsLong();
            } catch (OutOfMemoryError e) {
                if (!failure.isInstance(e) || millis > LONGEST_WAIT_MILLIS) {
                    throw e;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
            Reclaimer.releaseCollected();
        }
    }

    /** Called before each allocation from Rust. */
    static void makeRoom() {
        Reclaimer.releaseCollected();
        if (isDue()) {
            COLLECTING.lock();
            try {
                if (isDue() && !youngCollectionSuffices()) {
                    collect();
                }
            } finally {
                COLLECTING.unlock();
            }
        }
    }

    private static boolean isDue() {
        long lowest = lowestBytes;
        long growth = nativeBytes() - lowest;
        if (growth < 0) {
            lowestBytes = lowest + growth;
        }
        // A kernel cannot collect and try again, so its temporaries need room under the limit.
        if (growth >= Math.max(LEAST_GROWTH, (MemoryLimit.bytes() - lowest) / 2)) {
            return true;
        }
        if (growth < Math.max(MODEST_GROWTH, lowest / 2)) {
            return false;
        }
        if (growth >= Math.max(LARGE_GROWTH, Math.max(lowest, LARGE_GROWTH_PER_HEAP_BYTE * liveHeapBytes))) {
            return true;
        }
        long now = System.nanoTime();
        // A whole collection shrinks the heap, which a program that fills it with small arrays must then fault in
        // again.
        if (now - affordableAtNanos >= 0 && Collector.hasRun()) {
            affordableAtNanos = now + PATIENCE_NANOS;
        }
        return now - affordableAtNanos >= 0;
    }

    /** The lowest point stays, so arrays that have died of old age still lead to a whole collection in the end. */
    private static boolean youngCollectionSuffices() {
        if (liveHeapBytes < LARGE_HEAP) {
            return false;
        }
        long start = System.nanoTime();
        long halfway = (lowestBytes + nativeBytes()) / 2;
        Collector.collectYoung(wholeCollectionNanos / 2);
        Reclaimer.releaseAfterCollection();
        charge(start);
        return nativeBytes() <= halfway;
    }

    static void collect() {
        long start = System.nanoTime();
        if (!Collector.collectAll()) {
            Collector.collectYoung(LONGEST_FILL_NANOS);
        }
        Runtime runtime = Runtime.getRuntime();
        liveHeapBytes = runtime.totalMemory() - runtime.freeMemory();
        Reclaimer.releaseAfterCollection();
        lowestBytes = nativeBytes();
        wholeCollectionNanos = charge(start);
    }

    /** Accounts for a collection that ends now, and returns how long it took. */
    private static long charge(long start) {
        long end = System.nanoTime();
        affordableAtNanos = end + RUNNING_TIME_PER_PAUSE * (end - start);
        // This one does not count as the JVM's own.
        Collector.hasRun();
        NANOS_SPENT.addAndGet(end - start);
        return end - start;
    }

    /** Returns the time that forced collections have taken, with that of freeing what they found. */
    public static long nanosSpent() {
        return NANOS_SPENT.get();
    }

    private static long nativeBytes() {
        return Native.bytesInUse() + BOOKKEEPING_BYTES * Reclaimer.watched();
    }
}
