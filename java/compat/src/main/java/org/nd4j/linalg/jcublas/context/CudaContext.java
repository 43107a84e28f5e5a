package org.nd4j.linalg.jcublas.context;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;
import org.nd4j.jita.allocator.pointers.CudaPointer;
import org.nd4j.jita.allocator.pointers.cuda.cublasHandle_t;
import org.nd4j.jita.allocator.pointers.cuda.cudaStream_t;
import org.nd4j.jita.allocator.pointers.cuda.cusolverDnHandle_t;

/**
 * The calling thread's queue of work on its device. Asking for the stream or a handle makes the device's primary
 * context the current one. Without a GPU that throws.
 */
public class CudaContext {
    private final int deviceId = Devices.current();

    public int getDeviceId() {
        return deviceId;
    }

    /** Returns the stream on which this thread's ops run. */
    public cudaStream_t getOldStream() {
        return new cudaStream_t(new CudaPointer(Native.gpuStream(deviceId)));
    }

    /** Copies use the same stream. */
    public cudaStream_t getSpecialStream() {
        return getOldStream();
    }

    /** Returns a handle that is set to this thread's stream, and must stay so. */
    public cublasHandle_t getCublasHandle() {
        return new cublasHandle_t(new CudaPointer(Native.gpuBlasHandle(deviceId)));
    }

    /** Returns a handle that is set to this thread's stream, and must stay so. */
    public cusolverDnHandle_t getSolverHandle() {
        return new cusolverDnHandle_t(new CudaPointer(Native.gpuSolverHandle(deviceId)));
    }

    /** Waits for all queued ops. */
    public void syncOldStream() {
        Devices.synchronize();
    }

    public void syncSpecialStream() {
        syncOldStream();
    }
}
