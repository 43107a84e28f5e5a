package io.nd4rs.internal.cache;

import io.nd4rs.internal.buffer.ConstantSpace;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataBuffer;

/** Purges the caches together, because they share the constant space that a purge rewinds. */
public final class Caches {
    /** Guards every change to a cache and the whole of a purge, so that no cached buffer has a place from before one. */
    static final Object LOCK = new Object();

    private static final List<BoundedCache<?>> ALL = new ArrayList<>();
    private static final List<Object> KEPT = new ArrayList<>();

    private Caches() {}

    static void register(BoundedCache<?> cache) {
        synchronized (LOCK) {
            ALL.add(cache);
        }
    }

    /** Keeps a buffer reachable until the next purge. */
    public static void keep(DataBuffer buffer) {
        synchronized (LOCK) {
            KEPT.add(buffer);
        }
    }

    /** Forgets every entry. Arrays and callers keep the buffers that they have, which stay valid. */
    public static void purge() {
        synchronized (LOCK) {
            ALL.forEach(BoundedCache::clear);
            KEPT.clear();
            ConstantSpace.rewind();
        }
    }
}
