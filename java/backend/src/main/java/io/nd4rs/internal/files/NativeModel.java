package io.nd4rs.internal.files;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Reclaimer;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A model that Rust has read from an ONNX file. The arrays that it gives are new, and lie outside any workspace. */
public final class NativeModel implements AutoCloseable {
    private final long handle;

    private NativeModel(long handle) {
        this.handle = handle;
        Reclaimer.watch(this, handle, Native::modelRelease);
    }

    public static NativeModel read(Path file) {
        return new NativeModel(Native.modelReadFile(file.toString()));
    }

    public static NativeModel read(byte[] file) {
        return new NativeModel(Native.modelReadBytes(file));
    }

    /** Makes something of the text and the form of each input or output. */
    public <T> List<T> ports(boolean areOutputs, BiFunction<String, long[], T> port) {
        return using(model -> IntStream.range(0, Native.modelPortCount(model, areOutputs))
                .mapToObj(index -> port.apply(
                        Native.modelPortText(model, areOutputs, index), Native.modelPortForm(model, areOutputs, index)))
                .collect(Collectors.toUnmodifiableList()));
    }

    /** Runs on the calling thread's device. The inputs and the outputs are in the model's order. */
    public Map<String, INDArray> run(List<INDArray> inputs) {
        long[] results = new long[1];
        Runnable call = () -> FileOutput.lend(
                inputs, words -> results[0] = using(it -> Native.modelRun(it, Devices.current(), words)));
        try {
            call.run();
        } catch (DeviceFullError full) {
            full.retry(call);
        }
        return FileInput.takeNamed(results[0]);
    }

    /** The file's graph without its constants, as {@code rust/onnx/src/outline.rs} describes it. */
    public byte[] outline() {
        return using(Native::modelOutline);
    }

    /** The constant that has this id in the outline. */
    public INDArray constant(int id) {
        return FileInput.takeNamed(using(model -> Native.modelConstant(model, id)))
                .get("");
    }

    private <T> T using(LongFunction<T> action) {
        try {
            return action.apply(handle);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Frees the weights, once the runs that are under way have ended. */
    @Override
    public void close() {
        Native.modelClose(handle);
        Reference.reachabilityFence(this);
    }
}
