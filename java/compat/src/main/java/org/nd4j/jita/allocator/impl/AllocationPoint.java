package org.nd4j.jita.allocator.impl;

import io.nd4rs.internal.buffer.Placement;
import io.nd4rs.internal.memory.Devices;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.jita.allocator.enums.AllocationStatus;
import org.nd4j.jita.allocator.pointers.PointersPair;
import org.nd4j.linalg.api.buffer.DataBuffer;

/** One buffer's addresses, and which side has its latest contents. Without a GPU both sides are the same memory, under the same rules. */
public class AllocationPoint {
    private final Placement placement;

    AllocationPoint(DataBuffer buffer) {
        placement = new Placement(buffer);
    }

    public DataBuffer getBuffer() {
        return placement.buffer();
    }

    public long getNumberOfBytes() {
        return placement.bytes();
    }

    public int getDeviceId() {
        return placement.device();
    }

    public boolean isConstant() {
        return getBuffer().isConstant();
    }

    public AllocationStatus getAllocationStatus() {
        if (getBuffer().wasClosed()) {
            return AllocationStatus.DEALLOCATED;
        }
        if (placement.isInConstantSpace()) {
            return AllocationStatus.CONSTANT;
        }
        return Devices.ARE_GPUS && placement.isFreshOnDevice() ? AllocationStatus.DEVICE : AllocationStatus.HOST;
    }

    /** The form that 1.0.0-alpha has. */
    public PointersPair getPointers() {
        return new PointersPair(getDevicePointer(), getHostPointer());
    }

    /** For a buffer in the constant space, this is its address there, even after a purge has given that to another. */
    public Pointer getDevicePointer() {
        return placement.devicePointer();
    }

    public Pointer getHostPointer() {
        return placement.hostPointer();
    }

    public void tickHostRead() {
        placement.readOnHost();
    }

    public void tickHostWrite() {
        placement.wroteOnHost();
    }

    public void tickDeviceRead() {
        placement.readOnDevice();
    }

    public void tickDeviceWrite() {
        placement.wroteOnDevice();
    }

    /** Leaves both sides actual. */
    public void tickDeviceToHost() {
        tickHostRead();
        tickDeviceRead();
    }

    public boolean isActualOnHostSide() {
        return placement.isFreshOnHost();
    }

    public boolean isActualOnDeviceSide() {
        return placement.isFreshOnDevice();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(Object other) {
        return other instanceof AllocationPoint && ((AllocationPoint) other).getBuffer() == getBuffer();
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(getBuffer());
    }
}
