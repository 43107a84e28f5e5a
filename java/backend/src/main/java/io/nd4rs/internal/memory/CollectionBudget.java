package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Asks the JVM for collections, which native bytes would never cause by themselves.
 *
 * <p>It watches how far native memory has grown above its lowest point since the last request. Modest growth earns a
 * collection only if that keeps collections to a small share of the time. Large growth earns one regardless, and "large"
 * is far more where collections are dear. Each GPU has a {@link GpuBudget} besides.
 *
 * <p>No thread waits here. A small heap is collected whole by the thread that notices, since the pause stops that thread
 * anyway. All else is done on a thread of its own.
 */
public final class CollectionBudget {
    /** Below this, growth earns no collection however near the limit is. */
    private static final long LEAST_GROWTH = 4L << 20;

    private static final long IDLE_GROWTH = 16L << 20;
    private static final long MODEST_GROWTH = 64L << 20;
    private static final long LARGE_GROWTH = 128L << 20;

    /** Where collections are dear, garbage may reach this, or a quarter of the limit if that is less. */
    private static final long MOST_GARBAGE = 1L << 30;

    /** From this many surviving bytes, filling the young generation costs less than collecting the whole heap. */
    private static final long LARGE_HEAP = 64L << 20;

    /** From this many, collections are dear. */
    private static final long DEAR_HEAP = 128L << 20;

    /** A heap of up to this size is filled as quickly as it is collected. */
    private static final long QUICKLY_FILLED_HEAP = 256L << 20;

    /** Time that must pass for each unit spent on a collection that was not urgent. */
    private static final int RUNNING_TIME_PER_PAUSE = 50;

    /** As much, for each unit of a collection in the background, most of which holds nobody up. */
    private static final int RUNNING_TIME_PER_BACKGROUND_TIME = 20;

    /** How long modest growth is left to a JVM that has just collected by itself. */
    private static final long PATIENCE_NANOS = 500_000_000;

    /** A program that has not allocated for this long is idle. */
    private static final long IDLE_MILLIS = 1000;

    /** What each watched object costs besides its contents, in Rust's bookkeeping and the allocator's. */
    private static final int BOOKKEEPING_BYTES = 192;

    private static final AtomicBoolean IS_COLLECTING = new AtomicBoolean();
    private static final AtomicBoolean IS_AWAITING_IDLE = new AtomicBoolean();

    private static volatile long lowestBytes;
    private static volatile long lowestSinceWholeCollection;
    private static volatile long highestBytes;

    /** About the most that native memory has grown while one of the last collections was under way. */
    private static volatile long overshootBytes;

    private static volatile long survivingHeapBytes;
    private static volatile long lastEarnedRestNanos;
    private static volatile long affordableAtNanos = System.nanoTime();

    static {
        LastResort.install();
    }

    private CollectionBudget() {}

    /** To be called for each allocation from Rust. */
    public static void beforeAllocation() {
        Reclaimer.help();
        if (Devices.ARE_GPUS) {
            watchGpu();
        }
        long growth = growth();
        if (growth < LEAST_GROWTH) {
            return;
        }
        collectOnceIdle(growth);
        if (!IS_COLLECTING.get() && isDue(growth) && !IS_COLLECTING.getAndSet(true)) {
            startCollection();
        }
    }

    private static void watchGpu() {
        GpuBudget gpu = GpuBudget.current();
        long growth = gpu.growth();
        collectOnceIdle(growth);
        if (!IS_COLLECTING.get() && gpu.isDue(growth) && !IS_COLLECTING.getAndSet(true)) {
            startCollection();
        }
    }

    private static void collectOnceIdle(long growth) {
        if (growth >= IDLE_GROWTH && !IS_AWAITING_IDLE.get() && !IS_AWAITING_IDLE.getAndSet(true)) {
            awaitIdle();
        }
    }

    /** Returns how long forced collections have held the program up: their pauses, and all waiting for them. */
    public static long nanosSpent() {
        return Collector.nanosLost();
    }

    private static long nativeBytes() {
        return Native.memoryPressure() + BOOKKEEPING_BYTES * (Reclaimer.everWatched() - Reclaimer.everReleased());
    }

    /** Also keeps the marks. Threads may race for them, since they need not be exact. */
    private static long growth() {
        long bytes = nativeBytes();
        if (bytes < lowestBytes) {
            lowestBytes = bytes;
            lowestSinceWholeCollection = Math.min(lowestSinceWholeCollection, bytes);
        } else if (bytes > highestBytes) {
            highestBytes = bytes;
        }
        return bytes - lowestBytes;
    }

    private static boolean isDue(long growth) {
        long lowest = lowestBytes;
        if (growth >= Math.min(largeGrowth(lowest), (MemoryLimit.bytes() - lowest) / 2)) {
            return true;
        }
        if (growth < Math.max(MODEST_GROWTH, lowest / 2)) {
            return false;
        }
        long now = System.nanoTime();
        // A whole collection shrinks the heap, which a program that fills it with small arrays must then fault in
        // again.
        if (now - affordableAtNanos >= 0 && Collector.hasRun()) {
            affordableAtNanos = now + PATIENCE_NANOS;
        }
        return now - affordableAtNanos >= 0;
    }

