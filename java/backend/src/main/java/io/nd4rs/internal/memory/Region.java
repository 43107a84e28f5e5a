package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes of one allocation: all of a storage, or a part of a slab or of a workspace's block. */
public final class Region {
    private static final long NEIGHBOURHOOD = 64 << 10;

    private final Storage storage;
    private final long offset;
    private final long bytes;
    private final boolean ownsStorage;

    /** Null unless this is a part of a workspace's block. */
    private final Lap lap;

    private Region(Storage storage, long offset, long bytes, boolean ownsStorage, Lap lap) {
        this.storage = storage;
        this.offset = offset;
        this.bytes = bytes;
        this.ownsStorage = ownsStorage;
        this.lap = lap;
    }

    public static Region allOf(Storage storage) {
        return new Region(storage, 0, storage.bytes(), true, null);
    }

    public static Region partOf(Storage storage, long offset, long bytes) {
        return partOf(storage, offset, bytes, null);
    }

    static Region partOf(Storage storage, long offset, long bytes, Lap lap) {
        if (offset < 0 || bytes < 0 || bytes > storage.bytes() - offset) {
            throw new IllegalStateException(bytes + " bytes at " + offset + " lie outside " + storage.bytes());
        }
        return new Region(storage, offset, bytes, false, lap);
    }

    /** Allocates outside any workspace. */
    public static Region allocate(long bytes, boolean zeroed) {
        Region small = bytes <= Slabs.LARGEST_ALLOCATION ? Slabs.allocate((int) bytes) : null;
        return small != null ? small : allOf(Storage.allocate(bytes, zeroed));
    }

    public Storage storage() {
        return storage;
    }

    /** Returns the distance in bytes from the start of the storage. */
    public long offset() {
        return offset;
    }

    public long bytes() {
        return bytes;
    }

    public long address() {
        return storage.address() + offset;
    }

    /** Returns whether a workspace has since given any of these bytes to another array. */
    public boolean isReused() {
        return lap != null && lap.hasLost(offset);
    }

    /** Gives the memory up for reuse, unless it shares its storage, which then goes with the last of its users. */
    public void close() {
        if (ownsStorage) {
            storage.close();
        }
    }

    void zero() {
        Native.storageZero(storage.handle(), offset, bytes);
        Reference.reachabilityFence(this);
    }

    /** Readies an element for Java. From a GPU its neighbours come too, or a loop would make a copy for each. */
    public void acquireElement(long at, int width, int intent) {
        if (Devices.ARE_GPUS) {
            long start = at - at % NEIGHBOURHOOD;
            storage.acquireHost(
                    offset + start,
                    Math.min(NEIGHBOURHOOD, bytes - start),
                    intent == Native.READ ? intent : Native.WRITE);
        } else {
            storage.acquireHost(offset + at, width, intent);
        }
    }

    /** Returns a pointer {@code skipped} bytes in, through which anything may be read or written while it is reachable. */
    public Anchor lend(long skipped, long elements) {
        return Loan.to(new Anchor(exported(), skipped, elements), this);
    }

    /** Readies the memory for a raw address, which shows the contents until the next op on a GPU. */
    public Region exported() {
        storage.acquireHost(offset, bytes, Native.WRITE);
        storage.markExported();
        return this;
    }

    /** Returns a native-order buffer over exactly this region, which keeps the memory mapped while it is reachable. */
    public ByteBuffer asByteBuffer() {
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalStateException("A NIO buffer holds at most 2 GiB, and this one has " + bytes + " bytes");
        }
        ByteBuffer buffer = Native.directBuffer(exported().address(), (int) bytes);
        Reclaimer.watch(buffer, 0, unused -> Reference.reachabilityFence(this));
        return Loan.to(buffer, this).order(ByteOrder.nativeOrder());
    }
}
