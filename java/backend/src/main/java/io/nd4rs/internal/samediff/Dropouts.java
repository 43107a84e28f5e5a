package io.nd4rs.internal.samediff;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.MulOp;
import org.nd4j.linalg.api.ops.random.impl.DropOut;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;

/** A dropout keeps no record of its mask, and its output does not show the mask where its input is 0. */
final class Dropouts {
    private Dropouts() {}

    /** This serves the dropouts that were left as they are. */
    static void addTo(Rules rules) {
        String reason =
                "its mask is not known. External errors, such as a DL4J layer's, come from a run with another mask";
        rules.symbolic(
                "dropout dropout_inverted", (op, gradients) -> List.of(Refusal.of(op.arg(), op.opName(), reason)));
    }

    /** Turns each dropout into its input times a dropout of ones. That draws the same numbers. */
    static void exposeMasks(SameDiff graph) {
        if (Arrays.stream(graph.ops()).anyMatch(ExternalErrorsFunction.class::isInstance)) {
            return;
        }
        for (SameDiffOp node : new ArrayList<>(graph.getOps().values())) {
            DifferentialFunction dropout = node.getOp();
            if (dropout instanceof DropOut || dropout instanceof DropOutInverted) {
                SDVariable x = dropout.arg();
                SDVariable ones = graph.fill(x.shape(), x.dataType(), 1);
                double kept = ((Number) dropout.getExtraArgs()[0]).doubleValue();
                SDVariable marks = graph.nn.dropout(ones, kept);
                SDVariable mask = dropout instanceof DropOut ? marks : marks.div(kept);
                MulOp product = new MulOp();
                product.setSameDiff(graph);
                product.setOwnName(node.getName());
                node.setOp(product);
                graph.addArgsFor(new SDVariable[] {x, mask}, product);
            }
        }
    }
}
