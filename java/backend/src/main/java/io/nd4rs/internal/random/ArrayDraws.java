package io.nd4rs.internal.random;

import io.nd4rs.internal.exec.GeneratorState;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** A generator's draws of whole arrays, which have the default type, or INT for integers. */
@SuppressWarnings("try") // Random.close declares Exception.
abstract class ArrayDraws extends GeneratorState implements Random {
    /** Draws from 0 to {@code most}, both included. */
    abstract void fillWithIntegers(INDArray target, long most);

    static void checkBound(int bound) {
        if (bound <= 0) {
            throw new IllegalArgumentException("The bound must be positive, but is " + bound);
        }
    }

    private INDArray integers(int most, long[] shape) {
        INDArray target = Nd4j.createUninitialized(DataType.INT32, shape, Nd4j.order());
        fillWithIntegers(target, most);
        return target;
    }

    private INDArray uniform(INDArray target) {
        return Nd4j.getExecutioner().exec(new UniformDistribution(target, 0.0, 1.0), this);
    }

    private INDArray gaussian(INDArray target) {
        return Nd4j.getExecutioner().exec(new GaussianDistribution(target, 0.0, 1.0), this);
    }

    @Override
    public INDArray nextGaussian(int[] shape) {
        return nextGaussian(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextGaussian(char order, int[] shape) {
        return gaussian(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextGaussian(long[] shape) {
        return nextGaussian(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextGaussian(char order, long[] shape) {
        return gaussian(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextDouble(int[] shape) {
        return nextDouble(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextDouble(char order, int[] shape) {
        return uniform(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextDouble(long[] shape) {
        return nextDouble(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextDouble(char order, long[] shape) {
        return uniform(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextFloat(int[] shape) {
        return nextFloat(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextFloat(char order, int[] shape) {
        return uniform(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextFloat(long[] shape) {
        return nextFloat(Nd4j.order(), shape);
    }

    @Override
    public INDArray nextFloat(char order, long[] shape) {
        return uniform(Nd4j.createUninitialized(shape, order));
    }

    @Override
    public INDArray nextInt(int[] shape) {
        return nextInt(ArrayUtil.toLongArray(shape));
    }

    @Override
    public INDArray nextInt(long[] shape) {
        return integers(Integer.MAX_VALUE, shape);
    }

    @Override
    public INDArray nextInt(int bound, int[] shape) {
        return nextInt(bound, ArrayUtil.toLongArray(shape));
    }

    @Override
    public INDArray nextInt(int bound, long[] shape) {
        checkBound(bound);
        return integers(bound - 1, shape);
    }

    @Override
    public void nextBytes(byte[] bytes) {
        if (bytes.length == 0) {
            return;
        }
        try (INDArray drawn = Nd4j.createUninitializedDetached(DataType.INT8, bytes.length)) {
            fillWithIntegers(drawn, 0xFF);
            drawn.data().asNio().get(bytes);
        }
    }
}
