package org.nd4j.linalg.jcublas.context;

import io.nd4rs.internal.memory.Devices;
import org.nd4j.linalg.factory.Nd4j;

/** A thread's queue of work on its device. */
public class CudaContext {
    private final int deviceId = Devices.current();

    public int getDeviceId() {
        return deviceId;
    }

    /** Waits for all queued ops. */
    public void syncOldStream() {
        Nd4j.getExecutioner().commit();
    }

    public void syncSpecialStream() {
        syncOldStream();
    }
}
