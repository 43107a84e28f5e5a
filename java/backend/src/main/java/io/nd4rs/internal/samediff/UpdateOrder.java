package io.nd4rs.internal.samediff;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Switch;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.same.Identity;

/**
 * {@code fit} updates a weight the moment that its gradient is known, and overwrites the gradient in doing so. So that
 * gradient must be an array of its own, and must come after every op that reads the weight. Where it is not, a copy is.
 */
final class UpdateOrder {
    private final SameDiff graph;
    private final List<SDVariable> losses;
    private final Map<String, SDVariable> gradients;

    UpdateOrder(SameDiff graph, List<SDVariable> losses, Map<String, SDVariable> gradients) {
        this.graph = graph;
        this.losses = losses;
        this.gradients = gradients;
    }

    void protect() {
        List<String> weights = gradients.keySet().stream()
                .filter(name -> graph.getVariable(name).getVariableType() == VariableType.VARIABLE)
                .filter(name -> variable(name).getOutputOfOp() == null)
                .collect(Collectors.toList());
        List<SDVariable> unprotected = weights.stream().map(gradients::get).collect(Collectors.toList());
        Set<String> step = opsBefore(unprotected);
        List<SDVariable> unreported = lossesOutside(step);
        step.addAll(opsBefore(unreported));
        for (String weight : weights) {
            SDVariable gradient = gradients.get(weight);
            Set<String> lateReaders = readers(weight);
            lateReaders.retainAll(step);
            lateReaders.removeAll(opsBefore(List.of(gradient)));
            List<SDVariable> awaited = new ArrayList<>(unreported);
            if (users(weight).stream().anyMatch(op -> graph.getOpById(op) instanceof Switch)) {
                // Its readers lie in branches, and one that does not run cannot be waited for.
                awaited.addAll(unprotected);
            }
            lateReaders.forEach(op -> awaited.add(graph.getOpById(op).outputVariable()));
            if (!awaited.isEmpty() || !isExclusive(gradient, unprotected)) {
                gradients.put(weight, EagerOp.copy(gradient, awaited));
            }
        }
    }

    private Variable variable(String name) {
        return graph.getVariables().get(name);
    }

    /** {@code fit} computes only what the gradients need, and would report 0 for these. */
    private List<SDVariable> lossesOutside(Set<String> step) {
        return losses.stream()
                .filter(loss -> loss.getVariableType() == VariableType.ARRAY)
                .filter(loss -> !step.contains(variable(loss.name()).getOutputOfOp()))
                .collect(Collectors.toList());
    }

    /** Returns the names of the ops that must run for these variables to be known. */
    private Set<String> opsBefore(Collection<SDVariable> results) {
        Set<String> ops = new HashSet<>();
        Deque<String> unvisited =
                results.stream().map(SDVariable::name).collect(Collectors.toCollection(ArrayDeque::new));
        while (!unvisited.isEmpty()) {
            String op = variable(unvisited.remove()).getOutputOfOp();
            if (op != null && ops.add(op) && graph.getOps().get(op).getInputsToOp() != null) {
                unvisited.addAll(graph.getOps().get(op).getInputsToOp());
            }
        }
        return ops;
    }

    private List<String> users(String name) {
        List<String> users = variable(name).getInputsForOp();
        return users == null ? List.of() : users;
    }

    /** Returns the names of the ops that read a variable's memory. */
    private Set<String> readers(String name) {
        Set<String> readers = new LinkedHashSet<>(users(name));
        for (String user : users(name)) {
            if (sharesMemory(graph.getOpById(user))) {
                readers.addAll(readers(graph.getOpById(user).outputVariable().name()));
            }
        }
        return readers;
    }

    /** The last has no class before M2.1. */
    private static boolean sharesMemory(DifferentialFunction op) {
        return op instanceof Identity
                || op instanceof Assign
                || (op != null && op.opName().equals("create_view"));
    }

    private boolean isExclusive(SDVariable gradient, List<SDVariable> all) {
        String producer = variable(gradient.name()).getOutputOfOp();
        return producer != null
                && !sharesMemory(graph.getOpById(producer))
                && users(gradient.name()).isEmpty()
                && Collections.frequency(all, gradient) == 1;
    }
}
