package io.nd4rs.internal.samediff;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;

/** Adds to a graph the gradients of the sum of all its losses' elements. A gradient has its variable's shape and type. */
final class Backpropagation {
    private final SameDiff graph;
    private final List<SDVariable> losses;

    /** By the variable's name, the sum of the shares that have reached it. */
    private final Map<String, SDVariable> gradients = new LinkedHashMap<>();

    /** By the name of each op that leads to a loss, how many uses of its outputs have yet to pass their share back. */
    private final Map<String, Integer> pendingUses = new LinkedHashMap<>();

    private final Set<String> settledNames = new HashSet<>();

    Backpropagation(SameDiff graph, List<SDVariable> losses) {
        this.graph = graph;
        this.losses = losses;
    }

    /** Gives a gradient to each variable that is trained or was asked for, if it leads to a loss. */
    void build(Set<String> asked) {
        Dropouts.exposeMasks(graph);
        settledNames.addAll(graph.getVariables().keySet());
        countUses();
        losses.forEach(loss -> accumulate(loss, graph.onesLike(loss)));
        passBack();
        refuseLoops();
        gradients.keySet().removeIf(name -> !asked.contains(name) && !isTrained(name));
        new UpdateOrder(graph, losses, gradients).protect();
        gradients.forEach((name, gradient) -> graph.setGradientForVariableName(name, named(name)));
    }

    private boolean isTrained(String name) {
        return graph.getVariable(name).getVariableType() == VariableType.VARIABLE;
    }

    /** Returns the name of the op through which a variable's gradient goes on, or null. */
    private String producer(SDVariable variable) {
        return variable.dataType().isFPType()
                ? graph.getVariables().get(variable.name()).getOutputOfOp()
                : null;
    }

    private void countUses() {
        Deque<String> unvisited = new ArrayDeque<>();
        losses.forEach(loss -> countUse(loss, 0, unvisited));
        while (!unvisited.isEmpty()) {
            for (SDVariable input : graph.getOpById(unvisited.remove()).args()) {
                countUse(input, 1, unvisited);
            }
        }
    }

    private void countUse(SDVariable variable, int uses, Deque<String> unvisited) {
        String producer = producer(variable);
        if (producer != null) {
            if (!pendingUses.containsKey(producer)) {
                unvisited.add(producer);
            }
            pendingUses.merge(producer, uses, Integer::sum);
        }
    }

    private void passBack() {
        Deque<String> ready = new ArrayDeque<>();
        pendingUses.keySet().stream().filter(op -> pendingUses.get(op) == 0).forEach(ready::add);
        while (!ready.isEmpty()) {
            DifferentialFunction op = graph.getOpById(ready.remove());
            pendingUses.remove(op.getOwnName());
            SDVariable[] inputs = op.args();
            SDVariable[] shares = Rules.differentiate(op, outputGradients(op));
            for (int i = 0; i < inputs.length; i++) {
                accumulate(inputs[i], shares[i]);
                String producer = producer(inputs[i]);
                if (producer != null && pendingUses.merge(producer, -1, Integer::sum) == 0) {
                    ready.add(producer);
                }
            }
        }
    }

    /** An output that is not floating-point has null. */
    private List<SDVariable> outputGradients(DifferentialFunction op) {
        List<SDVariable> list = new ArrayList<>();
        for (SDVariable output : graph.getOutputVariablesForOp(op)) {
            if (output.dataType().isFPType() && !gradients.containsKey(output.name())) {
                accumulate(output, graph.zerosLike(output));
            }
            list.add(gradients.containsKey(output.name()) ? named(output.name()) : null);
        }
        return list;
    }

    private void accumulate(SDVariable variable, SDVariable share) {
        if (variable.dataType().isFPType()) {
            SDVariable typed = share.dataType() == variable.dataType() ? share : share.castTo(variable.dataType());
            gradients.merge(variable.name(), typed, graph.math::add);
        }
    }

    /** The ops that are left wait for one another, or for ops that do. */
    private void refuseLoops() {
        for (String op : pendingUses.keySet()) {
            for (SDVariable input : graph.getOpById(op).args()) {
                if (input.dataType().isFPType()) {
                    gradients.put(input.name(), Refusal.of(input, "next_iteration", "it is part of a whileLoop"));
                }
            }
        }
    }

    /** Returns a complete gradient, under the name that SameDiff would give it unless it serves another variable too. */
    private SDVariable named(String variable) {
        SDVariable gradient = gradients.get(variable);
        String name = variable + "-grad";
        if (!settledNames.contains(gradient.name()) && !gradient.isPlaceHolder() && !graph.hasVariable(name)) {
            graph.renameVariable(gradient.name(), name);
            settledNames.add(name);
        }
        return gradient;
    }
}
