package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.compression.NDArrayCompressor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * What every compressor does with arrays. A subclass only turns a buffer into a payload, and back.
 *
 * <p>ND4J may construct codecs before it has a backend, so a constructor must not touch {@link Nd4j} or native code.
 */
abstract class Codec implements NDArrayCompressor {
    private final String name;
    private final CompressionType kind;

    /** A lossy codec is given only floating types. */
    Codec(String name, CompressionType kind) {
        this.name = name;
        this.kind = kind;
    }

    /** Returns the payload: a new buffer of any type, outside any workspace. */
    abstract DataBuffer encode(RustBuffer source);

    /** Checks the payload, and returns a new buffer of {@code type} with as many elements as were compressed. */
    abstract RustBuffer decode(DataBuffer compressed, DataType type);

    /** Returns whether {@link #encode} leaves in its source what the payload does not carry. */
    boolean leavesResidual() {
        return false;
    }

    @Override
    public final String getDescriptor() {
        return name;
    }

    @Override
    public final CompressionType getCompressionType() {
        return kind;
    }

    @Override
    public void configure(Object... settings) {}

    private void checkType(DataType type) {
        boolean fits = type != null
                && (type.isFPType()
                        || (kind == CompressionType.LOSSLESS && (type.isIntType() || type == DataType.BOOL)));
        if (!fits) {
            throw new ND4JIllegalStateException("The codec " + name + " does not work on elements of type " + type);
        }
    }

    @Override
    public final DataBuffer compress(DataBuffer buffer) {
        checkType(buffer.dataType());
        return Payloads.wrap(encode(RustBuffer.of(buffer)), new CompressionDescriptor(buffer, this));
    }

    /** An empty array has nothing to compress, and comes back as it is. */
    @Override
    public final INDArray compress(INDArray array) {
        return array.isEmpty() ? array : compressPlain(plain(array));
    }

    private INDArray compressPlain(NativeArray array) {
        checkType(array.dataType());
        InternedShape dense = array.internedShape().dense(array.ordering());
        boolean isWholeBuffer = array.internedShape() == dense && array.data().length() == array.length();
        INDArray source = isWholeBuffer
                ? array
                : NativeArrays.allocate(dense, false, null).assign(array);
        INDArray compressed = NativeArrays.over(compress(source.data()), dense);
        compressed.markAsCompressed(true);
        if (!isWholeBuffer) {
            if (leavesResidual()) {
                array.assign(source);
            }
            source.close();
        }
        return compressed;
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
        return compress(RustBuffer.copyOf(values, DataType.FLOAT, null), shape, order);
    }

    @Override
    public final INDArray compress(double[] values, int[] shape, char order) {
        return compress(RustBuffer.copyOf(values, DataType.DOUBLE, null), shape, order);
    }

    private INDArray compress(RustBuffer values, int[] shape, char order) {
        InternedShape dense = ShapeCache.dense(values.dataType(), ArrayUtil.toLongArray(shape), order);
        if (dense.length() != values.length()) {
            throw new ND4JIllegalStateException(values.length() + " values do not fill " + Arrays.toString(shape));
        }
        return compress(NativeArrays.over(values, dense));
    }

    @Override
    public final void compressi(INDArray array) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be compressed in place; use compress");
        }
        if (!array.isEmpty()) {
            array.setData(compress(plain(array).data()));
            array.markAsCompressed(true);
        }
    }

    /** Returns the array, or a decompressed copy if any codec has compressed it. */
    private static NativeArray plain(INDArray array) {
        return (NativeArray) (array.isCompressed() ? Nd4j.getCompressor().decompress(array) : array);
    }

    @Override
    public final DataBuffer decompress(DataBuffer buffer, DataType type) {
        if (!(buffer instanceof CompressedDataBuffer)) {
            throw new ND4JIllegalStateException("A buffer of type " + buffer.dataType() + " is not compressed");
        }
        DataType original = Descriptor.restore((CompressedDataBuffer) buffer, type);
        checkType(original);
        String used = ((CompressedDataBuffer) buffer).getCompressionDescriptor().getCompressionAlgorithm();
        if (!decodes(used) || buffer.length() < 0) {
            throw new ND4JIllegalStateException(name + " cannot decode " + buffer.length() + " elements of " + used);
        }
        RustBuffer restored = decode(buffer, original);
        if (type == original) {
            return restored;
        }
        RustBuffer converted = RustBuffer.allocate(type, restored.length(), false, null);
        converted.copyFrom(restored);
        restored.close();
        return converted;
    }

    /** Returns whether payloads of the codec with that name are in this one's format. */
    boolean decodes(String codec) {
        return name.equals(codec);
    }

    @Override
    public final INDArray decompress(INDArray array) {
        if (!array.isCompressed()) {
            return array;
        }
        InternedShape shape = ((NativeArray) array).internedShape();
        return NativeArrays.over(decompress(array.data(), shape.type()), shape);
    }

    @Override
    public final void decompressi(INDArray array) {
        array.setData(decompress(array).data());
        array.markAsCompressed(false);
    }
}
