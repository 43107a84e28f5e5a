package io.nd4rs.internal.cache;

import io.nd4rs.CacheStatistics;

/** What {@link BoundedCache} reports. */
final class Counts implements CacheStatistics {
    private final long hits;
    private final long misses;
    private final long entries;
    private final long bytes;

    Counts(long hits, long misses, long entries, long bytes) {
        this.hits = hits;
        this.misses = misses;
        this.entries = entries;
        this.bytes = bytes;
    }

    @Override
    public long hits() {
        return hits;
    }

    @Override
    public long misses() {
        return misses;
    }

    @Override
    public long entries() {
        return entries;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public String toString() {
        return hits + " hits, " + misses + " misses, " + entries + " entries, " + bytes + " bytes";
    }
}
