package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;

/**
 * The state of a random generator. It is two words, which travel with each call. Threads may share it, as they do through a
 * {@code Distribution}, so whoever draws holds its monitor from reading the words until it has advanced them.
 */
public class GeneratorState {
    private static final long NODE_SALT = 0xFFFFFFFFDEADBEEFL;
    private static final long NODE_FOR_ZERO = 1298567341;

    private long seed;
    private long root;
    private long node;

    protected GeneratorState() {}

    public final synchronized void setSeed(long newSeed) {
        seed = newSeed;
        setStates(newSeed, newSeed ^ NODE_SALT);
    }

    public final synchronized long getSeed() {
        return seed;
    }

    public synchronized void setStates(long newRoot, long newNode) {
        root = newRoot;
        node = newNode == 0 && !Native.usesPhilox() ? NODE_FOR_ZERO : newNode;
    }

    public final synchronized long rootState() {
        return root;
    }

    public final synchronized long nodeState() {
        return node;
    }

    /** Takes the words that an op left. Only seeding changes the root, or gives the node that goes with it. */
    final synchronized void advanceTo(long newRoot, long newNode) {
        if (newRoot != root || newNode == (newRoot ^ NODE_SALT)) {
            setSeed(newRoot);
        }
        node = newNode;
    }

    /** Returns the root word to a caller that holds the monitor. */
    protected final long root() {
        return root;
    }

    /** Advances past one scalar draw, and returns the node word to make it from. The caller holds the monitor. */
    protected final long step() {
        long drawn = node;
        node = Native.randomStep(drawn);
        return drawn;
    }
}
