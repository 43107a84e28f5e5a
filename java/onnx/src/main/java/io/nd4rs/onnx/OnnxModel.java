package io.nd4rs.onnx;

import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.internal.files.NativeModel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A model from an ONNX file, which runs on the calling thread's device. Any number of threads may use one at once.
 *
 * <p>A file that is damaged or cannot be opened gets an {@code ND4JIllegalStateException} that names the cause. One that
 * needs operators that are not built gets an {@code UnsupportedOperationException} that names them all.
 */
public final class OnnxModel implements AutoCloseable {
    static {
        // Loading a model may be a program's first use of ND4J.
        Nd4j.getBackend();
    }

    private final NativeModel model;
    private final List<Port> inputs;
    private final List<Port> outputs;

    private OnnxModel(NativeModel model) {
        this.model = model;
        inputs = model.ports(false, Port::new);
        outputs = model.ports(true, Port::new);
    }

    /** Any external data must be in the file's folder. No file is needed once this returns. */
    public static OnnxModel load(Path file) {
        return new OnnxModel(NativeModel.read(file));
    }

    /** For a file that has no external data. */
    public static OnnxModel load(byte[] file) {
        return new OnnxModel(NativeModel.read(Objects.requireNonNull(file)));
    }

    /** Weights that the file lists as inputs too are not among these. */
    public List<Port> inputs() {
        return inputs;
    }

    public List<Port> outputs() {
        return outputs;
    }

    /**
     * Returns every output, in the model's order, as a new array outside any workspace. The inputs may be views, and are
     * not changed.
     *
     * @throws IllegalArgumentException if an input is missing, is not the model's, or has the wrong type or shape
     */
    public Map<String, INDArray> run(Map<String, INDArray> given) {
        return model.run(inOrder(given));
    }

    /**
     * Returns a new graph that gives the same outputs for inputs of any size, to fine-tune, extend or save. It has copies
     * of the weights, and outlives this model.
     *
     * <p>Inputs become placeholders and floating-point weights become trainable variables. They, the outputs and the values
     * between have the file's names. An operator that ND4J's ops cannot spell becomes one op of this backend's, which has
     * no gradient.
     *
     * @throws UnsupportedOperationException naming all that cannot be converted, such as an input of no declared type
     */
    @SuppressWarnings("try")
    public SameDiff toSameDiff() {
        if (!Nd4jRelease.M2_1.isReached()) {
            throw new UnsupportedOperationException(
                    "toSameDiff needs ND4J " + Nd4jRelease.M2_1.version + ", but this is " + Nd4jRelease.FOUND.version);
        }
        try (MemoryWorkspace unused = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new Converter(new Outline(model), inputs, outputs).convert();
        }
    }

    private List<INDArray> inOrder(Map<String, INDArray> given) {
        for (String name : given.keySet()) {
            if (inputs.stream().noneMatch(input -> input.name().equals(name))) {
                throw new IllegalArgumentException("The model has no input '" + name + "'. It takes " + inputs);
            }
        }
        List<INDArray> arrays = new ArrayList<>();
        for (Port input : inputs) {
            INDArray array = given.get(input.name());
            if (array == null || array.isS() || array.isSparse()) {
                throw new IllegalArgumentException("The model needs a dense array of numbers for " + input);
            }
            arrays.add(array);
        }
        return arrays;
    }

    /** Frees the weights, once the runs that are under way have ended. Otherwise they go when this is collected. */
    @Override
    public void close() {
        model.close();
    }
}
