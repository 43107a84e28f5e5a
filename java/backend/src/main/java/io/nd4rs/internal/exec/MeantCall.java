package io.nd4rs.internal.exec;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** The inputs and integers with which a graph's op really runs, after {@link Repairs}. Its gradient needs the same. */
public final class MeantCall {
    private final CustomCall call;

    public MeantCall(CustomOp op, INDArray[] inputs) {
        OpContext context = new RustOpContext();
        context.setArgs(inputs, op.iArgs(), op.dArgs(), op.tArgs(), op.bArgs());
        call = new CustomCall(op, context);
        Repairs.apply(op, call);
    }

    public INDArray[] inputs() {
        return call.inputs;
    }

    public long[] ints() {
        return call.ints;
    }
}
