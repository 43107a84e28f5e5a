package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.exec.CastPlaceholders;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.exec.RandomizedRelu;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/**
 * The first layer of {@link RustNDArray}: a buffer and an interned shape that fits it. Every method of the base class
 * that changes a shape is overridden, in this layer or in {@link ViewingArray}, because its own setter is private.
 */
// BaseNDArray is a raw Iterable, and implements four of INDArray's varargs methods with plain arrays.
@SuppressWarnings({"rawtypes", "overrides"})
abstract class ShapedArray extends NativeArray {
    private static final long serialVersionUID = 1;

    private transient InternedShape interned;

    ShapedArray(DataBuffer buffer, InternedShape shape) {
        data = shape.length() > 0 ? buffer : forNoElements(buffer, shape);
        interned = shape;
        jvmShapeInfo = shape.information();
    }

    private static DataBuffer forNoElements(DataBuffer buffer, InternedShape shape) {
        boolean hasNoSides = shape.words()[0] == 0;
        return hasNoSides && (buffer == null || buffer instanceof RegionBuffer)
                ? RegionBuffer.placeholder(shape.type())
                : buffer;
    }

    /** Returns {@code buffer}, or a longer view of the same memory if the shape reaches past its end. */
    static DataBuffer fitted(DataBuffer buffer, InternedShape shape) {
        if (shape.span() == 0 || (buffer != null && elementsIn(buffer) >= shape.span())) {
            return buffer;
        }
        // ND4J sizes a view's buffer by its element count, which strides may exceed. Past the root, this throws.
        return RegionBuffer.own(buffer).view(buffer.offset(), shape.span());
    }

    static long elementsIn(DataBuffer buffer) {
        return buffer instanceof RegionBuffer ? ((RegionBuffer) buffer).elementCount() : buffer.length();
    }

    @Override
    public final InternedShape internedShape() {
        return interned;
    }

    @Override
    public final boolean closeable() {
        return super.closeable() && !CastPlaceholders.isCacheClosing(data);
    }

    @Override
    public final boolean equalShapes(INDArray other) {
        RandomizedRelu.noteCompared(this);
        return super.equalShapes(other);
    }

    /** Returns the shape itself, which is shared and must be neither changed nor passed on. */
    final long[] sides() {
        return jvmShapeInfo.getShape();
    }

    /** Returns the strides, as {@link #sides} does the shape. */
    final long[] steps() {
        return jvmShapeInfo.getStride();
    }

    /** Returns a copy, since callers change it, ND4J's own among them. */
    @Override
    public final long[] shape() {
        return copyOf(sides());
    }

    @Override
    public final long[] stride() {
        return copyOf(steps());
    }

    /** The JIT can leave out a copy whose length it knows, and vectors and matrices ask most often. */
    private static long[] copyOf(long[] words) {
        switch (words.length) {
            case 1:
                return new long[] {words[0]};
            case 2:
                return new long[] {words[0], words[1]};
            default:
                return words.clone();
        }
    }

    /** As in the base class, which would copy the shape to find out. */
    @Override
    public final boolean isScalar() {
        return interned.length() == 1 && rank() <= 2;
    }

    final void reshapeInPlace(InternedShape shape) {
        data = fitted(data, shape);
        interned = shape;
        jvmShapeInfo = shape.information();
    }

    private InternedShape withLayout(long[] shape, long[] strides, long elementWiseStride, char order, DataType type) {
        return ShapeCache.of(shape, strides, elementWiseStride, order, ShapeCache.extras(type, isEmpty()));
    }

    @Override
    @SuppressWarnings("deprecation")
    public final void setOrder(char order) {
        reshapeInPlace(withLayout(sides(), steps(), elementWiseStride(), order, interned.type()));
    }

    @Override
    public final void setShapeAndStride(int[] shape, int[] strides) {
        reshapeInPlace(withLayout(
                ArrayUtil.toLongArray(shape), ArrayUtil.toLongArray(strides), 0, ordering(), interned.type()));
    }

    /** The array takes the buffer's type, unless the buffer is compressed. */
    @Override
    public final void setData(DataBuffer buffer) {
        InternedShape shape = interned;
        if (buffer instanceof RegionBuffer && buffer.dataType() != shape.type()) {
            shape = withLayout(sides(), steps(), elementWiseStride(), ordering(), buffer.dataType());
        }
        data = fitted(buffer, shape);
        reshapeInPlace(shape);
    }

    @Override
    public final DataBuffer shapeInfoDataBuffer() {
        return interned.buffer();
    }

    @Override
    public final LongBuffer shapeInfo() {
        return interned.buffer().asNioLong();
    }

    @Override
    public final long[] shapeInfoJava() {
        return interned.words();
    }

    @Override
    public final LongShapeDescriptor shapeDescriptor() {
        return LongShapeDescriptor.fromShape(shape(), stride(), elementWiseStride(), ordering(), dataType(), isEmpty());
    }

    @Override
    @SuppressWarnings("deprecation")
    public final int elementWiseStride() {
        return (int) jvmShapeInfo.getEws();
    }

    @Override
    public final boolean isEmpty() {
        return interned.length() == 0;
    }

    /** An array without elements may have no buffer. */
    @Override
    public final long offset() {
        return data == null ? 0 : data.offset();
    }

    /** Unlike {@code isZ}, which is true of any compressed array, this goes by the elements' type. */
    final boolean hasIntegers() {
        return interned.type().isIntType() && !isEmpty();
    }

    final String describe() {
        return interned.type() + Arrays.toString(shape());
    }
}
