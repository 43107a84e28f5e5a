package io.nd4rs.samediff;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A graph of random blocks, each from [example, place, feature] to the same. They are what the passes look for, in several
 * spellings and with near misses, among ops that no pass knows. Any value may be read again later, or be an output.
 */
final class RandomGraph {
    private static final int HEADS = 2;

    final SameDiff graph = SameDiff.create();
    final String[] outputs;

    private final Random random;
    private final DataType type;
    private final int length;
    private final int width;
    private final List<SDVariable> stream = new ArrayList<>();
    private final List<SDVariable> inner = new ArrayList<>();

    RandomGraph(long seed) {
        random = new Random(seed * 7919);
        Nd4j.getRandom().setSeed(seed);
        type = random.nextBoolean() ? DataType.FLOAT : DataType.DOUBLE;
        length = 1 + random.nextInt(20);
        // The widest has weights that are laid out in panels.
        width = pick(List.of(2, 6, 18, 100));
        List<UnaryOperator<SDVariable>> blocks = List.of(
                this::dense, this::dense, this::activated, this::attended, this::normalised, this::joined, this::moved);
        stream.add(graph.placeHolder("x", type, -1, length, width));
        for (int count = 2 + random.nextInt(7); count > 0; count--) {
            stream.add(pick(blocks).apply(stream.get(stream.size() - 1)));
        }
        List<SDVariable> asked = new ArrayList<>(List.of(stream.get(stream.size() - 1)));
        if (!inner.isEmpty() && random.nextInt(3) == 0) {
            asked.add(pick(inner));
        }
        outputs = asked.stream().map(SDVariable::name).distinct().toArray(String[]::new);
    }

    /** The input has any number of examples, either order and either type, and may be a view. */
    Map<String, INDArray> newInputs() {
        DataType given = random.nextInt(5) == 0 ? DataType.DOUBLE : type;
        INDArray x = Nd4j.randn(given, 1 + random.nextInt(3), width, length).permute(0, 2, 1);
        return new HashMap<>(Map.of("x", pick(List.of(x, x.dup('c'), x.dup('f')))));
    }

    /** Returns an input with at least so many elements. */
    INDArray largeInput(int elements) {
        return Nd4j.randn(type, elements / (length * width) + 1, length, width);
    }

