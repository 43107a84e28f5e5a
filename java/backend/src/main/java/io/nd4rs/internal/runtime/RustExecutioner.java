package io.nd4rs.internal.runtime;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.codec.Messages;
import io.nd4rs.internal.codec.Registration;
import io.nd4rs.internal.dl4j.HelperLookup;
import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.exec.CastPlaceholders;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpListing;
import io.nd4rs.internal.exec.OpObjects;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.OpWatch;
import io.nd4rs.internal.exec.PassingResults;
import io.nd4rs.internal.exec.Profiling;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Bandwidth;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.aggregates.Aggregate;
import org.nd4j.linalg.api.ops.aggregates.Batch;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's way to ops, gradient messages and the caches. Each method hands its work to a lower floor. */
public final class RustExecutioner extends DefaultOpExecutioner implements NativeArrays.Factory {
    private final TADManager tadManager = new RustTadManager();

    /** The thread that is logging the environment, as ND4J does when it starts. A first look at the stack would slow that. */
    private volatile Thread printer;

    /** ND4J makes its executioner once, when it has chosen this backend. */
    public RustExecutioner() {
        Registration.replaceUpstreamCodecs();
        Registration.makeDefaultLossless();
        if (System.getProperty(HelperLookup.DISABLING_PROPERTY) == null) {
            System.setProperty(HelperLookup.DISABLING_PROPERTY, "false");
        }
    }

    @Override
    public INDArray exec(Op op, OpContext context) {
        return OpObjects.execute(op, context, null);
    }

