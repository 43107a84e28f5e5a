package io.nd4rs.internal.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.Deallocator;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.memory.pointers.PointersPair;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * ND4J's workspace policies over Rust's memory. The base class decides where each allocation goes. Arrays hold the
 * storage that they were cut from, so none can reach unmapped memory, however stale it is, and the
 * {@link Block} tells each when its place has gone to another.
 */
public final class RustWorkspace extends Nd4jWorkspace {
    /** A circular workspace's consumers lag its producer by up to this many steps. */
    private static final int PINNED_STEPS = 2;

    /** Without an initialiser, because the base constructor sets it through {@link #init}. */
    private Block block;

    /** What the block adds to ND4J's {@link AllocationsTracker}. */
    private AtomicLong trackedBytes;

    /** The base class calls {@link #alloc} again when it wraps round a ring, and that call lends no pointer. */
    private boolean isPlacing;

    RustWorkspace(WorkspaceConfiguration configuration, String id) {
        super(MappedFiles.prepared(configuration), id);
    }

    @Override
    protected void init() {
        super.init();
        if (workspaceConfiguration.getPolicyLocation() == LocationPolicy.MMAP) {
            block = new Block(Storage.mapFile(tempFile.toPath()));
            currentSize.compareAndSet(0, block.whole().bytes());
        } else if (currentSize.get() > 0) {
            block = new Block(Storage.allocate(currentSize.get(), false));
            isInit.set(true);
            track(block.whole());
        } else {
            return;
        }
        workspace.setHostPointer(new PagedPointer(block.whole().address()));
    }

    /** Counts the block until it is released or, if its thread just drops the workspace, collected. */
    private void track(Region newBlock) {
        AtomicLong bytes = new AtomicLong(newBlock.bytes());
        AllocationsTracker.getInstance().markAllocated(AllocationKind.WORKSPACE, 0, bytes.get());
        Reclaimer.watch(newBlock.storage(), 0, unused -> untrack(bytes));
        trackedBytes = bytes;
    }

    private static void untrack(AtomicLong bytes) {
        AllocationsTracker.getInstance().markReleased(AllocationKind.WORKSPACE, 0, bytes.getAndSet(0));
    }

    /** Returns whether the base class would go round a circular workspace for ever, looking for this much room. */
    private boolean exceedsRing(long bytes) {
        long size = currentSize.get();
        return workspaceType == Type.CIRCULAR
                && initialBlockSize.get() == 0
                && size > 0
                && bytes > size - size % alignmentBase;
    }

    /** Allocates for a buffer. */
    public Region allocate(long bytes, boolean zeroed) {
        // The base class would look for nothing in a missing or full block, and never free what it allocates while
        // turned off.
        if ((bytes == 0 && (block == null || hostOffset.get() > currentSize.get())) || !isUsed.get()) {
            return Region.allocate(bytes, zeroed);
        }
        if (exceedsRing(bytes)) {
            if (workspaceConfiguration.getPolicySpill() == SpillPolicy.FAIL) {
                throw new ND4JIllegalStateException(
                        "Workspace " + id + " has " + currentSize + " bytes in all, and cannot allocate " + bytes);
            }
            return Region.allocate(bytes, zeroed);
        }
        Region region = placeInScope(bytes);
        if (region == null) {
            region = placeByPolicy(bytes);
        }
        if (zeroed) {
            region.zero();
        }
        return region;
    }

    /**
     * The common case of the base class's rules, without its pointer objects and fences. Only its own thread allocates in a
     * workspace. Returns null in any other case.
     */
    private Region placeInScope(long bytes) {
        long start = hostOffset.get();
        long taken = padded(bytes);
        // A file's last array must not spill for want of padding.
        long needed = tempFile == null ? taken : bytes;
        if (workspaceType != Type.SCOPED
                || start + needed > currentSize.get()
                || isDebug.get()
                || Nd4j.getWorkspaceManager().getDebugMode() != DebugMode.DISABLED) {
            return null;
        }
        cycleAllocations.lazySet(cycleAllocations.get() + taken);
        hostOffset.lazySet(start + taken);
        deviceOffset.lazySet(start + taken);
        return block.take(start, bytes);
    }

    private Region placeByPolicy(long bytes) {
        PagedPointer placed = place(bytes);
        if (placed.getOriginalPointer() instanceof Anchor) {
            Anchor apart = (Anchor) placed.getOriginalPointer();
            RawAllocations.disown(apart);
            return Region.partOf(apart.region().storage(), apart.region().offset(), bytes);
        }
        return block.take(placed.address() - block.whole().address(), bytes);
    }

    /** The base class pads less before M2, and would learn a size that is too small for {@link #placeInScope}. */
    private static long padded(long bytes) {
        return (bytes + alignmentBase - 1) & -alignmentBase;
    }

    private PagedPointer place(long bytes) {
        isPlacing = true;
        try {
            return super.alloc(padded(bytes), MemoryKind.HOST, DataType.INT8, false);
        } finally {
            isPlacing = false;
        }
    }

    @Override
    public PagedPointer alloc(long bytes, MemoryKind kind, DataType type, boolean initialize) {
        if (isPlacing) {
            return place(bytes);
        }
        return new PagedPointer(allocate(bytes, initialize).lend(0, bytes / Math.max(type.width(), 1)));
    }

    @Override
    public synchronized void destroyWorkspace(boolean extended) {
        super.destroyWorkspace(extended);
        clearPinnedAllocations(extended);
        if (block != null) {
            release(block.whole());
            block = null;
        }
        if (trackedBytes != null) {
            untrack(trackedBytes);
        }
        // A mapping outlasts its file's name. Where the system refuses, the file still goes when the JVM exits.
        if (tempFile != null && workspaceConfiguration.getTempFilePath() == null) {
            tempFile.delete();
        }
    }

    @Override
    protected void clearExternalAllocations() {
        externalAllocations.forEach(this::release);
        externalAllocations.clear();
        externalCount.set(0);
        spilledAllocationsSize.set(0);
    }

    @Override
    protected void clearPinnedAllocations(boolean all) {
        while (!pinnedAllocations.isEmpty()
                && (all || pinnedAllocations.element().getAllocationCycle() + PINNED_STEPS < stepsCount.get())) {
            PointersPair oldest = pinnedAllocations.remove();
            pinnedCount.decrementAndGet();
            pinnedAllocationsSize.addAndGet(-oldest.getRequiredMemory());
            release(oldest);
        }
    }

    private void release(PointersPair allocation) {
        release(((Anchor) allocation.getHostPointer().getOriginalPointer()).region());
    }

    /** A circular workspace's arrays have no scope and may still be in use, so its memory waits for the collector. */
    private void release(Region region) {
        if (workspaceType != Type.CIRCULAR) {
            region.close();
        }
    }

    @Override
    protected void resetWorkspace() {
        reset();
    }

    @Override
    public long getPrimaryOffset() {
        return getHostOffset();
    }

    @Override
    public String getUniqueId() {
        return guid;
    }

    /** Has nothing to do: each storage is released when it is collected. */
    @Override
    public Deallocator deallocator() {
        return () -> {};
    }

    @Override
    public int targetDevice() {
        return 0;
    }
}
