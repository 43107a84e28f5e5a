package io.nd4rs.internal.cache;

import io.nd4rs.internal.buffer.ConstantSpace;
import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.memory.Devices;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.cache.ConstantHandler;

/** Caches constant buffers for ND4J's callers. Our own ops take their arguments in the frame. */
public final class RustConstantHandler implements ConstantHandler {
    private static final BoundedCache<CacheEntry> CONSTANTS = new BoundedCache<>();

    public static CacheCounts statistics() {
        return CONSTANTS.statistics();
    }

    /** {@code words} are the values as whole numbers, or else as the bits of doubles. */
    private static DataBuffer constant(Object values, DataType type, boolean areWhole, LongStream words) {
        LongStream header = LongStream.of(Devices.current(), type.toInt(), areWhole ? 1 : 0);
        return CONSTANTS
                .get(
                        LongStream.concat(header, words).toArray(),
                        key -> new CacheEntry(RustBuffer.copyOf(values, type, null)))
                .buffer();
    }

    @Override
    public DataBuffer getConstantBuffer(boolean[] values, DataType type) {
        return constant(values, type, true, IntStream.range(0, values.length).mapToLong(i -> values[i] ? 1 : 0));
    }

    @Override
    public DataBuffer getConstantBuffer(int[] values, DataType type) {
        return constant(values, type, true, Arrays.stream(values).asLongStream());
    }

    @Override
    public DataBuffer getConstantBuffer(long[] values, DataType type) {
        return constant(values, type, true, Arrays.stream(values));
    }

    @Override
    public DataBuffer getConstantBuffer(double[] values, DataType type) {
        return constant(values, type, false, Arrays.stream(values).mapToLong(Double::doubleToRawLongBits));
    }

    @Override
    public DataBuffer getConstantBuffer(float[] values, DataType type) {
        return getConstantBuffer(ArrayUtil.toDoubles(values), type);
    }

    /** Marks the buffer as constant. Returns the address of its copy, or 0 if it stays in ordinary memory alone. */
    @Override
    public long moveToConstantSpace(DataBuffer buffer) {
        long address = ConstantSpace.place(RegionBuffer.own(buffer));
        buffer.setConstant(true);
        return address;
    }

    /** Returns the current device's constant with this buffer's contents. */
    @Override
    public DataBuffer relocateConstantSpace(DataBuffer buffer) {
        DataType type = RustBuffer.of(buffer).dataType();
        return type.isFPType() ? getConstantBuffer(buffer.asDouble(), type) : getConstantBuffer(buffer.asLong(), type);
    }

    @Override
    public void purgeConstants() {
        Caches.purge();
    }

    @Override
    public long getCachedBytes() {
        return statistics().bytes;
    }
}
