package io.nd4rs.internal.profile;

import io.nd4rs.CacheStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.CollectionBudget;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** The figures since the start, read afresh by each call. The table, the bean and the events all come from here. */
final class Profile implements ProfileMXBean {
    @Override
    public Map<String, Long> getCallsByOp() {
        return OpTable.countsByName(Native::callsOf);
    }

    @Override
    public Map<String, Long> getNanosByOp() {
        return OpTable.countsByName(Native::nanosOf);
    }

    @Override
    public Map<String, Long> getBytesByOp() {
        return OpTable.countsByName(Native::bytesOf);
    }

    @Override
    public Map<String, Long> getCpuFallbacksByOp() {
        return Nd4jRust.gpuStatistics().cpuFallbacks();
    }

    @Override
    public Map<String, Long> getHitsByCache() {
        return byCache(CacheStatistics::hits);
    }

    @Override
    public Map<String, Long> getMissesByCache() {
        return byCache(CacheStatistics::misses);
    }

    private static Map<String, Long> byCache(ToLongFunction<CacheStatistics> count) {
        return new TreeMap<>(Map.of(
                "shapes", count.applyAsLong(Nd4jRust.shapeCache()),
                "sub-arrays", count.applyAsLong(Nd4jRust.subArrayCache()),
                "constants", count.applyAsLong(Nd4jRust.constantCache())));
    }

    @Override
    public long getBytesInUse() {
        return Native.bytesInUse();
    }

    @Override
    public long getPeakBytes() {
        return Native.peakBytes();
    }

    @Override
    public long getCollectionNanos() {
        return CollectionBudget.nanosSpent();
    }

    @Override
    public long getUploads() {
        return Nd4jRust.gpuStatistics().uploads();
    }

    @Override
    public long getUploadedBytes() {
        return Nd4jRust.gpuStatistics().uploadedBytes();
    }

    @Override
    public long getDownloads() {
        return Nd4jRust.gpuStatistics().downloads();
    }

    @Override
    public long getDownloadedBytes() {
        return Nd4jRust.gpuStatistics().downloadedBytes();
    }

    @Override
    public String getTable() {
        return ProfileTable.of(this);
    }
}
