package io.nd4rs.internal.buffer;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.AddressSpace;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.RustWorkspace;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.BaseDataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/**
 * Where a buffer's memory is, how long it lives, and access to single elements.
 *
 * <p>A root buffer holds a region. A view holds only its root and its offset from the root's start, so it follows the
 * root through a close or a reallocation.
 */
public abstract class RegionBuffer extends BaseDataBuffer {
    private static final long serialVersionUID = 1;

    private transient RegionBuffer root;

    /** Of a root only, and null once it is closed. */
    private transient Region region;

    /** Of a root only. */
    private transient boolean hasViews;

    /** Of a root only. */
    private transient boolean wasCast;

    /** Of a root only. */
    private transient boolean isPassing;

    /** Of a root only: a cache shares it, so it must neither change nor close. */
    private transient boolean frozen;

    /** Of a root only: where an up-to-date copy was put in a device's constant space, or 0, and the space's generation when it was made. */
    transient volatile long constantAddress;

    transient long constantGeneration;
    transient int constantDevice;

    private transient boolean isPlaceholder;

    RegionBuffer() {}

    /** Returns a buffer that ND4J passed, which must be one of ours and not compressed. */
    public static RegionBuffer own(DataBuffer buffer) {
        if (buffer instanceof RegionBuffer) {
            return (RegionBuffer) buffer;
        }
        throw new IllegalArgumentException("An uncompressed buffer of this backend is needed, not "
                + (buffer == null ? "null" : "a " + buffer.getClass().getSimpleName()));
    }

    /** Allocates in {@code workspace}, or outside any if that is null. UTF8 gets empty strings, outside any. */
    public static RegionBuffer allocateAny(DataType type, long count, boolean zeroed, MemoryWorkspace workspace) {
        return type == DataType.UTF8 ? Utf8Buffer.blank(count) : RustBuffer.allocate(type, count, zeroed, workspace);
    }

    /**
     * Returns a buffer for {@code Nd4j.empty()}, since {@code Nd4j.read} expects one after every shape. It counts as
     * shared, so that SameDiff never takes that one array for its own to reuse.
     */
    public static RegionBuffer placeholder(DataType type) {
        RegionBuffer buffer = allocateAny(type, 0, true, null);
        buffer.isPlaceholder = true;
        buffer.hasViews = true;
        buffer.setConstant(true);
        return buffer;
    }

    /** Returns a view of {@code count} elements. {@code start} counts from the root, and not from this buffer. */
    public abstract RegionBuffer view(long start, long count);

    /** Returns how many elements an array may have in this buffer, which for UTF8 is not its length. */
    public long elementCount() {
        return length;
    }

    /** Returns the distance in bytes from the start of the region. */
    final long firstByte() {
        return offset * elementSize;
    }

    /** Makes the contents final, for this buffer's root and all its views. */
    public final void freeze() {
        setConstant(true);
        root.frozen = true;
    }

    /** Makes this a root over all of {@code memory}, which is in {@code workspace} unless that is null. */
    final void becomeRoot(DataType newType, long newLength, Region memory, MemoryWorkspace workspace) {
        beforeChange();
        describe(newType, newLength, 0, newLength);
        root = this;
        region = memory;
        wrappedDataBuffer = null;
        originalBuffer = null;
        released = false;
        attached = workspace != null;
        parentWorkspace = workspace;
        workspaceGenerationId = workspace == null ? 0 : workspace.getGenerationId();
    }

    /** Makes this a view. As everywhere in ND4J, {@code start} counts from the root and not from {@code parent}. */
    final void becomeView(RegionBuffer parent, DataType newType, long start, long newLength) {
        root = parent.root;
        long room = parent.lastRegion().bytes() / Elements.width(newType);
        if (start < 0 || newLength < 0 || newLength > room - start) {
            throw new IllegalArgumentException(
                    "A view of " + newLength + " elements from " + start + " does not fit a buffer of " + room);
        }
        describe(newType, newLength, start, room);
        wrappedDataBuffer = root;
        originalBuffer = root;
        // A view of the bytes is this package's own tool, and gone before anybody asks.
        root.hasViews |= newType == root.type;
    }

