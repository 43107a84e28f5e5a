package io.nd4rs.internal.array;

import io.nd4rs.internal.unbuilt.Unbuilt;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The factory's methods that sort, shuffle, split and merge arrays. */
abstract class RearrangingMethods extends NumpyMethods {
    RearrangingMethods(DataType type, char order) {
        super(type, order);
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        throw Unbuilt.feature("accumulate");
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        throw Unbuilt.feature("average");
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        throw Unbuilt.feature("average");
    }

    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        throw Unbuilt.feature("average");
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        throw Unbuilt.feature("average");
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... dimensions) {
        throw Unbuilt.feature("shuffle");
    }

    @Override
    public void shuffle(INDArray array, Random random, int... dimensions) {
        throw Unbuilt.feature("shuffle");
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        throw Unbuilt.feature("shuffle");
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        throw Unbuilt.feature("sort");
    }

    @Override
    public INDArray sort(INDArray array, boolean descending, int... dimensions) {
        throw Unbuilt.feature("sort");
    }

    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw Unbuilt.feature("sortCooIndices");
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        throw Unbuilt.feature("tear");
    }
}
