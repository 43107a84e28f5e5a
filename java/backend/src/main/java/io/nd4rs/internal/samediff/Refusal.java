package io.nd4rs.internal.samediff;

import java.util.List;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;

/** A gradient that throws when it is computed. So an op without one does no harm where no wanted gradient passes through it. */
final class Refusal {
    private Refusal() {}

    /** Returns the gradient at one input of the named op. */
    static SDVariable of(SDVariable input, String op, String reason) {
        return of(input, op, reason, null);
    }

    static SDVariable of(SDVariable input, String op, String reason, Throwable cause) {
        return throwing(
                input, "The op " + op + " has no gradient for its input \"" + input.name() + "\": " + reason, cause);
    }

    /** Returns a gradient for any variable. */
    static SDVariable of(SameDiff graph, String message) {
        return throwing(graph.constant(0f), message, null);
    }

    /** The input is there twice so that the node also throws after being saved and loaded. */
    private static SDVariable throwing(SDVariable model, String message, Throwable cause) {
        return new EagerOp("no_gradient", List.of(model, model), new int[] {0}, (inputs, outputs) -> {
                    throw new UnsupportedOperationException(message, cause);
                })
                .outputVariable();
    }
}