    private void describe(DataType newType, long newLength, long start, long rootLength) {
        type = newType;
        elementSize = (byte) Elements.width(newType);
        length = newLength;
        offset = start;
        originalOffset = start;
        underlyingLength = rootLength;
        allocationMode = AllocationMode.MIXED_DATA_TYPES;
    }

    /** Allocates in the workspace if it is a real one, and becomes the root of that memory. */
    final void allocateRoot(DataType newType, long newLength, boolean zeroed, MemoryWorkspace workspace) {
        int width = Elements.width(newType);
        if (newLength < 0 || newLength > Long.MAX_VALUE >> 8) {
            throw new IllegalArgumentException("A buffer cannot have " + newLength + " elements");
        }
        if (workspace instanceof RustWorkspace) {
            becomeRoot(newType, newLength, ((RustWorkspace) workspace).allocate(newLength * width, zeroed), workspace);
        } else {
            becomeRoot(newType, newLength, Region.allocate(newLength * width, zeroed), null);
        }
    }

    final boolean hasMemory() {
        return root != null && root.region != null;
    }

    /** Returns the root's memory. Every way to the elements starts here. */
    public final Region region() {
        Region memory = lastRegion();
        if (memory.isReused()) {
            throw reusedError();
        }
        return memory;
    }

    private IllegalStateException reusedError() {
        return new IllegalStateException("This array is from an earlier cycle of workspace "
                + root.parentWorkspace.getId() + ", which has given its memory to another. "
                + "Call detach() or leverage() on an array that must last.");
    }

    /** Returns where the root's memory is, or was until its workspace reused it. */
    private Region lastRegion() {
        Region memory = root.region;
        if (memory == null) {
            throw new IllegalStateException("This buffer, or the one that it is a view of, was closed");
        }
        return memory;
    }

    /** As {@link #region}, for an access with one of {@link Native}'s intents. */
    public final Region regionFor(int intent) {
        if (intent != Native.READ) {
            root.beforeChange();
        }
        return region();
    }

    private void beforeChange() {
        if (frozen) {
            throw frozenError();
        }
        if (constantAddress != 0) {
            constantAddress = 0;
        }
    }

    @Override
    public final void setConstant(boolean isConstant) {
        super.setConstant(isConstant || root.frozen);
    }

    private static IllegalStateException frozenError() {
        return new IllegalStateException("This buffer is a cached constant, which others share. Change a dup() of it.");
    }

    /** Returns whether this is a view, or has ever had one. */
    public final boolean isShared() {
        return root.hasViews;
    }

    public final void markAsCast() {
        root.wasCast = true;
    }

    /** Returns whether an array over this memory has been assigned to or from one of another type. */
    public final boolean wasCast() {
        return root.wasCast;
    }

    public final void markAsPassing() {
        root.isPassing = true;
    }

    /** Returns whether this memory is a result that a gradient graph has made on its way. */
    public final boolean isPassing() {
        return root.isPassing;
    }

    /** Returns the workspace that this buffer has outlived, if any. Circular workspaces have no scope to outlive. */
    public final MemoryWorkspace outlivedWorkspace() {
        MemoryWorkspace workspace = root.parentWorkspace;
        boolean isInScope = workspace == null
                || (workspace.isScopeActive() && workspace.getGenerationId() == root.workspaceGenerationId)
                || workspace.getWorkspaceType() == MemoryWorkspace.Type.CIRCULAR;
        return isInScope ? null : workspace;
    }

    /** Checks an index, readies its element for Java, and returns its address. */
    private long locate(Region memory, long index, int intent) {
        long at = (offset + index) * elementSize;
        // The second test matters only after the root has shrunk.
        if (index < 0 || index >= length || at + elementSize > memory.bytes()) {
            throw new IndexOutOfBoundsException("Index " + index + " is outside a buffer of length " + length);
        }
        memory.acquireElement(at, elementSize, intent);
        return memory.address() + at;
    }

    @Override
    public final double getDouble(long index) {
        Region memory = region();
        long at = locate(memory, index, Native.READ);
        double value = Elements.getDouble(type, memory.storage().windowOn(at), AddressSpace.index(at));
        memory.storage().confirmDirectRead();
        Reference.reachabilityFence(memory);
        return value;
    }

