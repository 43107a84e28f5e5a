package org.nd4j.jita.allocator.pointers.cuda;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.pointers.CudaPointer;

/** A handle of cuSOLVER's dense routines. It lives as long as the process. */
public class cusolverDnHandle_t extends CudaPointer {
    public cusolverDnHandle_t(Pointer pointer) {
        super(pointer);
    }
}
