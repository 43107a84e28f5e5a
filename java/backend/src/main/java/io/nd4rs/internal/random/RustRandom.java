package io.nd4rs.internal.random;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** ND4J's generator: seeding, and draws of single numbers. */
public final class RustRandom extends ArrayDraws {
    /** nd4j-native's unit values are multiples of this. */
    private static final double COARSE_STEP = 0x1p-23;

    /** Below this, such steps would show in the tail of a Gaussian. */
    private static final double TAIL = 0x1p-16;

    /** Gaussians come in pairs, of which Philox keeps no spare. */
    private double spareGaussian = Double.NaN;

    public RustRandom() {
        this(freshSeed(), 0);
    }

    /** The clock would give threads that start together the same numbers. */
    private static long freshSeed() {
        return ThreadLocalRandom.current().nextLong();
    }

    /** ND4J's factory looks for this signature. There is no buffer to size. */
    public RustRandom(long seed, long bufferSize) {
        setSeed(seed);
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
    public void reSeed() {
        setSeed(freshSeed());
    }

    @Override
    public void reSeed(long newSeed) {
        setSeed(newSeed);
    }

    @Override
    public synchronized void setStates(long newRoot, long newNode) {
        super.setStates(newRoot, newNode);
        spareGaussian = Double.NaN;
    }

    @Override
    void fillWithIntegers(INDArray target, long most) {
        OpCall.of(OpTable.named("random_integers")).ints(most).generator(this).into(target);
    }

    @Override
    public synchronized int nextInt() {
        return Native.randomInt(root(), step());
    }

    @Override
    public int nextInt(int bound) {
        checkBound(bound);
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
        long span = (long) bound - from;
        if (span <= 0) {
            throw new IllegalArgumentException("The bound must be above " + from + ", but is " + bound);
        }
        // The remainder of 63 bits favours no result by more than 2^-31.
        return (int) (from + (span > Integer.MAX_VALUE ? nextLong() % span : nextInt((int) span)));
    }

    @Override
    public synchronized long nextLong() {
        return Native.randomLong(root(), step());
    }

    @Override
    public boolean nextBoolean() {
        return nextInt() % 2 == 0;
    }

    @Override
    public synchronized float nextFloat() {
        return Native.randomFloat(root(), step());
    }

    @Override
    public synchronized double nextDouble() {
        return Native.randomDouble(root(), step());
    }

    @Override
    public synchronized double nextGaussian() {
        double spare = spareGaussian;
        spareGaussian = Double.NaN;
        if (!Double.isNaN(spare)) {
            return spare;
        }
        double reach = nextUnitOfGaussian();
        double angle = 2 * Math.PI * nextUnitOfGaussian();
        if (reach == 0) {
            return nextGaussian();
        }
        double radius = Math.sqrt(-2 * Math.log(reach));
        spareGaussian = Native.usesPhilox() ? Double.NaN : radius * Math.sin(angle);
        return radius * Math.cos(angle);
    }

    /** Two coarse values make a sound Gaussian, and the same one as on nd4j-native. */
    private double nextUnitOfGaussian() {
        double unit = nextDouble();
        return unit < TAIL || Native.usesPhilox() ? unit : Math.floor(unit / COARSE_STEP) * COARSE_STEP;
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
