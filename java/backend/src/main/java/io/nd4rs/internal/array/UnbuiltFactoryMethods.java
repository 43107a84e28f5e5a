package io.nd4rs.internal.array;

import io.nd4rs.internal.unbuilt.Unbuilt;
import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The factory's methods that this backend lacks. Each throws an exception that names it. */
abstract class UnbuiltFactoryMethods extends CreationOverloads {
    UnbuiltFactoryMethods(DataType type, char order) {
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
    public Pointer convertToNumpy(INDArray array) {
        throw Unbuilt.feature("convertToNumpy");
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        throw Unbuilt.feature("createFromNpyFile");
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer pointer) {
        throw Unbuilt.feature("createFromNpyHeaderPointer");
    }

    @Override
    public INDArray createFromNpyPointer(Pointer pointer) {
        throw Unbuilt.feature("createFromNpyPointer");
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) {
        throw Unbuilt.feature("createFromNpzFile");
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
