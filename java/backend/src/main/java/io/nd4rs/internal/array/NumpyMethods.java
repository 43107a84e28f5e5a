package io.nd4rs.internal.array;

import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.files.FileOutput;
import java.io.File;
import java.io.FileNotFoundException;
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
        return FileOutput.npy(array);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        return FileInput.npy(file);
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer pointer) {
        return FileInput.npy(pointer);
    }

    @Override
    public INDArray createFromNpyPointer(Pointer pointer) {
        return FileInput.npy(pointer);
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) throws FileNotFoundException {
        if (!file.isFile()) {
            throw new FileNotFoundException(file + " is not a file");
        }
        return FileInput.npz(file);
    }
}
