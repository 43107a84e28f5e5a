package io.nd4rs;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.memory.DeviceTraffic;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** What has crossed between the host and the GPUs, and which ops have had to run on the CPU. Counts cover all threads. */
public final class GpuStatistics {
    private final Map<DeviceTraffic, Long> traffic;
    private final Map<String, Long> fallbacks;

    private GpuStatistics(Map<DeviceTraffic, Long> traffic, Map<String, Long> fallbacks) {
        this.traffic = traffic;
        this.fallbacks = Collections.unmodifiableMap(fallbacks);
    }

    static GpuStatistics now() {
        Map<DeviceTraffic, Long> traffic = new EnumMap<>(DeviceTraffic.class);
        for (DeviceTraffic kind : DeviceTraffic.values()) {
            traffic.put(kind, kind.total());
        }
        return new GpuStatistics(traffic, OpTable.cpuFallbacks());
    }

    /** Returns what has happened between {@code earlier} and these. */
    public GpuStatistics since(GpuStatistics earlier) {
        Map<DeviceTraffic, Long> added = new EnumMap<>(traffic);
        added.replaceAll((kind, count) -> count - earlier.traffic.get(kind));
        Map<String, Long> newFallbacks = new TreeMap<>(fallbacks);
        newFallbacks.replaceAll((op, count) -> count - earlier.fallbacks.getOrDefault(op, 0L));
        newFallbacks.values().removeIf(count -> count == 0);
        return new GpuStatistics(added, newFallbacks);
    }

    /** Returns the number of copies from the host to a GPU. */
    public long uploads() {
        return traffic.get(DeviceTraffic.UPLOADS);
    }

    /** Returns the bytes in those copies. */
    public long uploadedBytes() {
        return traffic.get(DeviceTraffic.UPLOADED_BYTES);
    }

    /** Returns the number of copies from a GPU to the host. */
    public long downloads() {
        return traffic.get(DeviceTraffic.DOWNLOADS);
    }

    /** Returns the bytes in those copies. */
    public long downloadedBytes() {
        return traffic.get(DeviceTraffic.DOWNLOADED_BYTES);
    }

    /** Returns the number of our own kernels that were queued, which leaves out cuBLAS's and cuSOLVER's. */
    public long launches() {
        return traffic.get(DeviceTraffic.LAUNCHES);
    }

    /**
     * Returns the number of times that a thread stopped until a GPU had caught up, as it must to read a result. Waits
     * inside cuBLAS and cuSOLVER are left out.
     */
    public long waits() {
        return traffic.get(DeviceTraffic.WAITS);
    }

    /** Returns, by the name of the op or of ONNX's operator, the number of calls that ran on the CPU in whole or in part. */
    public Map<String, Long> cpuFallbacks() {
        return fallbacks;
    }

    @Override
    public String toString() {
        return uploads() + " uploads of " + uploadedBytes() + " bytes, " + downloads() + " downloads of "
                + downloadedBytes() + " bytes, " + launches() + " launches, " + waits() + " waits, on the CPU: "
                + fallbacks;
    }
}
