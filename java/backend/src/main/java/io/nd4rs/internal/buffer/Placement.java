package io.nd4rs.internal.buffer;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Anchor;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Region;
import java.lang.ref.Reference;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/** Where one buffer's bytes are, on the host and on the device, and which side has their latest contents. */
public final class Placement {
    private static final int HOST = -1;

    private final RegionBuffer buffer;

    public Placement(DataBuffer buffer) {
        this.buffer = RegionBuffer.own(buffer);
    }

    public DataBuffer buffer() {
        return buffer;
    }

    public long bytes() {
        return buffer.length() * buffer.getElementSize();
    }

    private long start(Region memory) {
        if (buffer.firstByte() + bytes() > memory.bytes()) {
            throw new IllegalStateException("This view no longer fits the buffer that it was made from");
        }
        return memory.offset() + buffer.firstByte();
    }

    /** Returns whether the buffer was copied to the constant space, even if that has been rewound since. */
    public boolean isInConstantSpace() {
        return buffer.constantAddress != 0;
    }

    /** Returns the address of the buffer's copy in the space as it is now, or 0. The caller holds the space's lock. */
    long copyToConstantSpace() {
        // A view could not learn of writes through its root.
        if (buffer.originalDataBuffer() == null && !hasCurrentConstantCopy()) {
            Region memory = buffer.region();
            buffer.constantAddress =
                    Native.constantPlace(Devices.current(), memory.storage().handle(), start(memory), bytes());
            buffer.constantGeneration = ConstantSpace.generation();
            buffer.constantDevice = Devices.current();
            Reference.reachabilityFence(memory);
        }
        return buffer.constantAddress;
    }

    /** Points at the device's copy, or at the place in the constant space that it last had. No tick changes. */
    public Pointer devicePointer() {
        long constantAddress = buffer.constantAddress;
        if (constantAddress == 0) {
            return ordinaryDevicePointer();
        }
        Native.constantFlush(buffer.constantDevice);
        return new PagedPointer(constantAddress);
    }

    /** Points at a copy on the device that is up to date. */
    public Pointer freshDevicePointer() {
        if (hasCurrentConstantCopy()) {
            return devicePointer();
        }
        readOnDevice();
        return ordinaryDevicePointer();
    }

    private boolean hasCurrentConstantCopy() {
        return isInConstantSpace()
                && buffer.constantGeneration == ConstantSpace.generation()
                && buffer.constantDevice == Devices.current();
    }

    /** Waits for the ops that write the buffer, since the caller may use the pointer on any stream. */
    private Pointer ordinaryDevicePointer() {
        Region memory = exported();
        long address = acquireDevice(memory, 0, Native.READ);
        if (Devices.ARE_GPUS && isFresh(Devices.current())) {
            // Puts this thread's stream behind another's that wrote.
            readOnDevice();
        }
        Devices.synchronize();
        return new Anchor(memory, address - memory.address(), bytes());
    }

    /** Points at the host's copy. No tick changes, so whoever writes there must call {@link #wroteOnHost}. */
    public Pointer hostPointer() {
        return new Anchor(exported(), buffer.firstByte(), bytes());
    }

    private Region exported() {
        Region memory = buffer.region();
        memory.storage().markExported();
        return memory;
    }

    public void readOnHost() {
        acquireHost(Native.READ);
    }

    public void wroteOnHost() {
        acquireHost(Native.OVERWRITE);
    }

    public void readOnDevice() {
        acquireDevice(buffer.region(), Native.READ);
    }

    public void wroteOnDevice() {
        if (hasCurrentConstantCopy()) {
            throw new IllegalStateException("A device cannot write to the constant space");
        }
        acquireDevice(buffer.regionFor(Native.OVERWRITE), Native.OVERWRITE);
    }

    private void acquireHost(int intent) {
        Region memory = buffer.regionFor(intent);
        memory.storage().acquireHost(start(memory), bytes(), intent);
    }

    private void acquireDevice(Region memory, int intent) {
        acquireDevice(memory, bytes(), intent);
    }

    /** Returns the buffer's address on the device. */
    private long acquireDevice(Region memory, long bytes, int intent) {
        long handle = memory.storage().handle();
        long start = start(memory);
        try {
            return Native.storageAcquireDevice(handle, Devices.current(), start, bytes, intent);
        } catch (DeviceFullError full) {
            full.retry(() -> Native.storageAcquireDevice(handle, Devices.current(), start, bytes, intent));
            return Native.storageAcquireDevice(handle, Devices.current(), start, bytes, intent);
        } finally {
            Reference.reachabilityFence(memory);
        }
    }

    public boolean isFreshOnHost() {
        return isFresh(HOST);
    }

    public boolean isFreshOnDevice() {
        return hasCurrentConstantCopy() || isFresh(Devices.current());
    }

    /** Returns a device that has the latest contents, by preference this thread's, which is also where they would go. */
    public int device() {
        int own = Devices.current();
        return isFresh(own)
                ? own
                : IntStream.range(0, Devices.count())
                        .filter(this::isFresh)
                        .findFirst()
                        .orElse(own);
    }

    private boolean isFresh(int device) {
        Region memory = buffer.region();
        boolean isFresh = Native.storageIsFresh(memory.storage().handle(), device, start(memory), bytes());
        Reference.reachabilityFence(memory);
        return isFresh;
    }
}
