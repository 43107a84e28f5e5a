package io.nd4rs.internal.codec;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.buffer.RustBuffer;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.NDArrayCompressor;
import org.nd4j.linalg.factory.Nd4j;

/** What every compressor does with arrays. A subclass only turns a buffer into a payload of bytes, and back. */
abstract class Codec implements NDArrayCompressor {
    /** Returns the payload, as a buffer of any type. */
    abstract DataBuffer encode(RustBuffer source);

    /** Fills {@code target}, which starts as zeros, from a BYTE buffer. */
    abstract void decode(RustBuffer payload, RustBuffer target);

    @Override
    public void configure(Object... settings) {}

    @Override
    public final DataBuffer compress(DataBuffer buffer) {
        RustBuffer payload = RustBuffer.bytesOf(encode(RustBuffer.of(buffer)));
        CompressionDescriptor descriptor = new CompressionDescriptor(buffer, this);
        descriptor.setCompressedLength(payload.length());
        return new CompressedDataBuffer((BytePointer) payload.dup().addressPointer(), descriptor);
    }

    @Override
    public final INDArray compress(INDArray array) {
        INDArray copy = array.dup(array.ordering());
        compressi(copy);
        return copy;
    }

    @Override
    public final INDArray compress(float[] values) {
        return compress(values, new int[] {1, values.length}, Nd4j.order());
    }

    @Override
    public final INDArray compress(double[] values) {
        return compress(values, new int[] {1, values.length}, Nd4j.order());
    }

    @Override
    public final INDArray compress(float[] values, int[] shape, char order) {
        return compress(Nd4j.create(values, shape, order));
    }

    @Override
    public final INDArray compress(double[] values, int[] shape, char order) {
        return compress(Nd4j.create(values, shape, order));
    }

    @Override
    public final void compressi(INDArray array) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be compressed in place; use compress");
        }
        array.setData(compress(array.data()));
        array.markAsCompressed(true);
    }

    @Override
    public final DataBuffer decompress(DataBuffer buffer, DataType type) {
        CompressionDescriptor descriptor = ((CompressedDataBuffer) buffer).getCompressionDescriptor();
        RustBuffer restored =
                RustBuffer.allocate(descriptor.getOriginalDataType(), descriptor.getNumberOfElements(), true, null);
        decode(RustBuffer.bytesOf(buffer), restored);
        if (type == restored.dataType()) {
            return restored;
        }
        RustBuffer converted = RustBuffer.allocate(type, restored.length(), false, null);
        converted.copyFrom(restored);
        return converted;
    }

    @Override
    public final INDArray decompress(INDArray array) {
        if (!array.isCompressed()) {
            return array;
        }
        RustNDArray compressed = (RustNDArray) array;
        return RustNDArray.over(
                decompress(array.data(), compressed.internedShape().type()), compressed.internedShape());
    }

    @Override
    public final void decompressi(INDArray array) {
        array.setData(decompress(array).data());
        array.markAsCompressed(false);
    }
}
