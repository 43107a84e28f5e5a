package io.nd4rs.internal.files;

import com.google.flatbuffers.FlatBufferBuilder;
import io.nd4rs.internal.buffer.BigEndian;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** Arrays as FlatBuffers, which is how SameDiff saves them. */
public final class FlatArrays {
    /** ND4J's reader copies the bytes of these into a row-major array, whatever the strides and the byte order say. */
    private static final Set<DataType> COPIED_RAW =
            Set.of(DataType.UTF8, DataType.UINT8, DataType.UINT16, DataType.BFLOAT16);

    private FlatArrays() {}

    /** Returns the offset of a FlatArray that is true to its own description, and that ND4J's reader gets right. */
    public static int write(INDArray given, FlatBufferBuilder builder) {
        WorkspaceUtils.assertValidArray(given, "Cannot write INDArray");
        INDArray array = given.isCompressed() ? Nd4j.getCompressor().decompress(given) : given;
        DataType type = array.dataType();
        boolean isRaw = COPIED_RAW.contains(type);
        InternedShape shape = ((NativeArray) array).internedShape();
        boolean isPacked =
                isRaw ? Arrays.equals(shape.words(), shape.dense('c').words()) : shape.span() == shape.length();
        if (!array.isEmpty() && (array.isView() || !isPacked)) {
            array = array.dup(isRaw ? 'c' : array.ordering());
        }
        ByteOrder order = isRaw && type.width() > 1 ? ByteOrder.nativeOrder() : ByteOrder.BIG_ENDIAN;
        int information = FlatArray.createShapeVector(builder, array.shapeInfoJava());
        int elements = array.isEmpty() ? 0 : FlatArray.createBufferVector(builder, bytes(array.data(), order));
        byte orderCode = order == ByteOrder.BIG_ENDIAN ? org.nd4j.graph.ByteOrder.BE : org.nd4j.graph.ByteOrder.LE;
        return FlatArray.createFlatArray(
                builder, information, elements, FlatBuffersMapper.getDataTypeAsByte(type), orderCode);
    }

    private static byte[] bytes(DataBuffer data, ByteOrder order) {
        return (order == ByteOrder.BIG_ENDIAN ? data : RustBuffer.bytesOf(data)).asBytes();
    }

    public static INDArray read(FlatArray array) {
        long[] information = SavedArrays.checked(
                IntStream.range(0, array.shapeLength()).mapToLong(array::shape).toArray());
        DataType type = FlatBuffersMapper.getDataTypeFromByte(array.dtype());
        if (Shape.isEmpty(information)) {
            return SavedArrays.empty(information, type);
        }
        ByteBuffer saved = array.bufferLength() == 0 ? ByteBuffer.allocate(0) : array.bufferAsByteBuffer();
        byte[] bytes = new byte[saved.remaining()];
        saved.get(bytes);
        if (type == DataType.UTF8) {
            DataBuffer strings = Nd4j.getDataBufferFactory().createUtf8Buffer(bytes, Shape.length(information));
            return NativeArrays.over(strings, ShapeCache.dense(type, Shape.shape(information), 'c'));
        }
        if (bytes.length % type.width() != 0) {
            throw new ND4JIllegalStateException(bytes.length + " bytes are not a whole number of " + type + "s");
        }
        boolean isNative = FlatBuffersMapper.getOrderFromByte(array.byteOrder()) == ByteOrder.nativeOrder();
        RustBuffer data = RustBuffer.allocate(type, bytes.length / type.width(), false, null);
        RustBuffer.bytesOf(data).setData(isNative ? bytes : BigEndian.reordered(bytes, type.width()));
        return SavedArrays.over(data, information);
    }
}
