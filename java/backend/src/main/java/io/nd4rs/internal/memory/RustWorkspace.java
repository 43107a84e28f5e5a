package io.nd4rs.internal.memory;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.Deallocator;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.memory.pointers.PointersPair;

/**
 * ND4J's workspace policies over Rust's memory. The base class decides where each allocation goes. Arrays hold the
 * storage that they were cut from, so none can reach unmapped memory, however stale it is.
 */
public final class RustWorkspace extends Nd4jWorkspace {
    /** A circular workspace's consumers lag its producer by up to this many steps. */
    private static final int PINNED_STEPS = 2;

    /** Without an initialiser, because the base constructor sets it through {@link #init}. */
    private Region block;

    RustWorkspace(WorkspaceConfiguration configuration, String id) {
        super(configuration, id);
    }

    @Override
    protected void init() {
        super.init();
        if (workspaceConfiguration.getPolicyLocation() == LocationPolicy.MMAP) {
            block = Region.allOf(Storage.mapFile(tempFile.toPath()));
            currentSize.set(block.bytes());
        } else if (currentSize.get() > 0) {
            block = Region.allOf(Storage.allocate(currentSize.get(), false));
            isInit.set(true);
        } else {
            return;
        }
        workspace.setHostPointer(new PagedPointer(block.address()));
    }

    /** Allocates for a buffer. */
    public Region allocate(long bytes, boolean zeroed) {
        PagedPointer placed = super.alloc(bytes, MemoryKind.HOST, DataType.INT8, false);
        Region region;
        if (placed.getOriginalPointer() instanceof Anchor) {
            Anchor apart = (Anchor) placed.getOriginalPointer();
            RustMemoryManager.disown(apart);
            region = Region.partOf(apart.region().storage(), apart.region().offset(), bytes);
        } else {
            region = Region.partOf(block.storage(), placed.address() - block.address(), bytes);
        }
        if (zeroed) {
            region.zero();
        }
        return region;
    }

    @Override
    public PagedPointer alloc(long bytes, MemoryKind kind, DataType type, boolean initialize) {
        return new PagedPointer(
                new Anchor(allocate(bytes, initialize).exported(), 0, bytes / Math.max(type.width(), 1)));
    }

    @Override
    public synchronized void destroyWorkspace(boolean extended) {
        super.destroyWorkspace(extended);
        clearPinnedAllocations(extended);
        if (block != null) {
            release(block);
            block = null;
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
