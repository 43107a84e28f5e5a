package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.ShapeCache;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.util.HashUtil;

/**
 * Shows each op to ND4J's profiler, once. An {@link OpCall} that no op object stands for gets a stand-in, so no path to
 * a kernel escapes the counts and the panic modes.
 */
public final class OpWatch {
    /** Whether this thread is within an op that the profiler has been told of. */
    private static final ThreadLocal<Boolean> WITHIN_OP = ThreadLocal.withInitial(() -> false);

    private OpWatch() {}

    static boolean wantsCall() {
        return Profiling.wantsOps() && !WITHIN_OP.get();
    }

    private static <T> T withinOp(Supplier<T> work) {
        boolean before = WITHIN_OP.get();
        WITHIN_OP.set(true);
        try {
            return work.get();
        } finally {
            WITHIN_OP.set(before);
        }
    }

    private static DefaultOpExecutioner hooks() {
        return (DefaultOpExecutioner) Nd4j.getExecutioner();
    }

    static INDArray legacy(Op op, OpContext context, Supplier<INDArray> work) {
        return withinOp(() -> {
            long start = hooks().profilingConfigurableHookIn(op, subArrayShape(op));
            INDArray result = work.get();
            hooks().profilingConfigurableHookOut(op, context, start);
            return result;
        });
    }

    /** Returns the shape of what a reduction runs along, if the profiler judges that, and else null. */
    private static DataBuffer subArrayShape(Op op) {
        if (!OpProfiler.getInstance().getConfig().isNotOptimalTAD() || !(op instanceof ReduceOp)) {
            return null;
        }
        INDArray axes = ((ReduceOp) op).dimensions();
        if (op.x() == null || op.x().isEmpty() || op.x().rank() == 0 || axes == null || axes.isEmpty()) {
            return null;
        }
        int[] along = axes.toIntVector();
        return Shape.wholeArrayDimension(along)
                ? null
                : hooks().getTADManager().getTADOnlyShapeInfo(op.x(), along).getFirst();
    }

    static <T> T custom(CustomOp op, OpContext context, Supplier<T> work) {
        return withinOp(() -> {
            long start = hooks().profilingConfigurableHookIn(op, context);
            T results = work.get();
            hooks().profilingConfigurableHookOut(op, context, start);
            return results;
        });
    }

    static void call(int op, INDArray[] outputs, Runnable work) {
        custom(new StandIn(OpTable.name(op), outputs), null, () -> {
            work.run();
            noteStatistics(outputs);
            return null;
        });
    }

    /** For a call whose outputs are known only once it has run. */
    static INDArray[] call(int op, Supplier<INDArray[]> work) {
        StandIn standIn = new StandIn(OpTable.name(op), null);
        return custom(standIn, null, () -> {
            INDArray[] outputs = work.get();
            standIn.addOutputArgument(outputs);
            noteStatistics(outputs);
            return outputs;
        });
    }

    private static void noteStatistics(INDArray[] outputs) {
        boolean hasNumbers = outputs.length > 0 && !TextOperands.isText(outputs[0]);
        if (hasNumbers && OpProfiler.getInstance().getConfig().isNativeStatistics()) {
            OpProfiler.getInstance().setStatistics(inspect(outputs[0]));
        }
    }

    /** The profiler itself asks for this, so it does not see the call. */
    public static INDArrayStatistics inspect(INDArray array) {
        INDArray found = NativeArrays.allocate(ShapeCache.dense(DataType.DOUBLE, new long[] {9}, 'c'), false, null);
        return withinOp(() -> {
            OpCall.of(OpTable.named("inspect"), array).into(found);
            return INDArrayStatistics.builder()
                    .minValue(found.getDouble(0))
                    .maxValue(found.getDouble(1))
                    .meanValue(found.getDouble(2))
                    .stdDevValue(found.getDouble(3))
                    .countZero(found.getLong(4))
                    .countPositive(found.getLong(5))
                    .countNegative(found.getLong(6))
                    .countInf(found.getLong(7))
                    .countNaN(found.getLong(8))
                    .build();
        });
    }

    /** Has no inputs, so that the panic modes judge only results, as they do for a legacy op. */
    private static final class StandIn extends DynamicCustomOp {
        StandIn(String name, INDArray[] outputs) {
            super(name, null, outputs);
        }

        /** The base class would look among the custom ops, which this may not be. */
        @Override
        public long opHash() {
            return HashUtil.getLongHash(opName());
        }
    }
}