    @Override
    public final long getLong(long index) {
        Region memory = region();
        long at = locate(memory, index, Native.READ);
        long value = Elements.getLong(type, memory.storage().windowOn(at), AddressSpace.index(at));
        memory.storage().confirmDirectRead();
        Reference.reachabilityFence(memory);
        return value;
    }

    @Override
    public final void put(long index, double value) {
        Region memory = regionFor(Native.OVERWRITE);
        long at = locate(memory, index, Native.OVERWRITE);
        memory.storage().announceDirectWrite();
        Elements.putDouble(type, memory.storage().windowOn(at), AddressSpace.index(at), value);
        Reference.reachabilityFence(memory);
    }

    @Override
    public final void put(long index, long value) {
        Region memory = regionFor(Native.OVERWRITE);
        long at = locate(memory, index, Native.OVERWRITE);
        memory.storage().announceDirectWrite();
        Elements.putLong(type, memory.storage().windowOn(at), AddressSpace.index(at), value);
        Reference.reachabilityFence(memory);
    }

    @Override
    public final void put(long index, float value) {
        put(index, (double) value);
    }

    @Override
    public final void put(long index, int value) {
        put(index, (long) value);
    }

    @Override
    public final void put(long index, boolean value) {
        put(index, value ? 1L : 0L);
    }

    @Override
    public final float getFloat(long index) {
        return (float) getDouble(index);
    }

    @Override
    public final int getInt(long index) {
        return type.isFPType() ? (int) getDouble(index) : (int) getLong(index);
    }

    @Override
    protected final short getShort(long index) {
        return (short) getLong(index);
    }

    /** The base class would squeeze these two types through a float. */
    @Override
    public final Number getNumber(long index) {
        return type == DataType.UINT32 || type == DataType.UINT64 ? (Number) getLong(index) : super.getNumber(index);
    }

    @Override
    protected final double getDoubleUnsynced(long index) {
        return getDouble(index);
    }

    @Override
    protected final float getFloatUnsynced(long index) {
        return getFloat(index);
    }

    @Override
    protected final long getLongUnsynced(long index) {
        return getLong(index);
    }

    @Override
    protected final int getIntUnsynced(long index) {
        return getInt(index);
    }

    /** Points at the root's start, even for a view, as ND4J's callers expect. */
    @Override
    public final Pointer pointer() {
        // JavaCPP takes a pointer without a length for one element, which BinarySerde would read back as a scalar.
        if (isPlaceholder) {
            throw new IllegalStateException(
                    "Nd4j.empty() has no memory to point at, and BinarySerde cannot store it: use Nd4j.write");
        }
        return Pointers.typed(type, region(), 0, capacity());
    }

    @Override
    public final Pointer addressPointer() {
        Region memory = region();
        return Pointers.typed(type, memory, offset, Math.max(0, Math.min(length, capacity() - offset)));
    }

    @Override
    public final Indexer indexer() {
        return Pointers.indexer(type, addressPointer());
    }

    @Override
    public final long address() {
        return region().exported().address();
    }

    @Override
    public final long capacity() {
        return lastRegion().bytes() / elementSize;
    }

    @Override
    protected final ByteBuffer wrappedBuffer() {
        if (root.frozen) {
            return region().asByteBuffer().asReadOnlyBuffer().order(ByteOrder.nativeOrder());
        }
        return regionFor(Native.WRITE).asByteBuffer();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final boolean sameUnderlyingData(DataBuffer other) {
        return other instanceof RegionBuffer && ((RegionBuffer) other).root == root;
    }

    @Override
    public final boolean isInScope() {
        return root.parentWorkspace == null || root.parentWorkspace.isScopeActive();
    }

    @Override
    public final void close() {
        if (!wasClosed()) {
            super.close();
        }
    }

    @Override
    protected final void release() {
        if (frozen) {
            throw frozenError();
        }
        Region memory = region;
        released = true;
        region = null;
        if (memory != null) {
            memory.close();
        }
    }

    @Override
    public final void syncToPrimary() {
        Region memory = region();
        memory.storage().acquireHost(memory.offset(), memory.bytes(), Native.READ);
    }

    @Override
    public final void syncToSpecial() {
        if (Devices.ARE_GPUS) {
            new Placement(this).readOnDevice();
        }
    }

    /** Every constructor sets the type through {@link #describe}. */
    @Override
    protected final void initTypeAndSize() {}
}
