package io.nd4rs.internal.shape;

import io.nd4rs.internal.buffer.RustBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.cache.BasicConstantHandler;

/** Makes constant buffers for ND4J's callers. Our own ops take their arguments in the frame, so none is kept. */
public final class RustConstantHandler extends BasicConstantHandler {
    private static DataBuffer constant(Object values, DataType type) {
        DataBuffer buffer = RustBuffer.copyOf(values, type, null);
        buffer.setConstant(true);
        return buffer;
    }

    @Override
    public DataBuffer getConstantBuffer(boolean[] values, DataType type) {
        return constant(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(int[] values, DataType type) {
        return constant(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(long[] values, DataType type) {
        return constant(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(double[] values, DataType type) {
        return constant(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(float[] values, DataType type) {
        return constant(values, type);
    }

    @Override
    public void purgeConstants() {}

    @Override
    public long getCachedBytes() {
        return 0;
    }
}
