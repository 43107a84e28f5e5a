package io.nd4rs.internal.array;

import io.nd4rs.internal.unbuilt.Unbuilt;
import java.io.File;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The factory's readers and writer of NumPy's formats. */
abstract class NumpyMethods extends CreationOverloads {
    NumpyMethods(DataType type, char order) {
        super(type, order);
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
}
