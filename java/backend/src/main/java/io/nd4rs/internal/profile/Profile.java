package io.nd4rs.internal.profile;

import io.nd4rs.internal.cache.CacheCounts;
import io.nd4rs.internal.cache.RustConstantHandler;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.CollectionBudget;
import io.nd4rs.internal.memory.DeviceTraffic;
import io.nd4rs.internal.runtime.RustTadManager;
import io.nd4rs.internal.shape.ShapeCache;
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
        return OpTable.cpuFallbacks();
    }

    @Override
    public Map<String, Long> getHitsByCache() {
        return byCache(counts -> counts.hits);
    }

    @Override
    public Map<String, Long> getMissesByCache() {
        return byCache(counts -> counts.misses);
    }

    private static Map<String, Long> byCache(ToLongFunction<CacheCounts> count) {
        return new TreeMap<>(Map.of(
                "shapes", count.applyAsLong(ShapeCache.statistics()),
                "sub-arrays", count.applyAsLong(RustTadManager.statistics()),
                "constants", count.applyAsLong(RustConstantHandler.statistics())));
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
        return DeviceTraffic.UPLOADS.total();
    }

    @Override
    public long getUploadedBytes() {
        return DeviceTraffic.UPLOADED_BYTES.total();
    }

    @Override
    public long getDownloads() {
        return DeviceTraffic.DOWNLOADS.total();
    }

    @Override
    public long getDownloadedBytes() {
        return DeviceTraffic.DOWNLOADED_BYTES.total();
    }

    @Override
    public String getTable() {
        return ProfileTable.of(this);
    }
}
