package io.nd4rs;

import io.nd4rs.internal.cache.CacheCounts;

/** A cache's counts, as programs see them. */
final class CacheSnapshot implements CacheStatistics {
    private final CacheCounts counts;

    CacheSnapshot(CacheCounts counts) {
        this.counts = counts;
    }

    @Override
    public long hits() {
        return counts.hits;
    }

    @Override
    public long misses() {
        return counts.misses;
    }

    @Override
    public long entries() {
        return counts.entries;
    }

    @Override
    public long bytes() {
        return counts.bytes;
    }

    @Override
    public String toString() {
        return hits() + " hits, " + misses() + " misses, " + entries() + " entries, " + bytes() + " bytes";
    }
}
