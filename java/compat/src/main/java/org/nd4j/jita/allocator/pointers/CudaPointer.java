package org.nd4j.jita.allocator.pointers;

import org.bytedeco.javacpp.Pointer;

/** An address that the backend owns. */
public class CudaPointer extends Pointer {
    public CudaPointer(long address) {
        this.address = address;
    }

    public CudaPointer(Pointer pointer) {
        this(pointer.address());
    }
}
