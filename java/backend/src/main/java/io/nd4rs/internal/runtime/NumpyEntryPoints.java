package io.nd4rs.internal.runtime;

import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.unbuilt.UnbuiltNativeOps;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** libnd4j's way to the elements of an npy file in memory. */
abstract class NumpyEntryPoints extends UnbuiltNativeOps {
    @Override
    public Pointer loadNpyFromHeader(Pointer file) {
        return new Loaded(FileInput.npy(file));
    }

    /** The elements are a copy, in the file's order and this machine's byte order. */
    @Override
    public Pointer dataPointForNumpyStruct(Pointer loaded) {
        if (!(loaded instanceof Loaded) || loaded.isNull()) {
            throw new IllegalArgumentException("This pointer is not a live result of loadNpyFromHeader");
        }
        // An untyped pointer counts bytes, and keeps the typed one, and so the memory, reachable.
        return new Pointer(((Loaded) loaded).elements).capacity(((Loaded) loaded).bytes);
    }

    /** The memory goes with the last pointer to it. */
    @Override
    public void deleteNPArrayStruct(Pointer loaded) {
        loaded.setNull();
    }

    private static final class Loaded extends Pointer {
        final Pointer elements;
        final long bytes;

        Loaded(INDArray array) {
            elements = array.data().addressPointer();
            bytes = array.data().length() * array.data().getElementSize();
            address = elements.address();
        }
    }
}
