package io.nd4rs.internal.random;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.util.Arrays;
import org.bytedeco.javacpp.Pointer;

/** The state of a generator that draws nd4j-native's numbers. It is two words, which travel with each call. */
public final class RustRandom extends ArrayDraws {
    private static final long NODE_SALT = 0xFFFFFFFFDEADBEEFL;
    private static final long NODE_FOR_ZERO = 1298567341;

    private long seed;
    private long root;
    private long node;

    /** Gaussians come in pairs. Seeding does not drop the spare one, as on nd4j-native. */
    private double spareGaussian = Double.NaN;

    public RustRandom() {
        this(System.currentTimeMillis(), 0);
    }

    /** ND4J's factory looks for this signature. There is no buffer to size. */
    public RustRandom(long seed, long bufferSize) {
        setSeed(seed);
    }

    /** Seed 0 means the clock. */
    @Override
    public void setSeed(long newSeed) {
        seed = newSeed;
        setStates(newSeed, newSeed ^ NODE_SALT);
    }

    @Override
    public void setSeed(int newSeed) {
        setSeed((long) newSeed);
    }

    /** nd4j-native turns every array into seed 0, which cannot be repeated. */
    @Override
    public void setSeed(int[] words) {
        setSeed(Arrays.hashCode(words));
    }

    @Override
    public long getSeed() {
        return seed;
    }

    @Override
    public void reSeed() {
        setSeed(System.currentTimeMillis());
    }

    @Override
    public void reSeed(long newSeed) {
        setSeed(newSeed);
    }

    @Override
    public void setStates(long newRoot, long newNode) {
        root = newRoot == 0 ? System.currentTimeMillis() : newRoot;
        node = newNode == 0 ? NODE_FOR_ZERO : newNode;
    }

    /** Takes the node word that an op left. */
    public void advanceTo(long newNode) {
        node = newNode;
    }

    @Override
    public long rootState() {
        return root;
    }

    @Override
    public long nodeState() {
        return node;
    }

    private long bits(int index) {
        return Integer.toUnsignedLong(Native.randomBits(root, node, index));
    }

    @Override
    public int nextInt() {
        long value = bits(1);
        node = Native.randomStep(node);
        return (int) (value > Integer.MAX_VALUE ? value % Integer.MAX_VALUE : value);
    }

    @Override
    public int nextInt(int bound) {
        if (bound <= 0) {
            throw new IllegalArgumentException("The bound must be positive, but is " + bound);
        }
        long value = nextInt();
        if (Integer.bitCount(bound) == 1) {
            return (int) ((bound * value) >> 31);
        }
        // A draw from the last, incomplete block of the range would favour small results.
        while (value - value % bound + bound > 1L << 31) {
            value = nextInt();
        }
        return (int) (value % bound);
    }

    @Override
    public int nextInt(int from, int bound) {
        return from + nextInt(bound - from);
    }

    @Override
    public long nextLong() {
        long value = bits(1) << 32 | bits(0);
        node = Native.randomStep(node);
        return value < 0 ? Long.remainderUnsigned(value, Long.MAX_VALUE) : value;
    }

    @Override
    public boolean nextBoolean() {
        return nextInt() % 2 == 0;
    }

    @Override
    public float nextFloat() {
        float value = Native.randomUnit(root, node, 1);
        node = Native.randomStep(node);
        return value;
    }

    @Override
    public double nextDouble() {
        return nextFloat();
    }

    @Override
    public double nextGaussian() {
        double spare = spareGaussian;
        spareGaussian = Double.NaN;
        if (!Double.isNaN(spare)) {
            return spare;
        }
        double reach = nextDouble();
        double angle = 2 * Math.PI * nextDouble();
        if (reach == 0) {
            return nextGaussian();
        }
        double radius = Math.sqrt(-2 * Math.log(reach));
        spareGaussian = radius * Math.sin(angle);
        return radius * Math.cos(angle);
    }

    @Override
    public void nextBytes(byte[] bytes) {
        throw Unbuilt.feature("Random.nextBytes");
    }

    /** Points nowhere, since the state travels with each op. Given null, ND4J's distributions would sample in Java. */
    @Override
    public Pointer getStatePointer() {
        return new Pointer();
    }

    @Override
    public long getPosition() {
        return 0;
    }

    @Override
    public void close() {}
}
