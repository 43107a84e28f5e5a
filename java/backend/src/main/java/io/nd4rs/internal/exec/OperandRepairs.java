package io.nd4rs.internal.exec;

import java.util.Arrays;
import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.loss.BaseLoss;

/** The rows of {@link Repairs} for classes that put an array in the wrong place. */
final class OperandRepairs {
    private OperandRepairs() {}

    /** The constructor without an output sends null as one. */
    static void dropNullOutput(CustomOp op, CustomCall call) {
        op.outputArguments().removeIf(Objects::isNull);
    }

    /** One constructor takes an output only for the gradient of the first input. */
    static void addSecondGradient(CustomOp op, CustomCall call) {
        if (call.onlyOutput() != null && call.inputs.length > 2) {
            op.addOutputArgument(call.inputs[1].ulike());
        }
    }

    static void inputsSentAsOutputs(CustomOp op, CustomCall call) {
        if (call.isDirect && call.inputs.length == 0) {
            call.takeOutputsAsInputs();
        }
    }

    /** {@code NDBase.assign(x, y)} is to write x, but its constructor writes the second array. */
    @SuppressWarnings("ReferenceEquality")
    static void assign(CustomOp op, CustomCall call) {
        if (call.inputs.length == 2 && call.onlyOutput() == call.inputs[0] && Caller.isNamespace()) {
            ArrayUtils.reverse(call.inputs);
            op.outputArguments().set(0, call.inputs[0]);
        }
    }

    /** {@code Nd4j.math()} passes its indices to the constructor that takes an output there, and no indices after it. */
    static void embeddingLookup(CustomOp op, CustomCall call) {
        if (call.onlyOutput() != null && call.inputs.length == 2 && call.inputs[1].isEmpty() && Caller.isNamespace()) {
            op.inputArguments().remove(1);
            call.takeOutputsAsInputs();
        }
    }

    /** {@code Nd4j.nn().layerNorm} passes its bias to the constructor that takes an output there. */
    static void layerNorm(CustomOp op, CustomCall call) {
        INDArray output = call.onlyOutput();
        if (output != null
                && call.inputs.length == 2
                && output.length() == call.inputs[1].length()
                && Caller.isNamespace()) {
            call.takeOutputsAsInputs();
        }
    }

    /** {@code NDBase.permute} passes its array of axes to the constructor that takes an output there. */
    static void permute(CustomOp op, CustomCall call) {
        if (call.onlyOutput() != null && call.ints.length == 0 && Caller.isNamespace()) {
            call.takeOutputsAsInputs();
        }
    }

    /**
     * The op takes targets, logits and weights. The constructors send logits, weights and targets, with a reduction that
     * nothing reads; but the one of three arrays has the targets second.
     */
    static void weightedCrossEntropy(CustomOp op, CustomCall call) {
        if (call.ints.length == 0 || call.inputs.length != 3) {
            return;
        }
        INDArray logits = call.inputs[0];
        boolean hasTargetsSecond =
                ((BaseLoss) op).getSameDiff() == null && Arrays.equals(call.inputs[1].shape(), logits.shape());
        call.inputs = hasTargetsSecond
                ? new INDArray[] {call.inputs[1], logits, call.inputs[2]}
                : new INDArray[] {call.inputs[2], logits, call.inputs[1]};
    }

    /**
     * The op takes the condition first, and the namespace methods send it last. Where ND4J gives this class a mask first,
     * the array that follows is the one to keep, and the last has the values for the marked places.
     */
    static void whereNumpy(CustomOp op, CustomCall call) {
        if (call.inputs.length != 3) {
            return;
        }
        boolean onlyLastIsCondition = call.inputs[2].isB() && !call.inputs[0].isB() && !call.inputs[1].isB();
        if (onlyLastIsCondition || (call.isDirect && op.outputArguments().isEmpty() && Caller.isNamespace())) {
            ArrayUtils.shift(call.inputs, 1);
        } else if (call.isDirect && call.inputs[0].isB()) {
            ArrayUtils.swap(call.inputs, 1, 2);
        }
    }

    /** {@code iamax} and {@code iamin} of {@code Nd4j.math()} make the ops that compare signed values. */
    static void byMagnitude(CustomOp op, CustomCall call) {
        String method = op.opName().equals("argmax") ? "iamax" : "iamin";
        if (call.isDirect
                && call.inputs.length == 1
                && mayHaveSigns(call.inputs[0])
                && Caller.isNamespaceMethod(method)) {
            call.id = OpTable.named(op.opName().replace("arg", "arga"));
        }
    }

    /** The usual input is probabilities. Up to a size, their minimum costs less than a look at the stack. */
    private static boolean mayHaveSigns(INDArray array) {
        if (array.isEmpty() || !array.dataType().isNumerical() || array.length() > 1 << 14) {
            return true;
        }
        return Profiling.wantsOps() || !(array.minNumber().doubleValue() >= 0);
    }
}
