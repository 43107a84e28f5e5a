package io.nd4rs.internal.exec;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/** Runs ND4J's op objects, between the profiler's hooks. A context may be null. */
public final class OpObjects {
    private OpObjects() {}

    /** Runs a legacy op, and returns its z. Only a random op uses the generator, and null means this thread's. */
    public static INDArray execute(Op op, OpContext context, Random random) {
        PassingResults.note(op, context);
        if (!Profiling.wantsOps()) {
            return new LegacyOps(op, context).execute(random);
        }
        return OpWatch.legacy(op, context, () -> new LegacyOps(op, context).execute(random));
    }

    public static INDArray[] execute(CustomOp op, OpContext context) {
        PassingResults.note(op, context);
        if (op instanceof ComposedOp) {
            ((ComposedOp) op).run(context);
            return context.getOutputArrays().toArray(new INDArray[0]);
        } else if (!Profiling.wantsOps()) {
            return CustomOps.execute(op, context);
        }
        return OpWatch.custom(op, context, () -> CustomOps.execute(op, context));
    }

    public static List<LongShapeDescriptor> outputShapes(CustomOp op, OpContext context) {
        return CustomOps.outputShapes(op, context);
    }

    public static OpContext newContext() {
        return new RustOpContext();
    }
}
