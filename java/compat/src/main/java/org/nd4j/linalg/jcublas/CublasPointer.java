package org.nd4j.linalg.jcublas;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.impl.AtomicAllocator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.jcublas.context.CudaContext;

/**
 * The address of an array's first element on the device, for a caller's own cuBLAS or cuSOLVER call. The array keeps its
 * strides. After a call that writes it, pass it to {@link AtomicAllocator#registerAction}.
 */
@SuppressWarnings("try") // Callers of the original catch what its close declares.
public class CublasPointer implements AutoCloseable {
    private final INDArray array;
    private final Pointer devicePointer;
    private boolean isResult;

    /** Brings the device's copy up to date. */
    public CublasPointer(INDArray array, CudaContext context) {
        this.array = array;
        devicePointer = AtomicAllocator.getInstance().getPointer(array, context);
    }

    public Pointer getDevicePointer() {
        return devicePointer;
    }

    public Pointer getHostPointer() {
        return AtomicAllocator.getInstance().getHostPointer(array);
    }

    public boolean isResultPointer() {
        return isResult;
    }

    /** A mark for the caller's own use. */
    public void setResultPointer(boolean isResult) {
        this.isResult = isResult;
    }

    /** Has nothing to do, as the memory is the array's. */
    public void destroy() {}

    @Override
    public void close() throws Exception {
        destroy();
    }

    public static void free(CublasPointer... pointers) {
        for (CublasPointer pointer : pointers) {
            pointer.destroy();
        }
    }
}
