package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.internal.exec.PassingResults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.array.SingleThreadArrayHolder;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;

/**
 * Takes the backward pass over from {@link SameDiff#createGradFunction}. That copies the graph, adds a variable "one-var",
 * walks back from the losses, and adds a variable "grad". As the holder of the copy's arrays, this sees both variables come.
 * Between them each op has a stand-in, which only notes what the walk asks for. Then {@link Backpropagation} builds it.
 */
final class Takeover extends SingleThreadArrayHolder implements PassingResults.Holder {
    private static final String BEFORE_THE_WALK = "one-var";
    private static final String AFTER_THE_WALK = "grad";

    private final SameDiff graph;
    private final Originals originals;
    private final IdentityHashMap<SameDiffOp, DifferentialFunction> replaced = new IdentityHashMap<>();
    private final List<SDVariable> losses = new ArrayList<>();
    private final Set<String> asked = new HashSet<>();
    private boolean releasesOnlyAfterLastUse;

    private Takeover(SameDiff graph) {
        this.graph = graph;
        originals = Originals.watch(graph);
    }

    /** A gradient graph has a holder of exactly this class. So have a few other graphs, to which no harm is done. */
    static void watch(SameDiff graph) {
        if (graph.getVariablesArrays().getClass() == SingleThreadArrayHolder.class) {
            Takeover takeover = new Takeover(graph);
            takeover.initFrom(graph.getVariablesArrays());
            graph.setVariablesArrays(takeover);
        }
    }

    @Override
    public void setArray(String name, INDArray array) {
        boolean isNew = !hasArray(name);
        super.setArray(name, array);
        if (isNew && name.equals(BEFORE_THE_WALK)) {
            standIn();
        } else if (isNew && name.equals(AFTER_THE_WALK) && !replaced.isEmpty()) {
            differentiate();
        }
    }

    private void standIn() {
        originals.restoreSettings();
        LegacySettings.restore(graph);
        for (SameDiffOp node : graph.getOps().values()) {
            replaced.put(node, node.getOp());
            node.setOp(new StandIn(node));
        }
    }

    /** Until the walk's first step, only the losses have gradients. The walk goes on only through variables that have one. */
    private void noteLosses() {
        if (!asked.isEmpty()) {
            return;
        }
        SDVariable unfinished = Refusal.of(graph, "SameDiff did not finish building this graph's gradients");
        for (Variable variable : graph.getVariables().values()) {
            if (isLoss(variable)) {
                losses.add(variable.getVariable());
                asked.add(variable.getName());
            }
            variable.setGradient(unfinished);
        }
    }

    /** The walk makes an op's unused output its own gradient. It takes the constant that external errors end in for one, too. */
    private static boolean isLoss(Variable variable) {
        SDVariable gradient = variable.getGradient();
        return gradient != null && (gradient.isConstant() || !gradient.name().equals(variable.getName()));
    }

    private void differentiate() {
        noteLosses();
        graph.getVariables().values().forEach(variable -> variable.setGradient(null));
        replaced.forEach(SameDiffOp::setOp);
        replaced.clear();
        new Backpropagation(graph, losses).build(asked);
        releasesOnlyAfterLastUse =
                Nd4jRelease.M2_1.isReached() && Arrays.stream(graph.ops()).noneMatch(Schedule::passesArraysOn);
    }

    @Override
    public boolean releasesOnlyAfterLastUse() {
        return releasesOnlyAfterLastUse;
    }

    private final class StandIn extends DynamicCustomOp {
        private final SameDiffOp node;

        StandIn(SameDiffOp node) {
            super(node.getOp().opName());
            this.node = node;
            setSameDiff(graph);
            setOwnName(node.getName());
        }

        @Override
        public List<SDVariable> diff(List<SDVariable> gradients) {
            noteLosses();
            asked.addAll(node.getInputsToOp());
            asked.addAll(node.getOutputsOfOp());
            return List.of();
        }
    }
}
