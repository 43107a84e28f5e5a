package io.nd4rs.internal.exec;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** The inputs and integers with which a graph's op really runs, after {@link Repairs}. Its gradient needs the same. */
public final class MeantCall {
    private final CustomCall call;

    public MeantCall(CustomOp op, INDArray[] inputs) {
        call = new CustomCall(inputs, op);
        Repairs.apply(op, call);
    }

    /** Gives a context the inputs, and the op's other arguments. */
    public static void fill(OpContext context, CustomOp op, INDArray[] inputs) {
        context.setInputArrays(inputs);
        context.setIArguments(op.iArgs());
        context.setDArguments(op.dArgs());
        context.setTArguments(op.tArgs());
        context.setBArguments(op.bArgs());
    }

    public INDArray[] inputs() {
        return call.inputs;
    }

    public long[] ints() {
        return call.ints;
    }
}
