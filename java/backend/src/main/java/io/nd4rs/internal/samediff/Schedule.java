package io.nd4rs.internal.samediff;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.GraphCall;
import io.nd4rs.internal.exec.NativeArray;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.Invoke;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.BaseCompatOp;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.BaseTensorOp;
import org.nd4j.linalg.api.ops.impl.transforms.Assert;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.GradientBackwardsMarker;
import org.nd4j.linalg.api.ops.impl.transforms.same.Identity;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The ops that some outputs need, in an order in which they can run. SameDiff tells nobody of a change, so each run reads the
 * graph afresh. That costs a small part of what its session spends on an op.
 */
final class Schedule {
    /** One op. */
    static final class Step {
        final SameDiffOp node;
        final Value[] inputs;
        final Value[] results;

        /** How many of the inputs have been found. */
        private int found;

        private Step(SameDiffOp node) {
            this.node = node;
            inputs = new Value
                    [node.getInputsToOp() == null ? 0 : node.getInputsToOp().size()];
            results = new Value[node.getOutputsOfOp().size()];
        }
    }

    final List<Step> steps = new ArrayList<>();

    private final SameDiff graph;
    private final Map<String, INDArray> placeholders;
    private final Map<String, Value> values = new HashMap<>();

    /** The ops that wait for their inputs. A graph may be too deep for recursion. */
    private final Deque<Step> waiting = new ArrayDeque<>();

    /** Throws {@link Declined} if the outputs need anything but pure ops on arrays of numbers. */
    Schedule(SameDiff graph, List<String> outputs, Map<String, INDArray> placeholders) {
        this.graph = graph;
        this.placeholders = placeholders;
        placeholders.forEach(this::checkPlaceholder);
        for (String output : outputs) {
            while (find(output) == null) {
                while (!waiting.isEmpty()) {
                    advance(waiting.peek());
                }
            }
        }
        outputs.forEach(output -> values.get(output).lastReader = Value.CALLER);
    }

    /** Has a value for each variable that takes part. */
    Map<String, Value> values() {
        return values;
    }

    /** SameDiff's session checks even those that it does not need. */
    private void checkPlaceholder(String name, INDArray array) {
        boolean isOutOfScope = array != null
                && array.isAttached()
                && RustBuffer.of(array.data()).outlivedWorkspace() != null;
        if (array == null || isOutOfScope || !graph.hasVariable(name)) {
            throw new Declined(name, "is no placeholder that can be read");
        }
    }

    /** Returns null if its op has yet to be scheduled, and has that wait. */
    private Value find(String name) {
        Value known = values.get(name);
        if (known != null) {
            return known;
        }
        Variable variable = graph.getVariables().get(name);
        if (variable == null || hasAny(variable.getControlDeps())) {
            throw new Declined(name, "is missing, or waits for another variable");
        }
        if (variable.getVariable().getVariableType() == VariableType.ARRAY) {
            await(name, graph.getOps().get(variable.getOutputOfOp()));
            return null;
        }
        Value leaf = leaf(variable.getVariable());
        values.put(name, leaf);
        return leaf;
    }

    private static boolean hasAny(List<String> names) {
        return names != null && !names.isEmpty();
    }

    private Value leaf(SDVariable variable) {
        INDArray array = variable.isPlaceHolder() ? placeholders.get(variable.name()) : variable.getArr();
        if (!(array instanceof NativeArray) || array.isCompressed() || array.isS() || isShapeless(array)) {
            throw new Declined(variable.name(), "has no numbers");
        }
        if (variable.isPlaceHolder() && array.dataType() != variable.dataType()) {
            array = Nd4j.createUninitializedDetached(variable.dataType(), array.shape())
                    .assign(array);
        }
        return new Value(variable.getVariableType(), array.dataType(), array);
    }

    /** {@code Nd4j.empty()} has neither elements nor axes, and ops treat it in ways of their own. */
    private static boolean isShapeless(INDArray array) {
        return array.isEmpty() && array.rank() == 0;
    }

    private void await(String result, SameDiffOp node) {
        boolean isInCycle = waiting.size() > graph.getOps().size();
        if (node == null || isInCycle || !node.getOutputsOfOp().contains(result)) {
            throw new Declined(result, "has no op that could give it");
        }
        if (hasAny(node.getControlDeps()) || hasAny(node.getVarControlDeps()) || !isTaken(node.getOp())) {
            throw new Declined(node.getName(), "does more than compute");
        }
        waiting.push(new Step(node));
    }

    /** The classes that are named, here and below, are those that SameDiff's session runs by itself. */
    private static boolean isTaken(DifferentialFunction op) {
        boolean isForSession = passesArraysOn(op)
                || op instanceof Assert
                || op instanceof ExternalErrorsFunction
                || op instanceof GradientBackwardsMarker;
        return !isForSession && GraphCall.isPure(op);
    }

    /** Returns whether an op, other than an identity, may give an array that it was given, or keep one. */
    static boolean passesArraysOn(DifferentialFunction op) {
        return op instanceof BaseCompatOp
                || op instanceof BaseTensorOp
                || op instanceof Invoke
                || op instanceof Assign
                || op instanceof CreateView;
    }

    private void advance(Step step) {
        for (; step.found < step.inputs.length; step.found++) {
            step.inputs[step.found] = find(step.node.getInputsToOp().get(step.found));
            if (step.inputs[step.found] == null) {
                return;
            }
        }
        waiting.pop();
        List<String> names = step.node.getOutputsOfOp();
        if (step.node.getOp() instanceof Identity && step.inputs.length == 1 && names.size() == 1) {
            // As in SameDiff's session, it gives the very array.
            values.put(names.get(0), step.inputs[0]);
            return;
        }
        for (int i = 0; i < step.results.length; i++) {
            DataType type = graph.getVariables().get(names.get(i)).getVariable().dataType();
            if (type == DataType.UTF8) {
                throw new Declined(names.get(i), "has no numbers");
            }
            step.results[i] = new Value(VariableType.ARRAY, type, null);
            values.putIfAbsent(names.get(i), step.results[i]);
        }
        for (Value input : step.inputs) {
            input.lastReader = steps.size();
        }
        steps.add(step);
    }
}
