package io.nd4rs.internal.shape;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.cache.CacheEntry;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.Storage;
import java.util.Arrays;
import org.nd4j.common.primitives.Pair;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.JvmShapeInfo;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/** Shape information that Rust has checked and interned. Rust keeps it while this object is reachable. */
public final class InternedShape extends CacheEntry {
    private final long[] words;
    private final JvmShapeInfo information;
    private final long handle;

    /** Holds the handle, which a buffer that a caller supplied does not. */
    @SuppressWarnings("UnusedVariable")
    private final Storage published;

    private final DataType type;
    private final long length;
    private final long span;

    // A race on these links costs at most a look-up.
    private InternedShape denseRowMajor;
    private InternedShape denseColumnMajor;
    private InternedShape transposed;
    private InternedShape flat;

    /** Takes {@code words} over. */
    InternedShape(long[] words) {
        this(words, null);
    }

    /** ND4J gets {@code shown} as the shape's buffer, or Rust's copy of the words if that is null. */
    InternedShape(long[] words, RustBuffer shown) {
        this(words, Native.shapeIntern(words), shown);
    }

    private InternedShape(long[] words, long handle, RustBuffer shown) {
        this(words, handle, Storage.within(Native.shapeStorage(handle), handle, Native::shapeRelease), shown);
    }

    private InternedShape(long[] words, long handle, Storage published, RustBuffer shown) {
        super(shown == null ? RustBuffer.over(Region.partOf(published, 0, published.bytes()), DataType.INT64) : shown);
        this.words = words;
        information = new JvmShapeInfo(words);
        this.handle = handle;
        this.published = published;
        type = ArrayOptionsHelper.dataType(words);
        long[] strides = Shape.stride(words);
        if (Arrays.stream(strides).anyMatch(stride -> stride < 0)) {
            throw new IllegalArgumentException("Strides cannot be negative: " + Arrays.toString(strides));
        }
        length = Shape.isEmpty(words) ? 0 : Shape.length(words);
        span = length == 0 ? 0 : Shape.lengthOfBuffer(Shape.shape(words), strides);
    }

    public long handle() {
        return handle;
    }

    /** Returns what ND4J's providers of shape information do. */
    Pair<DataBuffer, long[]> asPair() {
        return Pair.create(buffer(), words());
    }

    /** Returns a copy of the words: rank, shape, strides, extras, element-wise stride and order. */
    public long[] words() {
        return words.clone();
    }

    /** Returns the description that all arrays of this shape share. Its Java arrays must never reach a caller. */
    public JvmShapeInfo information() {
        return information;
    }

    public DataType type() {
        return type;
    }

    public long length() {
        return length;
    }

    /** Returns the number of buffer elements from the first of the array to its last. */
    public long span() {
        return span;
    }

    public boolean hasSidesOf(InternedShape other) {
        int end = (int) words[0] + 1;
        return other == this || (other.words[0] == words[0] && Arrays.equals(words, 1, end, other.words, 1, end));
    }

    /** Returns the shape of a new array with these sides and this type. */
    public InternedShape dense(char order) {
        InternedShape known = order == 'f' ? denseColumnMajor : denseRowMajor;
        if (isCurrent(known)) {
            return known;
        }
        known = ShapeCache.dense(type, Shape.shape(words), order);
        if (order == 'f') {
            denseColumnMajor = known;
        } else {
            denseRowMajor = known;
        }
        return known;
    }

    /** Returns the shape of all elements as a vector, or null unless there are several and they lie packed in this order. */
    public InternedShape flat(char order) {
        InternedShape known = flat;
        if (isCurrent(known) && known.information.getOrder() == order) {
            return known;
        }
        if (length < 2 || Strides.elementWise(Shape.shape(words), Shape.stride(words), order) != 1) {
            return null;
        }
        known = ShapeCache.dense(type, new long[] {length}, order);
        flat = known;
        return known;
    }

    /** Returns the shape of a new row-major array with this type, and these sides but one. */
    public InternedShape without(int axis) {
        return ShapeCache.dense(type, ArrayUtil.removeIndex(Shape.shape(words), axis), 'c');
    }

    public InternedShape transposed() {
        InternedShape known = transposed;
        if (!isCurrent(known)) {
            int[] reversed = new int[(int) words[0]];
            Arrays.setAll(reversed, axis -> reversed.length - 1 - axis);
            known = permuted(reversed);
            transposed = known;
        }
        return known;
    }

    /** {@code axes} must be a permutation. */
    public InternedShape permuted(int[] axes) {
        long[] shape = new long[axes.length];
        long[] strides = new long[axes.length];
        for (int i = 0; i < axes.length; i++) {
            shape[i] = words[1 + axes[i]];
            strides[i] = words[1 + axes.length + axes[i]];
        }
        return ShapeCache.strided(type, shape, strides, Shape.getOrder(shape, strides, 1));
    }

    /** Drops the links, so that an evicted shape that an array still uses keeps no others alive. */
    @Override
    protected void evict() {
        super.evict();
        denseRowMajor = null;
        denseColumnMajor = null;
        transposed = null;
        flat = null;
    }
}
