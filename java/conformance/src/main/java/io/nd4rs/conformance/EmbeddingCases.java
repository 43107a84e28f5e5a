package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.KnownDifference.AS_DENSE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.INT32;
import static org.nd4j.linalg.api.buffer.DataType.INT8;

import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.nlp.CbowRound;
import org.nd4j.linalg.api.ops.impl.nlp.SkipGramRound;
import org.nd4j.linalg.factory.Nd4j;

/** Word2vec and t-SNE. */
final class EmbeddingCases {
    private static final int WORDS = 6;

    /** One wide group of lanes, one narrow one, and one element more. */
    private static final int WIDTH = 21;

    private static final int NEGATIVES = 3;

    private final INDArray words;
    private final INDArray nodes;
    private final INDArray predicted;
    private final INDArray inferred;
    private final INDArray sigmoids;
    private final INDArray unigrams;

    /** The scores are large enough for some to fall outside the table of sigmoids. */
    private EmbeddingCases(Operands in, boolean infers) {
        words = in.any(WORDS, WIDTH).muli(0.25);
        nodes = in.any(WORDS, WIDTH).muli(0.75);
        predicted = in.any(WORDS, WIDTH).muli(0.75);
        inferred = infers ? in.any(WIDTH).muli(0.25) : Nd4j.empty(in.type);
        double[] table = IntStream.range(0, 49)
                .mapToDouble(i -> 1 / (1 + Math.exp(6 - 12.0 * i / 49)))
                .toArray();
        sigmoids = Nd4j.createFromArray(table).castTo(in.type);
        unigrams = wholes(0, 0, 0, 1, 1, 2, 3, 4, 5, 2, 1).castTo(in.type);
    }

    static void addTo(Suite suite) {
        for (boolean infers : new boolean[] {false, true}) {
            String mode = infers ? " inferring" : " training";
            suite.arrayOp("embedding: skipgram" + mode, REALS, in -> new EmbeddingCases(in, infers).skipGram());
            suite.arrayOp("embedding: cbow" + mode, REALS, in -> new EmbeddingCases(in, infers).bag(true));
        }
        suite.arrayOp("embedding: cbow of labels", REALS, in -> new EmbeddingCases(in, false).bag(false));
        suite.arrayOp("embedding: skipgram batch", REALS, in -> new EmbeddingCases(in, false).skipGrams());
        suite.arrayOp("embedding: cbow batch", REALS, in -> new EmbeddingCases(in, false).bags());
        addTsne(suite);
        suite.expect("embedding: barnes_symmetrized .*", EmbeddingCases::averagedWithTranspose);
        suite.differs("embedding: (skipgram|cbow|barnes_edge_forces) .* \\[(?!C]|OFFSET]).*", AS_DENSE);
    }

    private static INDArray wholes(int... values) {
        return Nd4j.createFromArray(values);
    }

    private List<INDArray> weights() {
        return inferred.isEmpty() ? List.of(words, nodes, predicted) : List.of(words, nodes, predicted, inferred);
    }

    private Object skipGram() {
        Nd4j.exec(new SkipGramRound(
                2, words, nodes, sigmoids, new int[] {4, 1, 0}, new byte[] {1, 0, 1}, 0.025, 7, inferred));
        Nd4j.exec(new SkipGramRound(
                3, 1, words, predicted, sigmoids, unigrams, NEGATIVES, 0.025, 1L << 62 | 12345, inferred));
        return weights();
    }

    private Object skipGrams() {
        Nd4j.exec(new SkipGramRound(
                wholes(2, 0, 2),
                wholes(1, 5, 3),
                words,
                nodes,
                predicted,
                sigmoids,
                unigrams,
                NEGATIVES,
                paths(),
                codes(),
                rates(),
                seeds(),
                inferred,
                false,
                1));
        return weights();
    }

    private Object bag(boolean trainsWords) {
        Nd4j.exec(new CbowRound(
                Nd4j.scalar(1),
                wholes(0, 2, 5, 3),
                wholes(0, 1, 0, 0),
                Nd4j.scalar(1),
                words,
                nodes,
                predicted,
                sigmoids,
                unigrams,
                wholes(4, 1, 0),
                wholes(1, 0, 1).castTo(INT8),
                NEGATIVES,
                Nd4j.scalar(0.025),
                Nd4j.scalar(-99L),
                inferred,
                Nd4j.scalar(1),
                trainsWords,
                1));
        return weights();
    }

    private Object bags() {
        INDArray contexts = wholes(0, 2, 4, 3, -1, -1, 5, 5, -1).reshape(3, 3);
        INDArray locks = wholes(0, 1, 0, 0, -1, -1, 0, 0, -1).reshape(3, 3);
        Nd4j.exec(new CbowRound(
                wholes(1, 5, 3),
                contexts,
                locks,
                wholes(1, 5, 3),
                words,
                nodes,
                predicted,
                sigmoids,
                unigrams,
                paths(),
                codes(),
                NEGATIVES,
                rates(),
                seeds(),
                inferred,
                Nd4j.empty(INT32),
                true,
                1));
        return weights();
    }

    private static INDArray paths() {
        return wholes(4, 1, 0, 4, 2, -1, 4, -1, -1).reshape(3, 3);
    }

    private static INDArray codes() {
        return wholes(1, 0, 1, 0, 1, -1, 0, -1, -1).reshape(3, 3).castTo(INT8);
    }

    private static INDArray rates() {
        return Nd4j.createFromArray(0.025, 0.01, 0.02);
    }

    private static INDArray seeds() {
        return longs(119, -5, Long.MAX_VALUE);
    }

    private static void addTsne(Suite suite) {
        suite.arrayOp(
                "embedding: barnes_symmetrized",
                REALS,
                in -> custom("barnes_symmetrized", wholes(0, 3, 4, 4, 7), wholes(3, 1, 0, 2, 0, 2, 1), in.positive(7)));
        suite.arrayOp(
                "embedding: barnes_edge_forces",
                REALS,
                in -> run(
                        "barnes_edge_forces",
                        ints(3),
                        wholes(0, 2, 2, 5),
                        wholes(3, 1, 0, 1, 3),
                        in.positive(5),
                        in.any(4, in.type == FLOAT ? 2 : 5)));
        suite.arrayOp("embedding: barnes_gains", REALS, in -> custom("barnes_gains", in.any(), in.any(), in.any()));
        suite.arrayOp("embedding: cell_contains", REALS, in -> IntStream.range(0, 8)
                .mapToObj(i -> run("cell_contains", ints(1 + i % 2), in.any(3), in.positive(3), in.any(3)))
                .toArray());
    }

    /** The given entries are (0, 3), (0, 1), (0, 0), (1, 2), (3, 0), (3, 2) and (3, 1). */
    private static Object averagedWithTranspose(Operands in) {
        double[] p = in.positive(7).toDoubleVector();
        double[] sums = {
            p[0] + p[4], p[1], 2 * p[2], p[1], p[3], p[6], p[3], p[5], p[0] + p[4], p[5], p[6],
        };
        return List.of(
                wholes(0, 3, 6, 8, 11).reshape(1, 5),
                wholes(3, 1, 0, 0, 2, 3, 1, 3, 0, 2, 1).reshape(1, 11),
                Plain.tabulate(in.type, ints(1, 11), index -> sums[(int) index[1]] / 2));
    }
}
