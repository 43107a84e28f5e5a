package io.nd4rs.internal.shape;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/**
 * The front of Rust's shape cache. A hit takes no lock and no JNI call, and equal shapes get the same object.
 *
 * <p>Rust keeps the shapes that Java holds, so this map's bound is the cache's. When it is full the oldest shape goes,
 * unless it was used since it last came up.
 */
public final class ShapeCache {
    private static final int CAPACITY = 16 << 10;

    private static final long[] NO_SIDES = {};
    private static final InternedShape[] SCALARS = new InternedShape[DataType.values().length];
    private static final ConcurrentHashMap<Key, InternedShape> SHAPES = new ConcurrentHashMap<>();

    /** The keys from oldest to newest, and the lock for every change to the map. */
    private static final ArrayDeque<Key> BY_AGE = new ArrayDeque<>();

    private static final AtomicLong BYTES = new AtomicLong();

    private ShapeCache() {}

    @SuppressWarnings("EnumOrdinal")
    public static InternedShape scalar(DataType type) {
        InternedShape known = SCALARS[type.ordinal()];
        if (!isCurrent(known)) {
            known = dense(type, NO_SIDES, 'c');
            SCALARS[type.ordinal()] = known;
        }
        return known;
    }

    public static InternedShape dense(DataType type, long[] shape, char order) {
        return strided(type, shape, Strides.dense(shape, order), order);
    }

    public static InternedShape strided(DataType type, long[] shape, long[] strides, char order) {
        return of(shape, strides, Strides.elementWise(shape, strides, order), order, extras(type, false));
    }

    public static long extras(DataType type, boolean empty) {
        return ArrayOptionsHelper.setOptionBit(empty ? ArrayOptionsHelper.ATYPE_EMPTY_BIT : 0, type);
    }

    /** A side of zero marks the shape as empty, and ND4J's order 'a' (any) becomes 'c'. */
    public static InternedShape of(long[] shape, long[] strides, long elementWiseStride, char order, long extras) {
        int rank = shape.length;
        if (strides.length != rank || (order != 'c' && order != 'f' && order != 'a')) {
            throw new IllegalArgumentException("Shape " + Arrays.toString(shape) + " cannot have strides "
                    + Arrays.toString(strides) + " and order '" + order + "'");
        }
        long[] words = new long[2 * rank + 4];
        words[0] = rank;
        words[2 * rank + 1] = extras;
        words[2 * rank + 2] = elementWiseStride;
        words[2 * rank + 3] = order == 'f' ? 'f' : 'c';
        for (int axis = 0; axis < rank; axis++) {
            words[1 + axis] = shape[axis];
            words[1 + rank + axis] = strides[axis];
            if (shape[axis] == 0) {
                words[2 * rank + 1] |= ArrayOptionsHelper.ATYPE_EMPTY_BIT;
            }
        }
        Key key = new Key(words);
        InternedShape known = SHAPES.get(key);
        return isCurrent(known) ? known : admit(key);
    }

    /** Returns whether a shape found earlier is still the cache's, and counts that as a use of it. */
    static boolean isCurrent(InternedShape shape) {
        if (shape == null || shape.evicted) {
            return false;
        }
        // Writing only on a change keeps threads from fighting over the cache line.
        if (!shape.recentlyUsed) {
            shape.recentlyUsed = true;
        }
        return true;
    }

    private static InternedShape admit(Key key) {
        InternedShape made = new InternedShape(key.words);
        synchronized (BY_AGE) {
            InternedShape raced = SHAPES.putIfAbsent(key, made);
            if (raced != null) {
                return raced;
            }
            BYTES.addAndGet(key.bytes());
            if (BY_AGE.size() == CAPACITY) {
                evictOne();
            }
            BY_AGE.add(key);
        }
        return made;
    }

    private static void evictOne() {
        Key oldest = BY_AGE.remove();
        // One round clears every mark; the bound matters only if other threads keep setting them.
        for (int spared = 0; spared < CAPACITY && SHAPES.get(oldest).recentlyUsed; spared++) {
            SHAPES.get(oldest).recentlyUsed = false;
            BY_AGE.add(oldest);
            oldest = BY_AGE.remove();
        }
        evict(oldest);
    }

    private static void evict(Key key) {
        SHAPES.remove(key).evict();
        BYTES.addAndGet(-key.bytes());
    }

    /** Forgets every shape. Arrays keep theirs, which stay valid. */
    static void purge() {
        synchronized (BY_AGE) {
            BY_AGE.forEach(ShapeCache::evict);
            BY_AGE.clear();
        }
    }

    /** Returns the bytes of shape information in the cache. */
    static long bytes() {
        return BYTES.get();
    }

    private static final class Key {
        final long[] words;

        Key(long[] words) {
            this.words = words;
        }

        long bytes() {
            return (long) Long.BYTES * words.length;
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
