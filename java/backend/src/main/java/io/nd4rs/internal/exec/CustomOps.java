package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.shade.guava.primitives.Booleans;
import org.nd4j.shade.guava.primitives.Doubles;

/** Turns custom op objects into calls. A context, where there is one, supplies the arrays and arguments. */
final class CustomOps {
    private CustomOps() {}

    private static OpCall call(CustomOp op, OpContext context) {
        int id = OpTable.named(op.opName());
        if (context == null) {
            return OpCall.of(id, arrays(op.inputArguments()))
                    .ints(op.iArgs())
                    .floats(op.tArgs())
                    .flags(op.bArgs())
                    .types(op.dArgs());
        }
        return OpCall.of(id, arrays(context.numInputArguments() > 0 ? context.getInputArrays() : op.inputArguments()))
                .ints(ArrayUtil.toArrayLong(context.getIArguments()))
                .floats(Doubles.toArray(context.getTArguments()))
                .flags(Booleans.toArray(context.getBArguments()))
                .types(context.getDArguments().toArray(new DataType[0]));
    }

    private static INDArray[] arrays(List<INDArray> list) {
        return list.toArray(new INDArray[0]);
    }

    /** Runs the op. Outputs that are missing are the inputs for an in-place call, and else new arrays that it is given. */
    static INDArray[] execute(CustomOp op, OpContext context) {
        OpCall call = call(op, context).generator(RustOpContext.generatorOf(context));
        INDArray[] outputs = arrays(context == null ? op.outputArguments() : context.getOutputArrays());
        if (outputs.length == 0) {
            if (!op.isInplaceCall() && !(context instanceof RustOpContext && ((RustOpContext) context).isInPlace())) {
                return intoNew(call, op, context);
            }
            List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
            outputs = arrays(inputs.subList(
                    0, Math.min(inputs.size(), call.outputShapes().size())));
        }
        call.into(outputs);
        return outputs;
    }

    private static INDArray[] intoNew(OpCall call, CustomOp op, OpContext context) {
        INDArray[] outputs = call.intoNew();
        if (context == null) {
            op.addOutputArgument(outputs);
        } else {
            context.setOutputArrays(outputs);
        }
        return outputs;
    }

    static List<LongShapeDescriptor> outputShapes(CustomOp op, OpContext context) {
        OpCall call = call(op, context);
        List<LongShapeDescriptor> descriptors = new ArrayList<>();
        // SameDiff asks before it has any arrays, and takes an empty answer to mean "not yet".
        int inputs = context == null ? op.numInputArguments() : context.numInputArguments();
        if (inputs == 0 && op.getDescriptor().getNumInputs() > 0) {
            return descriptors;
        }
        for (InternedShape shape : call.outputShapes()) {
            long[] words = shape.words();
            descriptors.add(LongShapeDescriptor.fromShape(
                    Shape.shape(words), Shape.stride(words), 1, Shape.order(words), shape.type(), shape.length() == 0));
        }
        return descriptors;
    }
}
