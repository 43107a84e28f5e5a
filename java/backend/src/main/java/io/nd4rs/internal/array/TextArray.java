package io.nd4rs.internal.array;

import com.google.flatbuffers.FlatBufferBuilder;
import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.files.FlatArrays;
import io.nd4rs.internal.shape.InternedShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.iter.NdIndexIterator;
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

    /** Returns every string, row by row or, for order 'f', column by column. */
    final List<String> strings(char order) {
        List<String> strings = new ArrayList<>();
        if (length() == 1) {
            strings.add(getString(0));
        } else if (!isEmpty()) {
            new NdIndexIterator(order == 'f' ? 'f' : 'c', false, shape())
                    .forEachRemaining(index -> strings.add(((Utf8Buffer) data).getString(offsetOf(index))));
        }
        return strings;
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
            return super.equalsWithEps(other, tolerance);
        }
        TextArray that = (TextArray) other;
        return Arrays.equals(shape(), that.shape()) && strings('c').equals(that.strings('c'));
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
