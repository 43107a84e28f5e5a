package io.nd4rs.internal.random;

import io.nd4rs.internal.unbuilt.Unbuilt;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** A generator's draws of whole arrays, which have the default type. */
@SuppressWarnings("try") // Random.close declares Exception.
abstract class ArrayDraws implements Random {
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
        throw Unbuilt.feature("Random.nextInt with a shape");
    }

    @Override
    public INDArray nextInt(long[] shape) {
        throw Unbuilt.feature("Random.nextInt with a shape");
    }

    @Override
    public INDArray nextInt(int bound, int[] shape) {
        throw Unbuilt.feature("Random.nextInt with a shape");
    }

    @Override
    public INDArray nextInt(int bound, long[] shape) {
        throw Unbuilt.feature("Random.nextInt with a shape");
    }
}
