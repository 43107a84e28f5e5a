package io.nd4rs.internal.buffer;

import java.nio.ByteBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.factory.DataBufferFactory;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/**
 * The factory's overloads that name their type, each one call of a general method. Values are always copied, whatever
 * {@code copy} says, since native memory cannot wrap a Java array. An offset hides that many leading elements.
 */
abstract class TypedOverloads implements DataBufferFactory {
    private DataBuffer from(long offset, DataBuffer whole) {
        return offset == 0 ? whole : create(whole, offset, whole.length() - offset);
    }

    @Override
    public DataBuffer createDouble(long offset, int length) {
        return from(offset, create(DataType.DOUBLE, length, true, null));
    }

    @Override
    public DataBuffer createDouble(long offset, int[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] values, MemoryWorkspace workspace) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, workspace));
    }

    @Override
    public DataBuffer createDouble(long offset, byte[] values, int length) {
        return create(ByteBuffer.wrap(values), DataType.DOUBLE, length, offset);
    }

    @Override
    public DataBuffer createDouble(long offset, float[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, int[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, float[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long length) {
        return create(DataType.DOUBLE, length, true, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean zeroed) {
        return create(DataType.DOUBLE, length, zeroed, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.DOUBLE, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createDouble(int[] values) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] values) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(float[] values) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(int[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(long[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] values, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createDouble(double[] values, boolean copy, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createDouble(float[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(long offset, int length) {
        return from(offset, create(DataType.FLOAT, length, true, null));
    }

    @Override
    public DataBuffer createFloat(long offset, int[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, byte[] values, int length) {
        return create(ByteBuffer.wrap(values), DataType.FLOAT, length, offset);
    }

    @Override
    public DataBuffer createFloat(long offset, double[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] values, MemoryWorkspace workspace) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, workspace));
    }

    @Override
    public DataBuffer createFloat(long offset, int[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, double[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long length) {
        return create(DataType.FLOAT, length, true, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean zeroed) {
        return create(DataType.FLOAT, length, zeroed, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.FLOAT, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createFloat(int[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(double[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] values, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createFloat(int[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(long[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(double[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] values, boolean copy, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createInt(long offset, int length) {
        return from(offset, create(DataType.INT32, length, true, null));
    }

    @Override
    public DataBuffer createInt(long offset, int[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, float[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, int[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long offset, float[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.INT32, null));
    }

    @Override
    public DataBuffer createInt(long length) {
        return create(DataType.INT32, length, true, null);
    }

    @Override
    public DataBuffer createInt(long length, boolean zeroed) {
        return create(DataType.INT32, length, zeroed, null);
    }

    @Override
    public DataBuffer createInt(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.INT32, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createInt(int[] values) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(int[] values, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createInt(int[] values, boolean copy, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createInt(double[] values) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(float[] values) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(int[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(long[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(double[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(float[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT32, null);
    }

    @Override
    public DataBuffer createBFloat16(long length) {
        return create(DataType.BFLOAT16, length, true, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean zeroed) {
        return create(DataType.BFLOAT16, length, zeroed, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.BFLOAT16, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createByte(long length) {
        return create(DataType.INT8, length, true, null);
    }

    @Override
    public DataBuffer createByte(long length, boolean zeroed) {
        return create(DataType.INT8, length, zeroed, null);
    }

    @Override
    public DataBuffer createByte(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.INT8, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createShort(long length) {
        return create(DataType.INT16, length, true, null);
    }

    @Override
    public DataBuffer createShort(long length, boolean zeroed) {
        return create(DataType.INT16, length, zeroed, null);
    }

    @Override
    public DataBuffer createShort(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.INT16, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createBool(long length) {
        return create(DataType.BOOL, length, true, null);
    }

    @Override
    public DataBuffer createBool(long length, boolean zeroed) {
        return create(DataType.BOOL, length, zeroed, null);
    }

    @Override
    public DataBuffer createBool(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.BOOL, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createUShort(long length) {
        return create(DataType.UINT16, length, true, null);
    }

    @Override
    public DataBuffer createUShort(long length, boolean zeroed) {
        return create(DataType.UINT16, length, zeroed, null);
    }

    @Override
    public DataBuffer createUShort(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.UINT16, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createUInt(long length) {
        return create(DataType.UINT32, length, true, null);
    }

    @Override
    public DataBuffer createUInt(long length, boolean zeroed) {
        return create(DataType.UINT32, length, zeroed, null);
    }

    @Override
    public DataBuffer createUInt(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.UINT32, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createUByte(long length) {
        return create(DataType.UINT8, length, true, null);
    }

    @Override
    public DataBuffer createUByte(long length, boolean zeroed) {
        return create(DataType.UINT8, length, zeroed, null);
    }

    @Override
    public DataBuffer createUByte(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.UINT8, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createULong(long length) {
        return create(DataType.UINT64, length, true, null);
    }

    @Override
    public DataBuffer createULong(long length, boolean zeroed) {
        return create(DataType.UINT64, length, zeroed, null);
    }

    @Override
    public DataBuffer createULong(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.UINT64, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createLong(long[] values) {
        return RustBuffer.copyOf(values, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long length) {
        return create(DataType.INT64, length, true, null);
    }

    @Override
    public DataBuffer createLong(long length, boolean zeroed) {
        return create(DataType.INT64, length, zeroed, null);
    }

    @Override
    public DataBuffer createLong(long[] values, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.INT64, workspace);
    }

    @Override
    public DataBuffer createLong(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.INT64, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createLong(int[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.INT64, null);
    }

    @Override
    public DataBuffer createHalf(long length) {
        return create(DataType.FLOAT16, length, true, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean zeroed) {
        return create(DataType.FLOAT16, length, zeroed, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean zeroed, MemoryWorkspace workspace) {
        return create(DataType.FLOAT16, length, zeroed, workspace);
    }

    @Override
    public DataBuffer createHalf(float[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] values, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(float[] values, boolean copy, MemoryWorkspace workspace) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(double[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(long offset, double[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] values, boolean copy) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, double[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] values, MemoryWorkspace workspace) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, workspace));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] values) {
        return from(offset, RustBuffer.copyOf(values, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, byte[] values, boolean copy) {
        return create(ByteBuffer.wrap(values), DataType.FLOAT16, values.length / 2 - offset, offset);
    }

    @Override
    public DataBuffer createHalf(int[] values, boolean copy) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(double[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(int[] values) {
        return RustBuffer.copyOf(values, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(long offset, int length) {
        return from(offset, create(DataType.FLOAT16, length, true, null));
    }
}
