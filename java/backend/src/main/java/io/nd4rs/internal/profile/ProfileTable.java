package io.nd4rs.internal.profile;

import io.nd4rs.internal.runtime.BuildInfo;
import java.util.Comparator;
import java.util.Formatter;
import java.util.Locale;
import java.util.Map;

/** The profile as text, with the op that took longest first. */
final class ProfileTable {
    private ProfileTable() {}

    static String of(Profile profile) {
        try (Formatter text = new Formatter(Locale.ROOT)) {
            text.format("Profile of %s%n", BuildInfo.banner());
            addOps(profile, text);
            Map<String, Long> misses = profile.getMissesByCache();
            profile.getHitsByCache().forEach((cache, hits) -> {
                long requests = hits + misses.get(cache);
                String rate = requests == 0 ? "" : String.format(Locale.ROOT, ", %.1f%% hits", 100.0 * hits / requests);
                text.format("Cache of %s: %,d requests%s%n", cache, requests, rate);
            });
            text.format(
                    "Native memory: %,.1f MB at the peak, %,.1f MB in use, %,.0f ms in forced collections%n",
                    profile.getPeakBytes() / 1e6, profile.getBytesInUse() / 1e6, profile.getCollectionNanos() / 1e6);
            text.format(
                    "Device transfers: %,d uploads of %,.1f MB, %,d downloads of %,.1f MB%n",
                    profile.getUploads(),
                    profile.getUploadedBytes() / 1e6,
                    profile.getDownloads(),
                    profile.getDownloadedBytes() / 1e6);
            return text.toString();
        }
    }

    private static void addOps(Profile profile, Formatter text) {
        Map<String, Long> calls = profile.getCallsByOp();
        Map<String, Long> nanos = profile.getNanosByOp();
        Map<String, Long> bytes = profile.getBytesByOp();
        Map<String, Long> fallbacks = profile.getCpuFallbacksByOp();
        long allNanos =
                Math.max(1, nanos.values().stream().mapToLong(Long::longValue).sum());
        text.format("%-32s %12s %6s %13s %12s %13s%n", "op", "ms", "share", "calls", "MB", "CPU fallbacks");
        calls.keySet().stream()
                .sorted(Comparator.comparing(op -> -nanos.getOrDefault(op, 0L)))
                .forEach(op -> text.format(
                        "%-32s %,12.2f %5.1f%% %,13d %,12.1f %,13d%n",
                        op,
                        nanos.getOrDefault(op, 0L) / 1e6,
                        100.0 * nanos.getOrDefault(op, 0L) / allNanos,
                        calls.get(op),
                        bytes.getOrDefault(op, 0L) / 1e6,
                        fallbacks.getOrDefault(op, 0L)));
    }
}
