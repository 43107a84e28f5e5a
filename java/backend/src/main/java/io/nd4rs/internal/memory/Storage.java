package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.bytedeco.javacpp.Pointer;

/**
 * The Java owner of one Rust storage. Its addresses stay mapped for as long as this object is reachable, even after
 * {@link #close}, so whoever uses the handle or an address must keep it reachable meanwhile.
 */
public final class Storage {
    /** For memory that can be written unseen. */
    public static final long UNKNOWN_WRITE_COUNT = -1;

    private static final int MUST_ASK_TO_WRITE = Native.STALE_ON_HOST | Native.FRESH_ON_DEVICE | Native.WATCHED;

    private static final Object SEVERAL = new Object();

    private final long handle;
    private final long address;
    private final long bytes;

    /** The window on the first byte, which nearly always shows them all. */
    private final ByteBuffer window;

    /** The window on the Rust object, whose first byte says whether Rust must be told of an access. */
    private final ByteBuffer residencyWindow;

    /** The pointer whose memory this is, if it is borrowed. */
    private final Pointer lender;

    /** Whether JavaCPP owns the lender's memory. It then stops counting references once it has freed that. */
    private final boolean lenderIsCounted;

    /** Not volatile: Rust checks again, a direct read checks afterwards, and a direct write is announced. */
    private boolean closed;

    /** Whether Rust has been told of a raw address. Not volatile, since telling it twice does no harm. */
    private boolean isExported;

    /** The thread that has written elements directly, or SEVERAL, or null. It changes under the lock. */
    private Object writer;

    private Storage(long handle, Pointer lender) {
        this.handle = handle;
        this.lender = lender;
        lenderIsCounted = lender != null && lender.referenceCount() >= 0;
        address = Native.storageAddress(handle);
        bytes = Native.storageSize(handle);
        window = AddressSpace.window(address);
        residencyWindow = AddressSpace.window(handle);
    }

    /** Allocates, and starts a collection if the budget says so. */
    public static Storage allocate(long bytes, boolean zeroed) {
        return allocate(() -> Native.storageAllocate(bytes, zeroed), Native::storageRelease);
    }

    /** As {@link #allocate(long, boolean)}, for a storage that another native method makes.  */
    public static Storage adopt(LongSupplier maker) {
        return allocate(maker, Native::storageRelease);
    }

    static Storage allocate(LongSupplier allocator, LongConsumer release) {
        CollectionBudget.beforeAllocation();
        return owning(allocator.getAsLong(), null, release);
    }

    /** Wraps memory that is valid while {@code lender} is reachable. */
    public static Storage borrow(long address, long bytes, Pointer lender) {
        return owning(Native.storageBorrow(address, bytes), lender, Native::storageRelease);
    }

    static Storage mapFile(Path file) {
        return owning(Native.storageMapFile(file.toAbsolutePath().toString()), null, Native::storageRelease);
    }

    /** Wraps a storage that is part of another Rust object, which {@code release} gives up by {@code ownerHandle}. */
    public static Storage within(long handle, long ownerHandle, LongConsumer release) {
        Storage storage = new Storage(handle, null);
        Reclaimer.watch(storage, ownerHandle, release);
        CollectionBudget.beforeAllocation();
        return storage;
    }

    private static Storage owning(long handle, Pointer lender, LongConsumer release) {
        Storage storage = new Storage(handle, lender);
        Reclaimer.watch(storage, handle, release);
        return storage;
    }

    public long handle() {
        requireLender();
        return handle;
    }

    /** Returns whether this is a caller's memory, which Rust takes to be on loan for good. */
    boolean isBorrowed() {
        return lender != null;
    }

    private void requireLender() {
        // ND4J passes a cast of the caller's pointer, which keeps its address after a close but shares the count.
        if (lenderIsCounted && lender.referenceCount() < 0) {
            throw new IllegalStateException("This buffer wraps a pointer that has been closed");
        }
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
    }

    /** Returns a number that differs after any later write, or {@link #UNKNOWN_WRITE_COUNT}. */
    public long writeCount() {
        long count = Native.storageWriteCount(handle);
        Reference.reachabilityFence(this);
        return count;
    }

    /** Returns the buffer in which {@link AddressSpace#index} finds an address inside this storage. */
    public ByteBuffer windowOn(long at) {
        return AddressSpace.windowNumber(at) == AddressSpace.windowNumber(address) ? window : AddressSpace.window(at);
    }

    /** Readies a range for Java to read or write directly. It calls Rust only if a device or a watcher must know. */
    public void acquireHost(long offset, long length, int intent) {
        requireOpen();
        requireLender();
        int mustAsk = intent == Native.READ ? Native.STALE_ON_HOST : MUST_ASK_TO_WRITE;
        if ((residencyWindow.get(AddressSpace.index(handle)) & mustAsk) != 0) {
            Native.storageAcquireHost(handle, offset, length, intent);
        }
        Reference.reachabilityFence(this);
    }

    /** Must come before a raw address is handed out. From then on the memory may be written unseen. */
    public void markExported() {
        if (!isExported) {
            Native.storageMarkExported(handle());
            isExported = true;
        }
        Reference.reachabilityFence(this);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This buffer's memory was released, by close() or by its workspace");
        }
    }

    /** Throws if a close may have passed the memory to another array before the value just read was read. */
    public void confirmDirectRead() {
        VarHandle.loadLoadFence();
        requireOpen();
    }

    /** Must come before each direct write, which no pin protects. It costs a lock only the first time. */
    public void announceDirectWrite() {
        if (writer != Thread.currentThread() && writer != SEVERAL) {
            addWriter();
        }
    }

    private synchronized void addWriter() {
        requireOpen();
        writer = writer == null ? Thread.currentThread() : SEVERAL;
    }

    /** Gives the contents up. If another thread may be about to write, no array gets the addresses while it can. */
    void close() {
        boolean isContested;
        synchronized (this) {
            closed = true;
            isContested = writer != null && writer != Thread.currentThread();
        }
        if (isContested) {
            Native.storageCloseContested(handle);
        } else {
            Native.storageClose(handle);
        }
        Reference.reachabilityFence(this);
    }
}
