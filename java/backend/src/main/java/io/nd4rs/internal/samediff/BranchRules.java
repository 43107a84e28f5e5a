package io.nd4rs.internal.samediff;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Merge;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Switch;

/** The two ends of {@code ifCond}. An op runs only if all its inputs do, so gradients go back only through the branch that ran. */
final class BranchRules {
    private BranchRules() {}

    static void addTo(Rules rules) {
        rules.symbolic(Merge.OP_NAME, (op, gradients) -> Arrays.stream(op.args())
                .map(branch -> EagerOp.copy(gradients.get(0), List.of(branch)))
                .collect(Collectors.toList()));
        rules.symbolic(
                Switch.OP_NAME, (op, gradients) -> List.of(op.getSameDiff().merge(gradients.get(0), gradients.get(1))));
    }
}
