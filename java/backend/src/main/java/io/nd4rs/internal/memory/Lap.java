package io.nd4rs.internal.memory;

/**
 * One pass of a workspace through its block, from the start upwards. It knows which of the bytes that it handed out a
 * later pass has handed out again.
 *
 * <p>Only the workspace's thread writes. The fields are not volatile, since a reader that is not ordered after an
 * allocation races with that allocation's contents too.
 */
final class Lap {
    private final Block block;

    /** Where this lap's last allocation ends. */
    long end;

    /** The furthest that any later lap came, not counting the block's current one. */
    long overtakenTo;

    Lap(Block block) {
        this.block = block;
    }

    /** Returns whether this lap's allocation at {@code start} has gone, in whole or in part, to another array. */
    boolean hasLost(long start) {
        Lap current = block.currentLap();
        return current != this && (start < current.end || start < overtakenTo);
    }
}
