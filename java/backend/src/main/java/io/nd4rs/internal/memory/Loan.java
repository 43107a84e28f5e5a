package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The time for which a raw pointer to a region is in use. Reads and writes through it leave no ticks, so meanwhile ops
 * on a GPU copy the region in before they run, and out afterwards.
 */
final class Loan {
    private final Region region;
    private final AtomicBoolean isOpen = new AtomicBoolean(Devices.ARE_GPUS);

    Loan(Region region) {
        this.region = region;
        if (Devices.ARE_GPUS) {
            Native.storageBeginLoan(region.storage().handle(), region.offset(), region.bytes());
            Reference.reachabilityFence(region);
        }
    }

    /** Lends a region until {@code borrower} is collected. */
    static <T> T to(T borrower, Region region) {
        if (Devices.ARE_GPUS && !region.storage().isBorrowed()) {
            Loan loan = new Loan(region);
            Reclaimer.watch(borrower, 0, unused -> loan.end());
        }
        return borrower;
    }

    Region region() {
        return region;
    }

    void end() {
        if (isOpen.getAndSet(false)) {
            Native.storageEndLoan(region.storage().handle(), region.offset(), region.bytes());
            Reference.reachabilityFence(region);
        }
    }
}
