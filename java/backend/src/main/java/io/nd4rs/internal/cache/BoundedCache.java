package io.nd4rs.internal.cache;

import io.nd4rs.internal.buffer.ConstantSpace;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * Gives equal keys the same entry on any thread. A hit takes no lock and no JNI call.
 *
 * <p>New entries wait in a queue on probation, and only those that are used again and again move to a second one. A flood of keys that never return therefore evicts only its own kind.
 */
public final class BoundedCache<E extends CacheEntry> {
    private static final int MOST_ENTRIES = 16 << 10;
    private static final long MOST_BYTES = 16L << 20;
    private static final long LARGEST_ENTRY = MOST_BYTES / 8;

    /** Making one array may look its shape up twice, which shows nothing. */
    private static final int USES_TO_STAY = 2;

    private final Map<Key, E> entries = new ConcurrentHashMap<>();
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();

    // Oldest first. These, and every change to the map, are guarded by Caches.LOCK.
    private final ArrayDeque<Key> onProbation = new ArrayDeque<>();
    private final ArrayDeque<Key> proven = new ArrayDeque<>();
    private long bytes;

    // What the bounds apply to: the buffers and their keys.
    private long weight;
    private long probationWeight;

    public BoundedCache() {
        Caches.register(this);
    }

    /** Returns the key's entry, which {@code maker} supplies on a miss. Nobody may change {@code words} afterwards. */
    public E get(long[] words, Function<long[], E> maker) {
        Key key = new Key(words);
        E known = entries.get(key);
        if (CacheEntry.isCurrent(known)) {
            hits.increment();
            return known;
        }
        misses.increment();
        E made = maker.apply(words);
        synchronized (Caches.LOCK) {
            E raced = entries.get(key);
            return raced == null ? admit(key, made) : raced;
        }
    }

    /** Returns the key's entry or null, and counts as no use of it. */
    public E peek(long[] words) {
        return entries.get(new Key(words));
    }

    /** Makes this the key's entry, in place of any other. That must be of the same size. */
    public void put(long[] words, E entry) {
        Key key = new Key(words);
        synchronized (Caches.LOCK) {
            E replaced = entries.replace(key, entry);
            if (replaced == null) {
                admit(key, entry);
            } else {
                replaced.evict();
                ConstantSpace.place(entry.buffer());
            }
        }
    }

    private E admit(Key key, E entry) {
        if (key.weightWith(entry) > LARGEST_ENTRY) {
            return entry;
        }
        while (entries.size() >= MOST_ENTRIES || weight + key.weightWith(entry) > MOST_BYTES) {
            evictOne();
        }
        ConstantSpace.place(entry.buffer());
        entries.put(key, entry);
        onProbation.add(key);
        bytes += entry.bytes();
        weight += key.weightWith(entry);
        probationWeight += key.weightWith(entry);
        return entry;
    }

    private void evictOne() {
        // Each pass over an entry clears its uses; the bound matters only if other threads keep raising them.
        for (int spared = 0; ; spared++) {
            boolean isProbationFull =
                    onProbation.size() > MOST_ENTRIES / 4 || probationWeight > MOST_BYTES / 4 || proven.isEmpty();
            Key oldest = (isProbationFull ? onProbation : proven).remove();
            E entry = entries.get(oldest);
            probationWeight -= isProbationFull ? oldest.weightWith(entry) : 0;
            if (entry.uses < (isProbationFull ? USES_TO_STAY : 1) || spared == MOST_ENTRIES) {
                entries.remove(oldest).evict();
                bytes -= entry.bytes();
                weight -= oldest.weightWith(entry);
                return;
            }
            entry.uses = 0;
            proven.add(oldest);
        }
    }

    public void clear() {
        synchronized (Caches.LOCK) {
            entries.values().forEach(CacheEntry::evict);
            entries.clear();
            onProbation.clear();
            proven.clear();
            bytes = 0;
            weight = 0;
            probationWeight = 0;
        }
    }

    public CacheCounts statistics() {
        synchronized (Caches.LOCK) {
            return new CacheCounts(hits.sum(), misses.sum(), entries.size(), bytes);
        }
    }

    private static final class Key {
        final long[] words;

        Key(long[] words) {
            this.words = words;
        }

        long weightWith(CacheEntry entry) {
            return (long) Long.BYTES * words.length + entry.bytes();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key && Arrays.equals(words, ((Key) other).words);
        }

        /** Arrays.hashCode multiplies by 31, under which shapes of small sides collide all the time. */
        @Override
        public int hashCode() {
            long hash = 0;
            for (long word : words) {
                hash = (hash + word) * 0x9E3779B97F4A7C15L;
            }
            return (int) (hash >>> 32);
        }
    }
}