    INDArray emptyInput() {
        return Nd4j.create(type, 0, length, width);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private SDVariable note(SDVariable value) {
        inner.add(value);
        return value;
    }

    private SDVariable weights(long... shape) {
        INDArray array = Nd4j.randn(type, shape).divi(Math.sqrt(width)).dup(random.nextBoolean() ? 'c' : 'f');
        return random.nextBoolean() ? graph.var(array) : graph.constant(array);
    }

    private SDVariable number(double value) {
        return graph.constant(Nd4j.scalar(type, value));
    }

    private SDVariable rows(SDVariable x, UnaryOperator<SDVariable> change) {
        return change.apply(x.reshape(-1, width)).reshape(-1, length, width);
    }

    private SDVariable dense(SDVariable x) {
        SDVariable w = weights(width, width);
        List<UnaryOperator<SDVariable>> spellings = List.of(
                it -> note(it.mmul(w)).add(weights(width)),
                it -> weights(length, 1).add(graph.mmul(it, w, false, true, false)),
                it -> graph.nn.biasAdd(it.mmul(graph.transpose(w)), weights(width), false),
                it -> it.mmul(w.permute(1, 0)).add(it).add(weights(width)).add(0.25),
                it -> it.mmul(w.mul(2)),
                it -> it.mmul(w).add(graph.mmul(it, w, false, true, false)),
                it -> graph.mmul(it.permute(0, 2, 1), w, true, false, false),
                it -> rows(it, rows -> graph.mmul(w, rows, false, true, true)),
                it -> rows(it, rows -> activated(note(graph.nn.linear(rows, w, weights(width))))),
                it -> rows(
                        it, rows -> graph.nn.linear(rows, w, weights(1, width)).add(rows)),
                it -> rows(it, rows -> graph.nn.reluLayer(rows, w, weights(width))));
        return pick(spellings).apply(x);
    }

    private SDVariable activated(SDVariable x) {
        List<UnaryOperator<SDVariable>> activations = List.of(
                it -> graph.nn.relu(it, 0),
                it -> graph.nn.leakyRelu(it, 0.1),
                graph.nn::gelu,
                graph.nn::preciseGelu,
                graph.nn::sigmoid,
                graph.nn::swish,
                graph.math::tanh,
                it -> it.mul(note(graph.nn.sigmoid(it))),
                it -> it.mul(0.5).mul(note(graph.math.erf(it.div(Math.sqrt(2)))).add(1.0)),
                it -> it.mul(graph.math.erf(it.div(number(Math.sqrt(2)))).add(number(1)))
                        .mul(number(0.5)),
                // Near enough to GELU for FLOAT, but not for DOUBLE.
                it -> it.mul(0.5).mul(graph.math.erf(it.div(1.4142135)).add(1.0)),
                it -> it.mul(0.5).mul(graph.math.erf(it.div(1.5)).add(1.0)));
        return pick(activations).apply(x);
    }

    private SDVariable heads(SDVariable x) {
        return dense(x).reshape(-1, length, HEADS, width / HEADS).permute(0, 2, 1, 3);
    }

    private SDVariable attended(SDVariable x) {
        SDVariable scores = random.nextBoolean()
                ? graph.mmul(heads(x), heads(x), false, true, false)
                : heads(x).mmul(heads(x).permute(0, 1, 3, 2));
        List<UnaryOperator<SDVariable>> scalings =
                List.of(it -> it.div(width), it -> it.mul(number(1.0 / width)), it -> it.mul(weights(1))
                        .div(width));
        scores = note(pick(scalings).apply(scores));
        if (random.nextBoolean()) {
            scores = scores.add(weights(length, length));
        }
        SDVariable shares = note(graph.nn.softmax(scores, pick(List.of(-1, 3, 2))));
        return shares.mmul(heads(x)).permute(0, 2, 1, 3).reshape(-1, length, width);
    }

    private SDVariable normalised(SDVariable x) {
        if (width > 2 && random.nextBoolean()) {
            return graph.nn.layerNorm(x, weights(width), weights(width), false, 2);
        }
        int axis = pick(List.of(-1, -1, 2, 1));
        SDVariable gap = note(x.sub(x.mean(true, axis)));
        SDVariable squares = random.nextBoolean() ? graph.math.square(gap) : graph.math.pow(gap, 2);
        return gap.div(graph.math.sqrt(squares.mean(true, axis).add(0.1)))
                .mul(weights(width))
                .add(weights(width));
    }

    private SDVariable joined(SDVariable x) {
        SDVariable other = pick(stream);
        List<UnaryOperator<SDVariable>> joins = List.of(
                other::add,
                other::sub,
                it -> it.mul(graph.math.tanh(other)),
                it -> graph.math.max(it, other),
                it -> it.div(graph.math.abs(other).add(1)),
                it -> it.add(graph.variance(other, false, true, 0, 1, 2)),
                it -> graph.concat(1, it, other).reshape(-1, 2, length, width).sum(1));
        return pick(joins).apply(x);
    }

    private SDVariable moved(SDVariable x) {
        List<UnaryOperator<SDVariable>> moves = List.of(
                graph::identity,
                it -> graph.transpose(graph.reverse(note(graph.transpose(it)), 1)),
                it -> graph.squeeze(note(graph.expandDims(it, 1)), 1),
                it -> graph.reshape(note(it.permute(2, 0, 1)), it.shape()),
                it -> graph.concat(2, graph.split(it, 2, 2)[1], graph.split(it, 2, 2)[0]),
                it -> it.castTo(DataType.DOUBLE).mul(0.5).castTo(type),
                it -> it.sub(it.max(true, 2)),
                it -> it.sub(new Sum(graph, it, graph.constant(Nd4j.createFromArray(-2)), true)
                        .outputVariable()
                        .div(length)),
                it -> graph.cumsum(it, false, false, 1).div(length));
        return pick(moves).apply(x);
    }
}
