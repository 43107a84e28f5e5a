package org.nd4j.jita.allocator.pointers.cuda;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.pointers.CudaPointer;

/** A handle of cuBLAS. It lives as long as the process. */
public class cublasHandle_t extends CudaPointer {
    public cublasHandle_t(Pointer pointer) {
        super(pointer);
    }
}
