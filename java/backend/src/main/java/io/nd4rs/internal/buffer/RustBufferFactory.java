package io.nd4rs.internal.buffer;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer.AllocationMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** Makes buffers for ND4J. */
public final class RustBufferFactory extends TypedOverloads {
    @Override
    public DataBuffer create(DataType type, long length, boolean zeroed, MemoryWorkspace workspace) {
        return RegionBuffer.allocateAny(type, length, zeroed, workspace);
    }

    @Override
    public DataBuffer create(DataType type, long length, boolean zeroed) {
        return create(type, length, zeroed, null);
    }

    @Override
    public DataBuffer create(DataBuffer parent, long offset, long length) {
        return RegionBuffer.own(parent).view(offset, length);
    }

    /** Copies {@code length} elements in native byte order, skipping {@code offset} after the source's position. */
    @Override
    public DataBuffer create(ByteBuffer source, DataType type, long length, long offset) {
        if (type == DataType.UTF8) {
            byte[] laidOut = new byte[source.remaining()];
            source.duplicate().get(laidOut);
            Utf8Buffer strings = Utf8Buffer.parse(laidOut, offset + length);
            return offset == 0 ? strings : strings.view(offset, length).dup();
        }
        int width = Elements.width(type);
        if (offset < 0 || length < 0 || length > source.remaining() / width - offset) {
            throw new IllegalArgumentException(
                    source.remaining() + " bytes do not hold " + length + " " + type + "s after the first " + offset);
        }
        byte[] bytes = new byte[(int) length * width];
        source.duplicate().position(source.position() + (int) offset * width).get(bytes);
        DataBuffer buffer = create(type, length, false);
        RustBuffer.bytesOf(buffer).setData(bytes);
        return buffer;
    }

    @Override
    public DataBuffer create(Pointer pointer, DataType type, long length, Indexer indexer) {
        return RustBuffer.borrow(pointer, type, length);
    }

    @Override
    public DataBuffer create(Pointer pointer, Pointer devicePointer, DataType type, long length, Indexer indexer) {
        return RustBuffer.borrow(pointer, type, length);
    }

    @Override
    public DataBuffer create(DoublePointer pointer, long length) {
        return RustBuffer.borrow(pointer, DataType.DOUBLE, length);
    }

    @Override
    public DataBuffer create(IntPointer pointer, long length) {
        return RustBuffer.borrow(pointer, DataType.INT32, length);
    }

    @Override
    public DataBuffer create(FloatPointer pointer, long length) {
        return RustBuffer.borrow(pointer, DataType.FLOAT, length);
    }

    @Override
    public DataBuffer createSame(DataBuffer model, boolean zeroed) {
        return createSame(model, zeroed, null);
    }

    @Override
    public DataBuffer createSame(DataBuffer model, boolean zeroed, MemoryWorkspace workspace) {
        return create(
                model.dataType(),
                model instanceof RegionBuffer ? ((RegionBuffer) model).elementCount() : model.length(),
                zeroed,
                workspace);
    }

    @Override
    public DataBuffer createUtf8Buffer(byte[] data, long count) {
        return Utf8Buffer.parse(data, count);
    }

    /** There is one way to allocate, so the mode changes nothing. */
    @Override
    public void setAllocationMode(AllocationMode mode) {}

    @Override
    public AllocationMode allocationMode() {
        return AllocationMode.MIXED_DATA_TYPES;
    }

    @Override
    public Class<? extends DataBuffer> intBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> longBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> halfBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> floatBufferClass() {
        return RustBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> doubleBufferClass() {
        return RustBuffer.class;
    }
}
