package io.nd4rs.internal.exec;

import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.shade.guava.primitives.Booleans;
import org.nd4j.shade.guava.primitives.Doubles;

/** What a custom op object sends. The arrays are copies, which a row of {@link Repairs} may change. */
final class CustomCall {
    /** Whether the op object supplies the arrays and arguments. Otherwise a context does, as in SameDiff. */
    final boolean isDirect;

    int id;
    INDArray[] inputs;
    long[] ints;
    double[] floats;
    boolean[] flags;

    private final CustomOp op;
    private final DataType[] types;

    CustomCall(CustomOp op, OpContext context) {
        this.op = op;
        id = OpTable.named(op.opName());
        isDirect = context == null;
        if (isDirect) {
            inputs = arrays(op.inputArguments());
            ints = op.iArgs();
            floats = op.tArgs();
            flags = op.bArgs();
            types = op.dArgs();
        } else {
            inputs = arrays(context.numInputArguments() > 0 ? context.getInputArrays() : op.inputArguments());
            ints = ArrayUtil.toArrayLong(context.getIArguments());
            floats = Doubles.toArray(context.getTArguments());
            flags = Booleans.toArray(context.getBArguments());
            types = context.getDArguments().toArray(new DataType[0]);
        }
    }

    /** What an op of a graph sends, given its inputs. */
    CustomCall(INDArray[] inputs, CustomOp op) {
        this.op = op;
        this.inputs = inputs.clone();
        id = OpTable.named(op.opName());
        isDirect = false;
        ints = op.iArgs();
        floats = op.tArgs();
        flags = op.bArgs();
        types = op.dArgs();
    }

    static INDArray[] arrays(List<INDArray> list) {
        return list.toArray(new INDArray[0]);
    }

    /** Returns the output of a direct call that has exactly one, and else null. */
    INDArray onlyOutput() {
        return isDirect && op.outputArguments().size() == 1
                ? op.outputArguments().get(0)
                : null;
    }

    /** Moves the op object's outputs to the end of its inputs for good, so that it can be given true outputs. */
    void takeOutputsAsInputs() {
        op.inputArguments().addAll(op.outputArguments());
        op.outputArguments().clear();
        inputs = arrays(op.inputArguments());
    }

    void addInput(INDArray input) {
        inputs = ArrayUtils.add(inputs, input);
    }

    OpCall toOpCall() {
        return OpCall.of(id, inputs).ints(ints).floats(floats).flags(flags).types(types);
    }
}