    @Override
    public INDArray exec(Op op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(ScalarOp op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(BroadcastOp op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(ReduceOp op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(Variance op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(IndexAccumulation op) {
        return OpObjects.execute(op, null, null);
    }

    @Override
    public INDArray exec(RandomOp op, Random random) {
        return OpObjects.execute(op, null, random);
    }

    @Override
    public INDArray[] exec(CustomOp op) {
        return exec(op, null);
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        return OpObjects.execute(op, context);
    }

    @Override
    public void exec(Aggregate op) {
        throw Unbuilt.feature("the aggregate op " + op.name());
    }

    @Override
    public void exec(List<Aggregate> batch) {
        batch.forEach(this::exec);
    }

    @Override
    public <T extends Aggregate> void exec(Batch<T> batch) {
        batch.getAggregates().forEach(this::exec);
    }

    /** A null boundary sets no bound. */
    @Override
    public INDArray thresholdEncode(INDArray values, double threshold, Integer boundary) {
        int most = boundary == null ? Integer.MAX_VALUE : boundary;
        return Profiling.wantsOps()
                ? super.thresholdEncode(values, threshold, most)
                : Messages.thresholdEncode(values, threshold, most, RustBuffer.currentWorkspace());
    }

    @Override
    public INDArray thresholdDecode(INDArray words, INDArray target) {
        return Profiling.wantsOps() ? super.thresholdDecode(words, target) : Messages.thresholdDecode(words, target);
    }

    @Override
    public long bitmapEncode(INDArray values, INDArray words, double threshold) {
        return Profiling.wantsOps()
                ? super.bitmapEncode(values, words, threshold)
                : Messages.bitmapEncode(values, words, threshold);
    }

    @Override
    public INDArray bitmapDecode(INDArray words, INDArray target) {
        return Profiling.wantsOps() ? super.bitmapDecode(words, target) : Messages.bitmapDecode(words, target);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op) {
        return OpObjects.outputShapes(op, null);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        return OpObjects.outputShapes(op, context);
    }

    @Override
    public Map<String, CustomOpDescriptor> getCustomOperations() {
        return OpListing.INSTANCE;
    }

    @Override
    public RustNDArray over(DataBuffer buffer, InternedShape shape) {
        return RustNDArray.over(buffer, shape);
    }

    @Override
    public RustNDArray allocate(InternedShape shape, boolean zeroed, MemoryWorkspace workspace) {
        return RustNDArray.allocate(shape, zeroed, workspace);
    }

    @Override
    public OpContext buildContext() {
        return OpObjects.newContext();
    }

    /** Does not wait: each access waits for what it must, and ND4J calls this hundreds of times in a training step. */
    @Override
    public void commit() {}

    @Override
    public ExecutionerType type() {
        return ExecutionerType.NATIVE_CPU;
    }

    @Override
    public Properties getEnvironmentInformation() {
        Optional<String> seeker = printer == Thread.currentThread() ? Optional.empty() : Caller.helperSeeker();
        if (seeker.isPresent()) {
            return HelperLookup.environmentFor(seeker.get());
        }
        Properties properties = super.getEnvironmentInformation();
        // DL4J and SameDiff choose their code paths by this value.
        properties.put(Nd4jEnvironment.BACKEND_KEY, "CPU");
        properties.put(Nd4jEnvironment.OMP_THREADS_KEY, Native.threads());
        properties.put(Nd4jEnvironment.BLAS_THREADS_KEY, Native.threads());
        properties.put(Nd4jEnvironment.BLAS_VENDOR_KEY, "nd4j-rust");
        properties.put(
                Nd4jEnvironment.HOST_FREE_MEMORY_KEY, Runtime.getRuntime().freeMemory());
        return properties;
    }

    @Override
    public void printEnvironmentInformation() {
        printer = Thread.currentThread();
        try {
            super.printEnvironmentInformation();
        } finally {
            printer = null;
        }
    }

    @Override
    public void enableDebugMode(boolean on) {
        debug.set(on);
        Nd4j.getEnvironment().setDebug(on);
    }

    @Override
    public void enableVerboseMode(boolean on) {
        verbose.set(on);
        Nd4j.getEnvironment().setVerbose(on);
    }

    @Override
    public TADManager getTADManager() {
        return tadManager;
    }

    @Override
    public TadPack tadShapeInfoAndOffsets(INDArray array, int[] dimensions) {
        Pair<DataBuffer, DataBuffer> pair = tadManager.getTADOnlyShapeInfo(array, dimensions);
        return new TadPack(pair.getFirst(), pair.getSecond());
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] strides, long elementWiseStride, char order, DataType type, boolean empty) {
        return createShapeInfo(shape, strides, elementWiseStride, order, type, ShapeCache.extras(type, empty));
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] strides, long elementWiseStride, char order, DataType type, long extras) {
        return ShapeCache.of(shape, strides, elementWiseStride, order, extras).buffer();
    }

    @Override
    public DataBuffer createConstantBuffer(long[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    @Override
    public DataBuffer createConstantBuffer(double[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    /** SameDiff asks only whether this exceeds 1, and recycles the memory if it does not. */
    @Override
    public int useCount(DataBuffer buffer) {
        boolean isShared = buffer instanceof RegionBuffer && ((RegionBuffer) buffer).isShared();
        return isShared || CastPlaceholders.mayBeOne(buffer) || PassingResults.includes(buffer) ? 2 : 1;
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // The op takes ND4J's own numbering.
    public void scatterUpdate(
            ScatterUpdate.UpdateOp op, INDArray array, INDArray indices, INDArray updates, int[] axes) {
        long count = axes.length == 0 ? indices.length() : updates.tensorsAlongDimension(axes.clone());
        if (count != indices.length()) {
            throw new IllegalStateException("There are " + count + " updates for " + indices.length() + " indices");
        }
        long[] ints = LongStream.concat(
                        LongStream.of(op.ordinal(), axes.length),
                        Arrays.stream(axes).asLongStream())
                .toArray();
        OpCall.of(OpTable.named("scatter_update"), array, updates, indices)
                .ints(ints)
                .into(array);
    }

    @Override
    public INDArrayStatistics inspectArray(INDArray array) {
        return OpWatch.inspect(array);
    }

    @Override
    @SuppressWarnings("deprecation") // BANDWIDTH has no other switch.
    public void setProfilingMode(ProfilingMode mode) {
        super.setProfilingMode(mode);
        Bandwidth.track(mode == ProfilingMode.BANDWIDTH);
    }

    @Override
    public String getString(DataBuffer buffer, long index) {
        if (!(buffer instanceof Utf8Buffer)) {
            throw new IllegalArgumentException("Only a UTF8 buffer has strings, and this is " + buffer.dataType());
        }
        return ((Utf8Buffer) buffer).getString(index);
    }

    @Override
    public void registerGraph(long id, Pointer graph) {
        throw Unbuilt.feature("libnd4j's graph executor");
    }
}
