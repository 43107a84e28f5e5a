package io.nd4rs.internal.memory;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.Pointer;

/** Memory that lives until it is released, whether or not its pointer is reachable. */
public final class RawAllocations {
    private static final Map<Long, Loan> BY_ADDRESS = new ConcurrentHashMap<>();

    private RawAllocations() {}

    public static Pointer allocate(long bytes, boolean zeroed) {
        if (bytes < 0) {
            throw new IllegalArgumentException("Cannot allocate " + bytes + " bytes");
        }
        // At least one byte, so that every allocation has an address of its own.
        Region region = Region.allocate(Math.max(bytes, 1), zeroed);
        BY_ADDRESS.put(region.address(), new Loan(region));
        return new Anchor(region, 0, bytes);
    }

    /** Ends the manual lifetime of an allocation, which from now on lasts while its region is reachable. */
    static void disown(Anchor allocation) {
        BY_ADDRESS.remove(allocation.address()).end();
    }

    public static void release(Pointer pointer) {
        Loan loan = BY_ADDRESS.remove(pointer.address());
        if (loan == null && !pointer.isNull()) {
            throw new IllegalArgumentException("This pointer is not a live result of MemoryManager.allocate");
        }
        if (loan != null) {
            loan.end();
            loan.region().exported().close();
            pointer.setNull();
        }
    }
}
