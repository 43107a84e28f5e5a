package io.nd4rs.onnx;

import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.files.FileOutput;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Reclaimer;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    private final long handle;
    private final List<Port> inputs;
    private final List<Port> outputs;

    private OnnxModel(long handle) {
        this.handle = handle;
        Reclaimer.watch(this, handle, Native::modelRelease);
        inputs = ports(false);
        outputs = ports(true);
    }

    /** Any external data must be in the file's folder. No file is needed once this returns. */
    public static OnnxModel load(Path file) {
        return new OnnxModel(Native.modelReadFile(file.toString()));
    }

    /** For a file that has no external data. */
    public static OnnxModel load(byte[] file) {
        return new OnnxModel(Native.modelReadBytes(Objects.requireNonNull(file)));
    }

    private List<Port> ports(boolean areOutputs) {
        return IntStream.range(0, Native.modelPortCount(handle, areOutputs))
                .mapToObj(index -> new Port(
                        Native.modelPortText(handle, areOutputs, index),
                        Native.modelPortForm(handle, areOutputs, index)))
                .collect(Collectors.toUnmodifiableList());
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
        long[] results = new long[1];
        Runnable call = () -> FileOutput.lend(
                inOrder(given), words -> results[0] = Native.modelRun(handle, Devices.current(), words));
        try {
            call.run();
        } catch (DeviceFullError full) {
            full.retry(call);
        } finally {
            Reference.reachabilityFence(this);
        }
        return FileInput.takeNamed(results[0]);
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
        Native.modelClose(handle);
        Reference.reachabilityFence(this);
    }
}
