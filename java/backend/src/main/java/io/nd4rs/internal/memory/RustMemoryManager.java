package io.nd4rs.internal.memory;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.cache.Caches;
import io.nd4rs.internal.jni.Native;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.BasicMemoryManager;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Raw allocations, copies between buffers, and the purge. */
public final class RustMemoryManager extends BasicMemoryManager {
    /** By address. These live until they are released, whether or not their pointer is reachable. */
    private static final Map<Long, Loan> RAW_ALLOCATIONS = new ConcurrentHashMap<>();

    @Override
    public Pointer allocate(long bytes, MemoryKind kind, boolean initialize) {
        if (bytes < 0) {
            throw new IllegalArgumentException("Cannot allocate " + bytes + " bytes");
        }
        // At least one byte, so that every allocation has an address of its own.
        Region region = Region.allocate(Math.max(bytes, 1), initialize);
        RAW_ALLOCATIONS.put(region.address(), new Loan(region));
        return new Anchor(region, 0, bytes);
    }

    /** Ends the manual lifetime of a raw allocation, which from now on lasts while its region is reachable. */
    static void disown(Anchor allocation) {
        RAW_ALLOCATIONS.remove(allocation.address()).end();
    }

    @Override
    public void release(Pointer pointer, MemoryKind kind) {
        Loan loan = RAW_ALLOCATIONS.remove(pointer.address());
        if (loan == null && !pointer.isNull()) {
            throw new IllegalArgumentException("This pointer is not a live result of MemoryManager.allocate");
        }
        if (loan != null) {
            loan.end();
            loan.region().exported().close();
            pointer.setNull();
        }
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

    /** Returns the native bytes that arrays and workspaces hold, with those that wait in the pool; or on a GPU, those that arrays hold. */
    @Override
    public long allocatedMemory(Integer device) {
        return Devices.ARE_GPUS ? Native.gpuBytesInUse(device) : Native.bytesInUse() + Native.bytesPooled();
    }
}
