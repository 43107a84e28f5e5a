package io.nd4rs.internal.profile;

import java.util.Map;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The profile as periodic events of the flight recorder. Each holds totals since the start. */
final class ProfileEvents {
    private ProfileEvents() {}

    @Category("nd4j-rust")
    @Period("everyChunk")
    @StackTrace(false)
    abstract static class Totals extends Event {}

    @Name("io.nd4rs.Op")
    @Label("Op")
    static final class Op extends Totals {
        String name;
        long calls;

        @Timespan
        long nanos;

        @DataAmount
        long bytes;

        long cpuFallbacks;
    }

    @Name("io.nd4rs.Cache")
    @Label("Cache")
    static final class Cache extends Totals {
        String name;
        long hits;
        long misses;
    }

    @Name("io.nd4rs.Memory")
    @Label("Native Memory")
    static final class Memory extends Totals {
        @DataAmount
        long bytesInUse;

        @DataAmount
        long peakBytes;

        @Timespan
        long collectionNanos;

        long uploads;

        @DataAmount
        long uploadedBytes;

        long downloads;

        @DataAmount
        long downloadedBytes;
    }

    static void register(Profile profile) {
        FlightRecorder.addPeriodicEvent(Op.class, () -> commitOps(profile));
        FlightRecorder.addPeriodicEvent(Cache.class, () -> commitCaches(profile));
        FlightRecorder.addPeriodicEvent(Memory.class, () -> commitMemory(profile));
    }

    private static void commitOps(Profile profile) {
        Map<String, Long> nanos = profile.getNanosByOp();
        Map<String, Long> bytes = profile.getBytesByOp();
        Map<String, Long> fallbacks = profile.getCpuFallbacksByOp();
        profile.getCallsByOp().forEach((name, calls) -> {
            Op event = new Op();
            event.name = name;
            event.calls = calls;
            event.nanos = nanos.getOrDefault(name, 0L);
            event.bytes = bytes.getOrDefault(name, 0L);
            event.cpuFallbacks = fallbacks.getOrDefault(name, 0L);
            event.commit();
        });
    }

    private static void commitCaches(Profile profile) {
        Map<String, Long> misses = profile.getMissesByCache();
        profile.getHitsByCache().forEach((name, hits) -> {
            Cache event = new Cache();
            event.name = name;
            event.hits = hits;
            event.misses = misses.get(name);
            event.commit();
        });
    }

    private static void commitMemory(Profile profile) {
        Memory event = new Memory();
        event.bytesInUse = profile.getBytesInUse();
        event.peakBytes = profile.getPeakBytes();
        event.collectionNanos = profile.getCollectionNanos();
        event.uploads = profile.getUploads();
        event.uploadedBytes = profile.getUploadedBytes();
        event.downloads = profile.getDownloads();
        event.downloadedBytes = profile.getDownloadedBytes();
        event.commit();
    }
}
