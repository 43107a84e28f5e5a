package io.nd4rs;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** What has crossed between the host and the GPUs, and which ops have had to run on the CPU. Counts cover all threads. */
public final class GpuStatistics {
    private static final int UPLOADS = 0;
    private static final int UPLOADED_BYTES = 1;
    private static final int DOWNLOADS = 2;
    private static final int DOWNLOADED_BYTES = 3;
    private static final int LAUNCHES = 4;

    private final long[] traffic;
    private final Map<String, Long> fallbacks;

    private GpuStatistics(long[] traffic, Map<String, Long> fallbacks) {
        this.traffic = traffic;
        this.fallbacks = Collections.unmodifiableMap(fallbacks);
    }

    static GpuStatistics now() {
        long[] traffic = LongStream.rangeClosed(0, LAUNCHES)
                .map(i -> Native.gpuTraffic((int) i))
                .toArray();
        return new GpuStatistics(traffic, OpTable.countsByName(Native::fallbacksOf));
    }

    /** Returns what has happened between {@code earlier} and these. */
    public GpuStatistics since(GpuStatistics earlier) {
        long[] added = traffic.clone();
        for (int i = 0; i < added.length; i++) {
            added[i] -= earlier.traffic[i];
        }
        Map<String, Long> newFallbacks = new TreeMap<>(fallbacks);
        newFallbacks.replaceAll((op, count) -> count - earlier.fallbacks.getOrDefault(op, 0L));
        newFallbacks.values().removeIf(count -> count == 0);
        return new GpuStatistics(added, newFallbacks);
    }

    /** Returns the number of copies from the host to a GPU. */
    public long uploads() {
        return traffic[UPLOADS];
    }

    /** Returns the bytes in those copies. */
    public long uploadedBytes() {
        return traffic[UPLOADED_BYTES];
    }

    /** Returns the number of copies from a GPU to the host. */
    public long downloads() {
        return traffic[DOWNLOADS];
    }

    /** Returns the bytes in those copies. */
    public long downloadedBytes() {
        return traffic[DOWNLOADED_BYTES];
    }

    /** Returns the number of our own kernels that were queued, which leaves out cuBLAS's and cuSOLVER's. */
    public long launches() {
        return traffic[LAUNCHES];
    }

    /** Returns, by the op's name, the number of calls that ran on the CPU in whole or in part. */
    public Map<String, Long> cpuFallbacks() {
        return fallbacks;
    }

    @Override
    public String toString() {
        return uploads() + " uploads of " + uploadedBytes() + " bytes, " + downloads() + " downloads of "
                + downloadedBytes() + " bytes, " + launches() + " launches, on the CPU: " + fallbacks;
    }
}
