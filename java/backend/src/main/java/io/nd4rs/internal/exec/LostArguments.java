package io.nd4rs.internal.exec;

import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumProdBp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumSumBp;

/** SameDiff copies a graph to differentiate it, and the copy of a running total forgets the fields that its gradient needs. */
final class LostArguments {
    private LostArguments() {}

    /** Returns the integer arguments of the forward op for such a gradient, and else those that were given. */
    static long[] restore(CustomOp op, long[] given) {
        if (!(op instanceof CumProdBp || op instanceof CumSumBp)) {
            return given;
        }
        DifferentialFunction backward = (DifferentialFunction) op;
        SameDiff graph = backward.getSameDiff();
        if (graph == null) {
            return given;
        }
        for (String user : graph.getVariables().get(backward.arg(0).name()).getInputsForOp()) {
            DifferentialFunction forward = graph.getOpById(user);
            if (op.opName().equals(forward.opName() + "_bp")) {
                SDVariable gradient = graph.getVariables()
                        .get(forward.outputVariable().name())
                        .getGradient();
                if (gradient != null && gradient.name().equals(backward.arg(1).name())) {
                    return ((CustomOp) forward).iArgs();
                }
            }
        }
        return given;
    }
}