    private static long largeGrowth(long lowest) {
        if (survivingHeapBytes < DEAR_HEAP) {
            return Math.max(LARGE_GROWTH, Math.max(lowest, 2 * survivingHeapBytes));
        }
        // It starts early by what will be dropped meanwhile, and as much again: that varies with the young generation's
        // size, and a concurrent collector has left it behind too.
        long lead = 2 * overshootBytes;
        return Math.max(mostGarbage() - lead, mostGarbage() / 8);
    }

    private static long mostGarbage() {
        return Math.min(MOST_GARBAGE, MemoryLimit.bytes() / 4);
    }

    /** The caller has set {@link #IS_COLLECTING}. */
    private static void startCollection() {
        boolean isHandedOver = false;
        try {
            if (pauseIsAllThatItCosts()) {
                long nanos = collect();
                Collector.noteLost(nanos);
                restFor(RUNNING_TIME_PER_PAUSE * nanos);
            } else {
                Background.THREAD.execute(CollectionBudget::collectInBackground);
                isHandedOver = true;
            }
        } finally {
            if (!isHandedOver) {
                IS_COLLECTING.set(false);
            }
        }
    }

    private static boolean pauseIsAllThatItCosts() {
        boolean fillsForLong =
                Collector.ignoresRequests() && Runtime.getRuntime().totalMemory() > QUICKLY_FILLED_HEAP;
        return !JavaHeap.IS_CONCURRENT && !heapIsLarge() && !fillsForLong;
    }

    /** Looks afresh, since the heap may have grown. */
    static boolean heapIsLarge() {
        survivingHeapBytes = JavaHeap.survivingBytes();
        return survivingHeapBytes >= LARGE_HEAP;
    }

    private static void collectInBackground() {
        try {
            long pausedBefore = JavaHeap.pauseMillis();
            long nanos = collect();
            long pausedNanos = TimeUnit.MILLISECONDS.toNanos(JavaHeap.pauseMillis() - pausedBefore);
            Collector.noteLost(pausedNanos);
            long earned = Math.max(RUNNING_TIME_PER_PAUSE * pausedNanos, RUNNING_TIME_PER_BACKGROUND_TIME * nanos);
            // One dear collection says little: the first after the heap has grown has to move all that is new.
            restFor(Math.min(earned, lastEarnedRestNanos));
            lastEarnedRestNanos = earned;
        } finally {
            IS_COLLECTING.set(false);
        }
    }

    private static void restFor(long nanos) {
        affordableAtNanos = System.nanoTime() + nanos;
        // Ours does not count as the JVM's own.
        Collector.hasRun();
    }

    /** Returns how long it took. */
    private static long collect() {
        long start = System.nanoTime();
        long bytesAtStart = nativeBytes();
        highestBytes = bytesAtStart;
        boolean isWhole = true;
        if (JavaHeap.IS_CONCURRENT) {
            Collector.forceWhole();
        } else if ((heapIsLarge() && !mayHaveMuchOldGarbage()) || !Collector.requestWhole()) {
            Collector.collectYoung();
            isWhole = false;
        }
        Reclaimer.releaseAfterCollection();

        overshootBytes = Math.max(highestBytes - bytesAtStart, overshootBytes - overshootBytes / 8);
        survivingHeapBytes = JavaHeap.survivingBytes();
        lowestBytes = nativeBytes();
        lowestSinceWholeCollection = isWhole ? lowestBytes : Math.min(lowestSinceWholeCollection, lowestBytes);
        long nanos = System.nanoTime() - start;
        if (Devices.ARE_GPUS) {
            GpuBudget.afterCollection(nanos, isWhole);
        }
        return nanos;
    }

    /** What young collections leave may be alive or may have died of old age. Only a whole one tells, so it must have doubled. */
    private static boolean mayHaveMuchOldGarbage() {
        long known = lowestSinceWholeCollection;
        long allowed = survivingHeapBytes < DEAR_HEAP ? LARGE_GROWTH : mostGarbage();
        return lowestBytes - known >= Math.max(allowed, known)
                || (Devices.ARE_GPUS && GpuBudget.mayHaveMuchOldGarbage());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Only a full heap fails it, and the program meets that itself.
    private static void awaitIdle() {
        long allocations = Reclaimer.everWatched();
        Background.THREAD.schedule(() -> collectIfIdleSince(allocations), IDLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** An idle program would otherwise keep its last garbage for good. */
    private static void collectIfIdleSince(long allocations) {
        if (Reclaimer.everWatched() != allocations) {
            awaitIdle();
            return;
        }
        IS_AWAITING_IDLE.set(false);
        long leftBehind = JavaHeap.IS_CONCURRENT ? overshootBytes : 0;
        long onGpu = Devices.ARE_GPUS ? GpuBudget.greatestGrowth() : 0;
        boolean isWorthIt = growth() + leftBehind + onGpu >= (heapIsLarge() ? MODEST_GROWTH : IDLE_GROWTH);
        if (isWorthIt && !IS_COLLECTING.getAndSet(true)) {
            collectInBackground();
        }
    }

    /** Its thread ends when it has nothing to do, or it would keep our class loader alive. */
    private static final class Background {
        static final ScheduledThreadPoolExecutor THREAD = new ScheduledThreadPoolExecutor(1, work -> {
            Thread thread = new Thread(null, work, "nd4rs-collector", 0, false);
            thread.setDaemon(true);
            return thread;
        });

        static {
            THREAD.setKeepAliveTime(IDLE_MILLIS / 4, TimeUnit.MILLISECONDS);
            THREAD.allowCoreThreadTimeOut(true);
        }
    }
}
