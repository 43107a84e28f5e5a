package io.nd4rs.internal.cache;

import io.nd4rs.internal.buffer.RustBuffer;

/** A constant buffer in a {@link BoundedCache}. It stays valid after it is evicted, for whoever still holds it. */
public class CacheEntry {
    /** Few enough that a hot entry is soon only read, so threads do not fight over its cache line. */
    private static final int MOST_USES = 3;

    private final RustBuffer buffer;

    /** Since the entry last came up for eviction. A race on this or on the next field costs at most a look-up. */
    int uses;

    private boolean evicted;

    public CacheEntry(RustBuffer buffer) {
        this.buffer = buffer;
        buffer.freeze();
    }

    public final RustBuffer buffer() {
        return buffer;
    }

    final long bytes() {
        return buffer.length() * buffer.getElementSize();
    }

    /** Returns whether an entry found earlier, if any, is still its cache's, and counts that as a use of it. */
    public static boolean isCurrent(CacheEntry entry) {
        if (entry == null || entry.evicted) {
            return false;
        }
        if (entry.uses < MOST_USES) {
            entry.uses++;
        }
        return true;
    }

    protected void evict() {
        evicted = true;
    }
}
