package io.nd4rs.internal.cache;

/** What a {@link BoundedCache} reports at one moment. */
public final class CacheCounts {
    public final long hits;
    public final long misses;
    public final long entries;
    public final long bytes;

    CacheCounts(long hits, long misses, long entries, long bytes) {
        this.hits = hits;
        this.misses = misses;
        this.entries = entries;
        this.bytes = bytes;
    }
}
