package io.nd4rs.samediff;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.exec.Nd4jRelease;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** One call with one form of its arguments, and the comparison of its gradients with central differences. */
final class Trial {
    /** Makes the call in a scene, through the overload that takes names or the one that does not. */
    interface Builder {
        SDVariable[] build(Scene scene, boolean isNamed);
    }

    enum Verdict {
        TRUE,
        WRONG,
        THROWS,
        CANNOT_RUN
    }

    private static final long SEED = 7;

    /** The method, as the manual names it. */
    final String method;

    final String label;
    private final Builder builder;

    Verdict verdict = Verdict.TRUE;
    String detail = "";

    /** The names of the ops that the call adds. */
    final Set<String> ops = new TreeSet<>();

    private Scene reference;
    private List<String> outputs;
    private boolean isCoarse;

    Trial(String method, String label, Builder builder) {
        this.method = method;
        this.label = label;
        this.builder = builder;
    }

    private static List<SDVariable> floating(SDVariable[] variables) {
        return Arrays.stream(variables)
                .filter(variable -> variable.dataType().isFPType())
                .collect(Collectors.toList());
    }

    /** The graphs that are differentiated are never evaluated first, since that fills in arguments. */
    void run(boolean isAlsoLoaded) {
        List<INDArray> weights;
        List<List<INDArray>> slopes;
        try {
            reference = new Scene();
            SDVariable[] results = builder.build(reference, false);
            outputs = floating(results).stream().map(SDVariable::name).collect(Collectors.toList());
            Arrays.stream(reference.graph.ops()).forEach(op -> ops.add(op.opName()));
            weights = evaluate().stream()
                    .map(output -> reference.draw(output.shape(), Random::nextGaussian))
                    .collect(Collectors.toList());
            compareWithSession(Arrays.stream(results).map(SDVariable::name).toArray(String[]::new));
            slopes = reference.moves.stream().map(this::slopes).collect(Collectors.toList());
        } catch (RuntimeException e) {
            fail(Verdict.CANNOT_RUN, e.toString());
            return;
        }
        String form = "weighted";
        try {
            compare(form, weighted(weights), weights, slopes);
            form = "as the loss";
            compare(form, asTheLoss(), weights.stream().map(Nd4j::onesLike).collect(Collectors.toList()), slopes);
            if (isAlsoLoaded) {
                form = "saved and loaded";
                compare(form, loaded(weighted(weights)), weights, slopes);
            }
        } catch (RuntimeException | IOException e) {
            fail(Verdict.THROWS, form + ": " + e + (e.getCause() == null ? "" : " / " + e.getCause()));
        } finally {
            reference = null;
        }
    }

    private void fail(Verdict reason, String message) {
        if (verdict == Verdict.TRUE) {
            verdict = reason;
            detail = message;
        }
    }

    private List<INDArray> evaluate() {
        Nd4j.getRandom().setSeed(SEED);
        Map<String, INDArray> values = reference.graph.output(Map.of(), outputs);
        isCoarse = values.values().stream().anyMatch(value -> value.dataType() != DataType.DOUBLE);
        return outputs.stream()
                .map(name -> values.get(name).castTo(DataType.DOUBLE).dup())
                .collect(Collectors.toList());
    }

    private void compareWithSession(String[] names) {
        // Older releases have no engine.
        if (!Nd4jRelease.M2_1.isReached()) {
            return;
        }
        Nd4j.getRandom().setSeed(SEED);
        Map<String, INDArray> results = reference.graph.output(Map.of(), names);
        Nd4j.getRandom().setSeed(SEED);
        BothWays.bySession(reference.graph, Map.of(), names)
                .forEach((name, value) -> BothWays.assertClose(value.getTensorValue(), results.get(name), label));
    }

    /** Returns each output's derivative along a move. A few ops give only FLOAT, which takes a longer step. */
    private List<INDArray> slopes(Map<String, INDArray> move) {
        double step = isCoarse ? 1e-2 : 1e-6;
        List<INDArray> ahead = evaluateMoved(move, step);
        List<INDArray> behind = evaluateMoved(move, -step);
        return IntStream.range(0, ahead.size())
                .mapToObj(i -> ahead.get(i).sub(behind.get(i)).div(2 * step))
                .collect(Collectors.toList());
    }

    private List<INDArray> evaluateMoved(Map<String, INDArray> move, double step) {
        Map<String, INDArray> before = new HashMap<>();
        reference.variables.forEach(
                name -> before.put(name, reference.graph.getArrForVarName(name).dup()));
        move.forEach((name, direction) -> reference.graph.getArrForVarName(name).addi(direction.mul(step)));
        List<INDArray> values = evaluate();
        before.forEach((name, array) -> reference.graph.getArrForVarName(name).assign(array));
        return values;
    }

    private SameDiff weighted(List<INDArray> weights) {
        Scene scene = new Scene();
        List<SDVariable> results = floating(builder.build(scene, false));
        scene.graph.setLossVariables(IntStream.range(0, results.size())
                .mapToObj(i -> results.get(i)
                        .mul(scene.graph.constant(
                                weights.get(i).castTo(results.get(i).dataType())))
                        .sum())
                .reduce(SDVariable::add)
                .orElseThrow());
        return scene.graph;
    }

    /** ND4J's {@code OpValidation} wants the loaded ops to have its own classes. */
    private static SameDiff loaded(SameDiff graph) throws IOException {
        SameDiff loaded = SameDiff.fromFlatBuffers(graph.asFlatBuffers(false));
        Arrays.stream(loaded.ops())
                .map(op -> op.getClass().getName())
                .forEach(name -> assertTrue(name.startsWith("org.nd4j."), name));
        return loaded;
    }

    private SameDiff asTheLoss() {
        Scene scene = new Scene();
        scene.graph.setLossVariables(floating(builder.build(scene, true)).toArray(new SDVariable[0]));
        return scene.graph;
    }

    private static double dot(INDArray left, INDArray right) {
        return left.isEmpty() ? 0 : left.mul(right).sumNumber().doubleValue();
    }

    private void compare(String form, SameDiff graph, List<INDArray> weights, List<List<INDArray>> slopes) {
        Nd4j.getRandom().setSeed(SEED);
        Map<String, INDArray> gradients = graph.calculateGradients(Map.of(), reference.variables);
        for (int i = 0; i < slopes.size(); i++) {
            List<INDArray> slope = slopes.get(i);
            double expected = IntStream.range(0, slope.size())
                    .mapToDouble(output -> dot(slope.get(output), weights.get(output)))
                    .sum();
            double actual = 0;
            for (Map.Entry<String, INDArray> moved : reference.moves.get(i).entrySet()) {
                INDArray gradient = gradients.get(moved.getKey());
                if (gradient == null
                        || !gradient.equalShapes(moved.getValue())
                        || gradient.dataType() != DataType.DOUBLE) {
                    fail(
                            Verdict.WRONG,
                            form + ": " + moved.getKey() + " has "
                                    + (gradient == null ? null : gradient.shapeInfoToString()));
                    return;
                }
                actual += dot(gradient, moved.getValue());
            }
            if (!(Math.abs(actual - expected) <= (isCoarse ? 1e-3 : 1e-6) * (1 + Math.abs(expected)))) {
                fail(
                        Verdict.WRONG,
                        form + ": along " + reference.moves.get(i).keySet() + " " + actual + ", not " + expected);
            }
        }
    }

    @Override
    public String toString() {
        return label + ": " + verdict + " " + detail;
    }
}
