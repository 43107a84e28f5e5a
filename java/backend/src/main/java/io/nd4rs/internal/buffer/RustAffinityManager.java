package io.nd4rs.internal.buffer;

import io.nd4rs.internal.memory.Devices;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.concurrency.BasicAffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A thread's ops run on its device, and arrays follow them there. No array is bound to a device. */
public final class RustAffinityManager extends BasicAffinityManager {
    private static volatile Runnable beforeCounting;

    /** Has the observer run whenever ND4J asks for the number of devices. */
    public static void observe(Runnable observer) {
        beforeCounting = observer;
    }

    @Override
    public int getNumberOfDevices() {
        Runnable observer = beforeCounting;
        if (observer != null) {
            observer.run();
        }
        return Devices.count();
    }

    @Override
    public Integer getDeviceForCurrentThread() {
        return Devices.current();
    }

    @Override
    public Integer getDeviceForThread(long threadId) {
        return Devices.ofThread(threadId);
    }

    /** As on nd4j-native, it does nothing without a GPU. */
    @Override
    public void unsafeSetDevice(Integer device) {
        if (Devices.ARE_GPUS) {
            Devices.choose(device);
        }
    }

    @Override
    public Integer getDeviceForArray(INDArray array) {
        return isPlaced(array) ? new Placement(array.data()).device() : Devices.current();
    }

    private static boolean isPlaced(INDArray array) {
        return Devices.ARE_GPUS && array != null && !array.isEmpty() && !array.isCompressed();
    }

    @Override
    public void touch(INDArray array) {}

    @Override
    public void touch(DataBuffer buffer) {}

    @Override
    public INDArray replicateToDevice(Integer device, INDArray array) {
        return array == null ? null : on(device, () -> array.dup(array.ordering()));
    }

    @Override
    public DataBuffer replicateToDevice(Integer device, DataBuffer buffer) {
        return buffer == null ? null : on(device, () -> ensured(buffer.dup(), Location.DEVICE));
    }

    private <T> T on(Integer device, Supplier<T> work) {
        int own = Devices.current();
        unsafeSetDevice(device);
        try {
            return work.get();
        } finally {
            unsafeSetDevice(own);
        }
    }

    @Override
    public void ensureLocation(INDArray array, Location location) {
        if (isPlaced(array)) {
            ensured(array.data(), location);
        }
    }

    private static DataBuffer ensured(DataBuffer buffer, Location location) {
        if (Devices.ARE_GPUS && location != Location.DEVICE) {
            new Placement(buffer).readOnHost();
        }
        if (Devices.ARE_GPUS && location != Location.HOST) {
            new Placement(buffer).readOnDevice();
        }
        return buffer;
    }

    @Override
    public Location getActiveLocation(INDArray array) {
        if (!isPlaced(array)) {
            return Location.EVERYWHERE;
        }
        Placement placement = new Placement(array.data());
        if (placement.isFreshOnHost()) {
            return placement.isFreshOnDevice() ? Location.EVERYWHERE : Location.HOST;
        }
        return Location.DEVICE;
    }
}
