package io.nd4rs.internal.samediff;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** How each op passes gradients back, by its name. An op with no row here keeps its own {@code doDiff}. */
final class Rules {
    /** Maps an op and its outputs' gradients to its inputs' gradients. One that is null or left off is not known. */
    interface Rule extends BiFunction<DifferentialFunction, List<SDVariable>, List<SDVariable>> {}

    /** Gives the gradient at one input, in any array with its elements in 'c' order. Null means zeros. */
    interface Formula extends Function<Pass, INDArray> {}

    /** Gives the gradients at all the inputs, as {@link Formula} does. Those that are left off are zeros. */
    interface JointFormula extends Function<Pass, INDArray[]> {}

    static final Formula ZERO = pass -> null;

    private static final Rules ALL = new Rules();

    private final Map<String, Rule> byName = new HashMap<>();

    private Rules() {
        ElementRules.addTo(this);
        ReductionRules.addTo(this);
        DistanceRules.addTo(this);
        MovementRules.addTo(this);
        ScatterRules.addTo(this);
        ProductRules.addTo(this);
        MatrixRules.addTo(this);
        LayerRules.addTo(this);
        RecurrenceRules.addTo(this);
        LossRules.addTo(this);
        WindowRules.addTo(this);
        ImageRules.addTo(this);
        ColourRules.addTo(this);
        BranchRules.addTo(this);
        Dropouts.addTo(this);
    }

    /** Returns a gradient for each floating-point input. */
    static SDVariable[] differentiate(DifferentialFunction op, List<SDVariable> gradients) {
        SDVariable[] inputs = op.args();
        List<SDVariable> known = List.of();
        RuntimeException failure = null;
        try {
            known = ALL.byName
                    .getOrDefault(op.opName(), DifferentialFunction::doDiff)
                    .apply(op, gradients);
        } catch (RuntimeException e) {
            failure = e;
        }
        SDVariable[] shares = known == null
                ? new SDVariable[inputs.length]
                : Arrays.copyOf(known.toArray(new SDVariable[0]), inputs.length);
        for (int i = 0; i < inputs.length; i++) {
            if (shares[i] == null && inputs[i].dataType().isFPType()) {
                shares[i] = Refusal.of(inputs[i], op.opName(), "neither ND4J nor nd4j-rust implements it", failure);
            }
        }
        return shares;
    }

    /** Adds a rule that builds nodes. Here and below, the names of several ops are parted by spaces. */
    void symbolic(String ops, Rule rule) {
        for (String op : ops.split(" ", 0)) {
            if (byName.put(op, rule) != null) {
                throw new IllegalStateException("The op " + op + " has two rules");
            }
        }
    }

    /** Adds a formula for each input in turn, which runs only if that gradient is wanted. Null marks one that is not known. */
    void each(String ops, Formula... formulas) {
        symbolic(
                ops,
                (op, gradients) ->
                        separately(op, gradients, input -> input < formulas.length ? formulas[input] : ZERO));
    }

    /** Adds one formula, or null, for any number of inputs. It learns from {@link Pass#input()} which one it serves. */
    void every(String ops, Formula formula) {
        symbolic(ops, (op, gradients) -> separately(op, gradients, input -> formula));
    }

    /** Adds a formula for gradients that share their work. */
    void joint(String ops, JointFormula formula) {
        symbolic(ops, (op, gradients) -> {
            int[] inputs = floatingInputs(op);
            SDVariable[] outputs = node(op, gradients, inputs, formula);
            SDVariable[] shares = new SDVariable[op.args().length];
            for (int i = 0; i < inputs.length; i++) {
                shares[inputs[i]] = outputs[i];
            }
            return Arrays.asList(shares);
        });
    }

    private static int[] floatingInputs(DifferentialFunction op) {
        SDVariable[] inputs = op.args();
        return IntStream.range(0, inputs.length)
                .filter(i -> inputs[i].dataType().isFPType())
                .toArray();
    }

    private static List<SDVariable> separately(
            DifferentialFunction op, List<SDVariable> gradients, Function<Integer, Formula> formulas) {
        SDVariable[] shares = new SDVariable[op.args().length];
        for (int input : floatingInputs(op)) {
            Formula formula = formulas.apply(input);
            if (formula != null) {
                shares[input] = node(op, gradients, new int[] {input}, pass -> {
                    INDArray[] results = new INDArray[input + 1];
                    results[input] = formula.apply(pass);
                    return results;
                })[0];
            }
        }
        return Arrays.asList(shares);
    }

    private static SDVariable[] node(
            DifferentialFunction op, List<SDVariable> gradients, int[] served, JointFormula formula) {
        List<SDVariable> outputs = Arrays.asList(op.getSameDiff().getOutputVariablesForOp(op));
        List<SDVariable> operands = new ArrayList<>(Arrays.asList(op.args()));
        operands.addAll(outputs);
        // An output that has no gradient fills the place itself.
        IntStream.range(0, outputs.size())
                .forEach(i -> operands.add(Objects.requireNonNullElse(gradients.get(i), outputs.get(i))));
        return new EagerOp(op.opName() + "_gradient", operands, served, (arrays, targets) -> {
                    new Pass(op, arrays, outputs.size(), served, targets).run(formula);
                })
                .outputVariables();
    }
}
