package io.nd4rs.internal.array;

import com.google.flatbuffers.FlatBufferBuilder;
import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.files.FlatArrays;
import io.nd4rs.internal.shape.InternedShape;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The layer of {@link RustNDArray} for UTF8 arrays, which the base class treats as if they were always dense. */
@SuppressWarnings("overrides") // See ShapedArray.
abstract class TextArray extends IndexedArray {
    private static final long serialVersionUID = 1;

    TextArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    @Override
    public final String getString(long index) {
        if (!isS()) {
            throw new UnsupportedOperationException("Only a UTF8 array has strings, and this is " + describe());
        }
        long offset = offsetOf(index);
        return ((Utf8Buffer) data).getString(offset);
    }

    /** Returns the place of every string in the buffer, row by row or, for order 'f', column by column. */
    private long[] places(char order) {
        long[] places = new long[Math.toIntExact(length())];
        // From the innermost axis out, each axis repeats the block so far with its stride added.
        for (int i = 0, block = 1; i < rank() && places.length > 0; i++) {
            int axis = order == 'f' ? i : rank() - 1 - i;
            int end = block * (int) sides()[axis];
            for (int at = block; at < end; at++) {
                places[at] = places[at - block] + steps()[axis];
            }
            block = end;
        }
        return places;
    }

    @Override
    public final List<String> strings(char order) {
        return Arrays.stream(places(order))
                .mapToObj(place -> ((Utf8Buffer) data).getString(place))
                .collect(Collectors.toList());
    }

    @Override
    public final void setStrings(List<String> strings) {
        ((Utf8Buffer) data).replace(places('c'), strings);
    }

    /** Strings never lie in a workspace, and an empty array has nothing to move. */
    @Override
    public final INDArray migrate(boolean detachIfNoWorkspace) {
        return isS() || isEmpty() ? this : super.migrate(detachIfNoWorkspace);
    }

    @Override
    public final boolean isView() {
        if (!isS() || isEmpty()) {
            return super.isView();
        }
        return length() < elementsIn(data) || data.originalDataBuffer() != null;
    }

    @Override
    public final boolean equalsWithEps(Object other, double tolerance) {
        if (!isS() || !(other instanceof TextArray) || !((TextArray) other).isS()) {
            return super.equalsWithEps(other, tolerance) || isTheInfinity(other);
        }
        TextArray that = (TextArray) other;
        return Arrays.equals(shape(), that.shape()) && strings('c').equals(that.strings('c'));
    }

    /** The base class compares scalars by their difference, which for equal infinities is NaN. */
    private boolean isTheInfinity(Object other) {
        if (!isScalar() || !isR() || !(other instanceof INDArray) || !Double.isInfinite(getDouble(0))) {
            return false;
        }
        INDArray that = (INDArray) other;
        return equalShapes(that) && that.dataType() == dataType() && that.getDouble(0) == getDouble(0);
    }

    @Override
    public final boolean equals(Object other) {
        return super.equals(other);
    }

    @Override
    public final int hashCode() {
        return isS() ? strings('c').hashCode() : super.hashCode();
    }

    @Override
    public final int toFlatArray(FlatBufferBuilder builder) {
        return FlatArrays.write(this, builder);
    }

    @Override
    protected final int stringBuffer(FlatBufferBuilder builder, DataBuffer buffer) {
        return FlatArray.createBufferVector(builder, buffer.asBytes());
    }
}
