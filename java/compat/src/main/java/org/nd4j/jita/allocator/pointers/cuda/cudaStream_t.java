package org.nd4j.jita.allocator.pointers.cuda;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.pointers.CudaPointer;

/** A CUDA stream. It lives as long as the process. */
public class cudaStream_t extends CudaPointer {
    public cudaStream_t(Pointer pointer) {
        super(pointer);
    }
}
