package io.nd4rs.samediff;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A new graph, with the variables that a case makes in it and a random direction for each to move in. */
final class Scene {
    private static final double[] TIED_VALUES = {-0.75, 0.5, 1.25};
    private static final double[] TIED_STEPS = {0.6, -0.9, 0.3};

    final SameDiff graph = SameDiff.create();

    /** Each entry is one way to move: the names of some variables, with their directions. */
    final List<Map<String, INDArray>> moves = new ArrayList<>();

    final List<String> variables = new ArrayList<>();

    private final Map<String, INDArray> tiedMove = new HashMap<>();
    private final Random random = new Random(1);

    SDVariable get(Arguments.Made made) {
        return (SDVariable) made.in(this);
    }

    private static INDArray shaped(double[] values, long[] shape) {
        return Nd4j.createFromArray(values).reshape(shape);
    }

    INDArray draw(long[] shape, ToDoubleFunction<Random> element) {
        return shaped(
                LongStream.range(0, length(shape))
                        .mapToDouble(i -> element.applyAsDouble(random))
                        .toArray(),
                shape);
    }

    private static long length(long[] shape) {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    private SDVariable add(INDArray values) {
        variables.add("in" + (char) ('A' + variables.size()));
        return graph.var(variables.get(variables.size() - 1), values);
    }

    SDVariable variable(long[] shape, ToDoubleFunction<Random> element) {
        SDVariable variable = add(draw(shape, element));
        moves.add(Map.of(variable.name(), draw(shape, Random::nextGaussian)));
        return variable;
    }

    /** A tie has no derivative, but equal values that move together have one, and every subgradient must give it. */
    SDVariable tied(long[] shape) {
        int[] kinds = random.ints(length(shape), 0, TIED_VALUES.length).toArray();
        SDVariable variable = add(shaped(
                Arrays.stream(kinds).mapToDouble(kind -> TIED_VALUES[kind]).toArray(), shape));
        if (tiedMove.isEmpty()) {
            moves.add(tiedMove);
        }
        tiedMove.put(
                variable.name(),
                shaped(
                        Arrays.stream(kinds)
                                .mapToDouble(kind -> TIED_STEPS[kind])
                                .toArray(),
                        shape));
        return variable;
    }
}
