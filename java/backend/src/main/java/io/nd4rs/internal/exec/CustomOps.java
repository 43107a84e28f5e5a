package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;

/** Turns custom op objects into calls. A context, where there is one, supplies the arrays and arguments. */
final class CustomOps {
    private CustomOps() {}

    private static CustomCall repaired(CustomOp op, OpContext context) {
        CustomCall call = new CustomCall(op, context);
        Repairs.apply(op, call);
        EmptyOperands.adapt(call);
        return call;
    }

    /** Runs the op. Outputs that are missing are the inputs for an in-place call, and else new arrays that it is given. */
    static INDArray[] execute(CustomOp op, OpContext context) {
        CustomCall sent = repaired(op, context);
        OpCall call = sent.toOpCall().generator(RustOpContext.generatorOf(context));
        INDArray[] outputs = CustomCall.arrays(context == null ? op.outputArguments() : context.getOutputArrays());
        if (outputs.length == 0) {
            if (!op.isInplaceCall() && !(context instanceof RustOpContext && ((RustOpContext) context).isInPlace())) {
                return give(call.intoNew(EmptyOperands.outputAdjustment(sent)), op, context);
            }
            List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
            outputs = CustomCall.arrays(inputs.subList(
                    0, Math.min(inputs.size(), call.outputShapes().size())));
        }
        call.into(outputs);
        return outputs;
    }

    private static INDArray[] give(INDArray[] outputs, CustomOp op, OpContext context) {
        if (context == null) {
            op.addOutputArgument(outputs);
        } else {
            context.setOutputArrays(outputs);
        }
        return outputs;
    }

    static List<LongShapeDescriptor> outputShapes(CustomOp op, OpContext context) {
        CustomCall sent = repaired(op, context);
        List<LongShapeDescriptor> descriptors = new ArrayList<>();
        // SameDiff asks before it has any arrays, and takes an empty answer to mean "not yet".
        int inputs = context == null ? op.numInputArguments() : context.numInputArguments();
        if (inputs == 0 && op.getDescriptor().getNumInputs() > 0) {
            return descriptors;
        }
        UnaryOperator<InternedShape> adjust = EmptyOperands.outputAdjustment(sent);
        for (InternedShape needed : sent.toOpCall().outputShapes()) {
            InternedShape shape = adjust.apply(needed);
            long[] words = shape.words();
            descriptors.add(LongShapeDescriptor.fromShape(
                    Shape.shape(words), Shape.stride(words), 1, Shape.order(words), shape.type(), shape.length() == 0));
        }
        return descriptors;
    }
}
