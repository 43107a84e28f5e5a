package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;

/** Fits a buffer to the shape of the array that is to hold it. */
final class Buffers {
    private Buffers() {}

    /** Returns {@code buffer}, or a longer view of the same memory if the shape reaches past its end. */
    static DataBuffer fitted(DataBuffer buffer, InternedShape shape) {
        if (shape.span() == 0 || (buffer != null && elementCount(buffer) >= shape.span())) {
            return buffer;
        }
        // ND4J sizes a view's buffer by its element count, which strides may exceed. Past the root, this throws.
        return RegionBuffer.own(buffer).view(buffer.offset(), shape.span());
    }

    /** Returns the buffer for a shape without elements. */
    static DataBuffer forEmpty(DataBuffer buffer, InternedShape shape) {
        boolean hasNoAxes = shape.information().getRank() == 0;
        return hasNoAxes && (buffer == null || buffer instanceof RegionBuffer)
                ? RegionBuffer.placeholder(shape.type())
                : buffer;
    }

    /** The length of a buffer of strings counts their bytes. */
    static long elementCount(DataBuffer buffer) {
        return buffer instanceof RegionBuffer ? ((RegionBuffer) buffer).elementCount() : buffer.length();
    }
}
