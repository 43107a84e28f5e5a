package io.nd4rs.internal.memory;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.Pointer;

/**
 * A JavaCPP pointer that keeps a region's memory mapped. A pointer cast from another holds on to it only if that one has
 * a deallocator, so this borrows an idle one; every typed pointer made from an anchor then keeps the anchor reachable.
 */
public final class Anchor extends Pointer {
    private static final Pointer WITH_DEALLOCATOR = new Pointer(ByteBuffer.allocateDirect(1));

    private final Region region;

    /** Points {@code skipped} bytes into the region, with room for {@code elements} of whatever it is cast to. */
    public Anchor(Region region, long skipped, long elements) {
        super(WITH_DEALLOCATOR);
        this.region = region;
        address = region.address() + skipped;
        capacity = elements;
        limit = elements;
    }

    Region region() {
        return region;
    }

    /** The memory belongs to its buffer, so no pointer can free it. */
    @Override
    public void deallocate(boolean deallocate) {}
}
