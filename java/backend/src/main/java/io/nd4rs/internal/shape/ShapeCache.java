package io.nd4rs.internal.shape;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.cache.BoundedCache;
import io.nd4rs.internal.cache.CacheCounts;
import io.nd4rs.internal.cache.CacheEntry;
import io.nd4rs.internal.memory.Devices;
import java.util.Arrays;
import java.util.stream.Stream;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/** The front of Rust's shape cache. Rust keeps the shapes that Java holds, so this cache's bound is that one's too. */
public final class ShapeCache {
    private static final int UTF8_CODE = DataType.UTF8.toInt();

    private static final long[] NO_SIDES = {};
    private static final ShapeCache[] BY_DEVICE =
            Stream.generate(ShapeCache::new).limit(Devices.count()).toArray(ShapeCache[]::new);
    private static final ShapeCache FIRST = BY_DEVICE[0];

    private final InternedShape[] scalars = new InternedShape[DataType.values().length];
    private final BoundedCache<InternedShape> shapes = new BoundedCache<>();

    private ShapeCache() {}

    /** Each device has its own, because a shape's buffer may have a place in a device's constant space. */
    private static ShapeCache own() {
        return Devices.count() == 1 ? FIRST : BY_DEVICE[Devices.current()];
    }

    @SuppressWarnings("EnumOrdinal")
    public static InternedShape scalar(DataType type) {
        InternedShape known = own().scalars[type.ordinal()];
        if (!CacheEntry.isCurrent(known)) {
            known = dense(type, NO_SIDES, 'c');
            own().scalars[type.ordinal()] = known;
        }
        return known;
    }

    public static InternedShape dense(DataType type, long[] shape, char order) {
        return strided(type, shape, Strides.dense(shape, order), order);
    }

    public static InternedShape strided(DataType type, long[] shape, long[] strides, char order) {
        return of(shape, strides, Strides.elementWise(shape, strides, order), order, extras(type, false));
    }

    /** Undoes {@code DataType.toInt()}, which {@code DataType.fromInt} does not for UTF8. */
    public static DataType typeOfCode(long code) {
        return code == UTF8_CODE ? DataType.UTF8 : DataType.fromInt((int) code);
    }

    public static long extras(DataType type, boolean empty) {
        return ArrayOptionsHelper.setOptionBit(empty ? ArrayOptionsHelper.ATYPE_EMPTY_BIT : 0, type);
    }

    public static InternedShape of(long[] shape, long[] strides, long elementWiseStride, char order, long extras) {
        return own().shapes.get(words(shape, strides, elementWiseStride, order, extras), InternedShape::new);
    }

    /** A side of zero marks the shape as empty, ND4J's order 'a' (any) becomes 'c', and an element-wise stride that is not given is worked out. */
    private static long[] words(long[] shape, long[] strides, long elementWiseStride, char order, long extras) {
        int rank = shape.length;
        if (strides.length != rank || (order != 'c' && order != 'f' && order != 'a')) {
            throw new IllegalArgumentException("Shape " + Arrays.toString(shape) + " cannot have strides "
                    + Arrays.toString(strides) + " and order '" + order + "'");
        }
        long[] words = new long[2 * rank + 4];
        words[0] = rank;
        words[2 * rank + 1] = extras;
        words[2 * rank + 2] = elementWiseStride > 0 ? elementWiseStride : Strides.elementWise(shape, strides, order);
        words[2 * rank + 3] = order == 'f' ? 'f' : 'c';
        for (int axis = 0; axis < rank; axis++) {
            words[1 + axis] = shape[axis];
            words[1 + rank + axis] = strides[axis];
            if (shape[axis] == 0) {
                words[2 * rank + 1] |= ArrayOptionsHelper.ATYPE_EMPTY_BIT;
            }
        }
        return words;
    }

    /** Returns null for a descriptor with an offset, which no shape information has. */
    private static long[] words(LongShapeDescriptor descriptor) {
        // A descriptor shows its element-wise stride only as the last field but one of its text, and its offset only to
        // equals.
        String[] fields = descriptor.toString().split(",", 0);
        long elementWiseStride = Long.parseLong(fields[fields.length - 2]);
        long[] shape = descriptor.getShape();
        long[] strides = descriptor.getStride();
        char order = descriptor.getOrder();
        long extras = descriptor.getExtras();
        return descriptor.equals(new LongShapeDescriptor(shape, strides, 0, elementWiseStride, order, extras))
                ? words(shape, strides, elementWiseStride, order, extras)
                : null;
    }

    /** Returns what the cache holds for a descriptor on a device, or null. */
    public static Pair<DataBuffer, long[]> find(int device, LongShapeDescriptor descriptor) {
        Devices.requireExists(device);
        long[] words = words(descriptor);
        InternedShape known = words == null ? null : BY_DEVICE[device].shapes.peek(words);
        return known == null ? null : known.asPair();
    }

    /** Makes a caller's buffer the one that new arrays of its shape share. It can no longer be changed. */
    public static void adopt(int device, LongShapeDescriptor descriptor, DataBuffer information) {
        Devices.requireExists(device);
        long[] words = words(descriptor);
        if (information.dataType() != DataType.INT64
                || RustBuffer.of(information).originalDataBuffer() != null
                || !Arrays.equals(words, information.asLong())) {
            throw new IllegalArgumentException(
                    "The buffer must be LONG, not a view, and hold " + descriptor + " with offset 0");
        }
        BY_DEVICE[device].shapes.put(words, new InternedShape(words, RustBuffer.of(information)));
    }

    public static CacheCounts statistics() {
        return own().shapes.statistics();
    }
}
