package io.nd4rs.internal.exec;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;

/** The inputs and integers with which a graph's op really runs, after {@link Repairs}. Its gradient needs the same. */
public final class MeantCall {
    private final CustomCall call;

    public MeantCall(CustomOp op, INDArray[] inputs) {
        call = new CustomCall(inputs, op);
        Repairs.apply(op, call);
    }

    public INDArray[] inputs() {
        return call.inputs;
    }

    public long[] ints() {
        return call.ints;
    }
}
