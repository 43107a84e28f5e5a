package io.nd4rs.conformance;

import io.nd4rs.examples.Transformer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** SameDiff graphs that one backend saves and the other loads. All take and give what {@link Transformer} does. */
final class GraphExchange {
    enum Graph {
        /** Saved in the middle of training, with the updater's state. */
        TRANSFORMER,
        /** nd4j-native cannot load a graph that has an {@code lstmLayer}. */
        GRU,
        /** Has ops that this backend mends. */
        MENDED,
        LOOP;

        private SameDiff build(long seed) {
            if (this == TRANSFORMER) {
                SameDiff graph = Transformer.create(seed, Transformer.Digits.ONE_HOT, 6, 32);
                graph.fit(batch(seed));
                return graph;
            }
            Nd4j.getRandom().setSeed(seed);
            SameDiff graph = SameDiff.create();
            SDVariable digits = graph.placeHolder(Transformer.DIGITS, DataType.FLOAT, -1, 10);
            graph.identity(Transformer.LOGITS, body(graph, digits));
            return graph;
        }

        private SDVariable body(SameDiff graph, SDVariable digits) {
            if (this == MENDED) {
                SDVariable rows = graph.gather(weights(graph, "table", 10, 3), digits.argmax(1), 0);
                return graph.nn.logSoftmax(rows).add(graph.variance(rows, true, true, 1));
            }
            return this == GRU ? gru(graph, digits) : loop(graph, digits);
        }

        File file(Path folder, String maker, String what) {
            return folder.resolve(this + "-" + maker + "." + what).toFile();
        }

        /** Saves a new graph, and the outputs that it had before it was saved. */
        void save(Path folder, String maker) throws IOException {
            SameDiff graph = build(maker.hashCode());
            graph.save(file(folder, maker, "fb"), true);
            Nd4j.saveBinary(outputs(graph), file(folder, maker, "expected"));
        }

        INDArray outputsOfSaved(Path folder, String maker) {
            return outputs(SameDiff.load(file(folder, maker, "fb"), true));
        }
    }

    static final String OURS = "ours";
    static final String THEIRS = "theirs";

    private GraphExchange() {}

    private static DataSet batch(long seed) {
        return Transformer.batch(new Random(seed), Transformer.Digits.ONE_HOT, 32, 6);
    }

    private static INDArray outputs(SameDiff graph) {
        return graph.outputSingle(Map.of(Transformer.DIGITS, batch(0).getFeatures()), Transformer.LOGITS);
    }

    private static SDVariable weights(SameDiff graph, String name, long... shape) {
        return graph.var(name, Nd4j.randn(DataType.FLOAT, shape).muli(0.5));
    }

    private static SDVariable gru(SameDiff graph, SDVariable digits) {
        return graph.rnn.gru(
                digits.reshape(-1, 4, 10),
                weights(graph, "state", 4, 3),
                weights(graph, "input", 10, 9),
                weights(graph, "recurrent", 3, 9),
                weights(graph, "bias", 9));
    }

    private static SDVariable loop(SameDiff graph, SDVariable digits) {
        SDVariable[] start = {graph.constant("count", 0), digits, weights(graph, "mixing", 10, 10)};
        return graph.whileLoop(start, (inner, state) -> state[0].lt(3), (inner, state) ->
                new SDVariable[] {state[0].add(1), inner.math.tanh(state[1].mmul(state[2])), inner.identity(state[2])})[
                1];
    }

    /** The peer's side. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        System.out.println(Nd4j.getBackend().getClass().getSimpleName());
        for (Graph graph : Graph.values()) {
            Nd4j.saveBinary(graph.outputsOfSaved(folder, OURS), graph.file(folder, OURS, "loaded"));
            graph.save(folder, THEIRS);
        }
    }
}
