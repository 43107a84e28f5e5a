package io.nd4rs.internal.runtime;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.cache.Caches;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.LastResort;
import io.nd4rs.internal.memory.RawAllocations;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.BasicMemoryManager;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Raw allocations, copies between buffers, and the purge. */
public final class RustMemoryManager extends BasicMemoryManager {
    static {
        LastResort.install();
    }

    @Override
    public Pointer allocate(long bytes, MemoryKind kind, boolean initialize) {
        return RawAllocations.allocate(bytes, initialize);
    }

    @Override
    public void release(Pointer pointer, MemoryKind kind) {
        RawAllocations.release(pointer);
    }

    @Override
    public void memcpy(DataBuffer target, DataBuffer source) {
        RustBuffer.bytesOf(target).copyFrom(RustBuffer.bytesOf(source));
    }

    @Override
    public void memset(INDArray array) {
        array.assign(0);
    }

    /** Closes those of the arrays that own their memory. */
    @Override
    public void collect(INDArray... arrays) {
        for (INDArray array : arrays) {
            if (array != null && array.closeable()) {
                array.close();
            }
        }
    }

    @Override
    public void purgeCaches() {
        Caches.purge();
        Native.trimPool();
    }

    /** The backend asks for collections itself, by its own budget. */
    @Override
    public boolean isPeriodicGcActive() {
        return false;
    }

    @Override
    public Map<Integer, Long> getBandwidthUse() {
        return Map.of();
    }

    /** Returns the native bytes that arrays and workspaces hold, without those that wait in the pool; or on a GPU, those that arrays hold. */
    @Override
    public long allocatedMemory(Integer device) {
        return Devices.ARE_GPUS ? Native.gpuBytesInUse(device) : Native.bytesInUse();
    }
}
