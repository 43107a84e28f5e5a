package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Says when the garbage on one GPU earns a collection, for {@link CollectionBudget}.
 *
 * <p>A GPU drops arrays a hundred times as fast as a CPU, and has room to match. So garbage stays until a collection is
 * cheap beside the time since the last, or until it has taken half of what the card had free. Its memory then serves the
 * next round, and the driver is not called again.
 *
 * <p>Threads may race for the marks, since they need not be exact.
 */
final class GpuBudget {
    /** Below this, growth earns no collection however full the card is. */
    private static final long LEAST_GROWTH = 1L << 20;

    private static final long MODEST_GROWTH = 256L << 20;

    /** Time that must pass for each unit spent on a collection that was not urgent. */
    private static final int RUNNING_TIME_PER_COLLECTION_TIME = 25;

    private static final long UNKNOWN = -1;

    /** By device. Without a GPU there are none. */
    private static final List<GpuBudget> ALL =
            IntStream.range(0, Native.gpuCount()).mapToObj(GpuBudget::new).collect(Collectors.toUnmodifiableList());

    private static volatile long affordableAtNanos = System.nanoTime();

    private final int device;
    private volatile long lowestBytes;
    private volatile long lowestSinceWholeCollection;

    /** What arrays could hold, which other programs change. Asking is slow, so it is done once for each collection. */
    private volatile long capacity = UNKNOWN;

    private GpuBudget(int device) {
        this.device = device;
    }

    static GpuBudget current() {
        return ALL.get(Devices.current());
    }

    /** Returns how far the arrays have grown above their lowest point since the last collection. */
    long growth() {
        long bytes = Native.gpuBytesInUse(device);
        if (bytes < lowestBytes) {
            lowestBytes = bytes;
            lowestSinceWholeCollection = Math.min(lowestSinceWholeCollection, bytes);
        }
        return bytes - lowestBytes;
    }

    boolean isDue(long growth) {
        if (growth < LEAST_GROWTH) {
            return false;
        }
        if (capacity == UNKNOWN) {
            capacity = Native.gpuMemory(device, true) + Native.gpuBytesInUse(device);
        }
        return growth >= (capacity - lowestBytes) / 2
                || (growth >= MODEST_GROWTH && System.nanoTime() - affordableAtNanos >= 0);
    }

    static long greatestGrowth() {
        return ALL.stream().mapToLong(GpuBudget::growth).max().orElse(0);
    }

    /** Returns whether what young collections have left takes a quarter of what a card had free. */
    static boolean mayHaveMuchOldGarbage() {
        return ALL.stream()
                .anyMatch(gpu -> gpu.capacity != UNKNOWN
                        && gpu.lowestBytes - gpu.lowestSinceWholeCollection
                                >= (gpu.capacity - gpu.lowestSinceWholeCollection) / 4);
    }

    static void afterCollection(long nanos, boolean wasWhole) {
        affordableAtNanos = System.nanoTime() + RUNNING_TIME_PER_COLLECTION_TIME * nanos;
        for (GpuBudget gpu : ALL) {
            long bytes = Native.gpuBytesInUse(gpu.device);
            gpu.lowestBytes = bytes;
            gpu.lowestSinceWholeCollection = wasWhole ? bytes : Math.min(gpu.lowestSinceWholeCollection, bytes);
            gpu.capacity = UNKNOWN;
        }
    }
}
