package org.nd4j.jita.allocator.pointers;

import org.bytedeco.javacpp.Pointer;

/** A buffer's two addresses. */
public class PointersPair {
    private final Pointer devicePointer;
    private final Pointer hostPointer;

    public PointersPair(Pointer devicePointer, Pointer hostPointer) {
        this.devicePointer = devicePointer;
        this.hostPointer = hostPointer;
    }

    public Pointer getDevicePointer() {
        return devicePointer;
    }

    public Pointer getHostPointer() {
        return hostPointer;
    }
}
