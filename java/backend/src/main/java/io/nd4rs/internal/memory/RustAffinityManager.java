package io.nd4rs.internal.memory;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.concurrency.BasicAffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;

/** There is one device, the host, and every array is on it. */
public final class RustAffinityManager extends BasicAffinityManager {
    @Override
    public void touch(INDArray array) {}

    @Override
    public void touch(DataBuffer buffer) {}

    @Override
    public INDArray replicateToDevice(Integer device, INDArray array) {
        return array == null ? null : array.dup(array.ordering());
    }

    @Override
    public DataBuffer replicateToDevice(Integer device, DataBuffer buffer) {
        return buffer == null ? null : buffer.dup();
    }
}
