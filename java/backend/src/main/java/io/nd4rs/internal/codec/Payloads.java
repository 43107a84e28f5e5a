package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.shape.ShapeCache;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Sees the same memory as a compressed buffer, a typed buffer or a vector. Nothing here copies elements. */
final class Payloads {
    private Payloads() {}

    /** Wraps a payload that nothing else uses, and records its size in the descriptor. */
    static CompressedDataBuffer wrap(DataBuffer payload, CompressionDescriptor descriptor) {
        RustBuffer bytes = RustBuffer.bytesOf(payload);
        descriptor.setCompressedLength(bytes.length());
        return new CompressedDataBuffer(bytes.addressPointer(), new Descriptor(descriptor));
    }

    /** Returns all of a compressed buffer's payload as elements of {@code type}. */
    static RustBuffer of(DataBuffer compressed, DataType type) {
        if (compressed.wasClosed()) {
            throw new IllegalStateException("This compressed buffer was closed");
        }
        Pointer payload = compressed.addressPointer();
        long bytes = bytesAt(payload);
        if (bytes % type.width() != 0) {
            throw new ND4JIllegalStateException("A payload of " + bytes + " bytes is no whole number of " + type + "s");
        }
        return at(payload, type, bytes / type.width());
    }

    /** As {@link #of(DataBuffer, DataType)}, for a payload that must hold one element for each that was compressed. */
    static RustBuffer perElement(DataBuffer compressed, DataType type) {
        RustBuffer payload = of(compressed, type);
        if (payload.length() != compressed.length()) {
            throw new ND4JIllegalStateException(
                    "The payload should hold " + compressed.length() + " elements, but holds " + payload.length());
        }
        return payload;
    }

    /** Returns the elements at a pointer. One that does not know its capacity is taken on trust. */
    static RustBuffer at(Pointer pointer, DataType type, long length) {
        if (length == 0) {
            return RustBuffer.allocate(type, 0, false, null);
        }
        boolean isMissing = pointer == null || pointer.isNull();
        if (length < 0 || isMissing || (pointer.capacity() > 0 && length > bytesAt(pointer) / type.width())) {
            throw new ND4JIllegalStateException("There is no room for " + length + " " + type + "s at " + pointer);
        }
        return RustBuffer.borrow(pointer, type, length);
    }

    private static long bytesAt(Pointer pointer) {
        return pointer == null ? 0 : Math.max(0, pointer.capacity() - pointer.position()) * pointer.sizeof();
    }

    static INDArray asVector(RustBuffer buffer) {
        return NativeArrays.over(buffer, ShapeCache.dense(buffer.dataType(), new long[] {buffer.length()}, 'c'));
    }
}
