package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Cuts small allocations from per-thread slabs, so that they need neither a JNI call nor a phantom reference each.
 *
 * <p>One kept array keeps its whole slab. The number of slabs is therefore bounded, and beyond it small arrays get blocks
 * of their own.
 */
final class Slabs {
    static final int LARGEST_ALLOCATION = 512;

    private static final int SLAB_BYTES = 16 << 10;
    private static final int MOST_SLABS = (96 << 20) / SLAB_BYTES;
    private static final int ALIGNMENT = 16;

    private static final AtomicInteger LIVE_SLABS = new AtomicInteger();
    private static final ThreadLocal<Slabs> CURRENT = new PerThread<>(Slabs::new);

    private Storage slab;
    private int used = SLAB_BYTES;

    private Slabs() {}

    /** Returns zeroed memory, or null if there are too many slabs. */
    static Region allocate(int bytes) {
        Slabs own = CURRENT.get();
        if (bytes >= SLAB_BYTES - own.used && !own.renew()) {
            return null;
        }
        Region region = Region.partOf(own.slab, own.used, bytes);
        own.used += (bytes + ALIGNMENT - 1) & -ALIGNMENT;
        return region;
    }

    private boolean renew() {
        if (LIVE_SLABS.get() >= MOST_SLABS) {
            return false;
        }
        slab = Storage.allocate(() -> Native.storageAllocateSlab(SLAB_BYTES), Slabs::release);
        LIVE_SLABS.incrementAndGet();
        used = 0;
        return true;
    }

    private static void release(long handle) {
        Native.storageRelease(handle);
        LIVE_SLABS.decrementAndGet();
    }
}
