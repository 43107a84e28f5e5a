package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.nlp.CbowRound;
import org.nd4j.linalg.api.ops.impl.nlp.SkipGramRound;
import org.nd4j.linalg.factory.Nd4j;

/** Word2vec and t-SNE, where nd4j-native is wrong or has no answer. */
class EmbeddingOpsTest {
    private final INDArray words = Nd4j.zeros(DataType.DOUBLE, 3, 1);
    private final INDArray nodes = Nd4j.ones(DataType.DOUBLE, 3, 1);
    private final INDArray none = Nd4j.empty(DataType.DOUBLE);

    /** Every chance is one half, so at rate 2 a step is the node's own vector. */
    private final INDArray sigmoids = doubles(0.5);

    private void bag(INDArray context, INDArray path, INDArray labels) {
        Nd4j.exec(new CbowRound(
                longs(0),
                context,
                Nd4j.zerosLike(context),
                longs(0),
                words,
                nodes,
                none,
                sigmoids,
                none,
                path,
                Nd4j.zerosLike(path),
                0,
                doubles(2),
                longs(1),
                none,
                labels,
                labels.isEmpty(),
                1));
    }

    @Test
    void theLabelOfAPaddedContextLearns() {
        bag(longs(0, 2, -1).reshape(1, 3), longs(1).reshape(1, 1), longs(1));
        assertEquals(doubles(0, 0, 1), words.ravel());
    }

    @Test
    void aRowOutsideItsMatrixChangesNothing() {
        assertRefused("syn0 has no row 3", () -> bag(longs(0, 3), longs(1), none));
        assertRefused("syn1 has no row 7", () -> bag(longs(0), longs(1, 7), none));
        assertRefused("syn0 has no row -1", () -> sample(-1, 0, doubles(1), 1));
        assertRefused("syn1Neg has no row 3", () -> sample(0, 3, doubles(1), 1));
        assertRefused("needs a table", () -> sample(0, 0, none, 1));
        assertRefused("are more than", () -> sample(0, 0, doubles(1), Integer.MAX_VALUE));
        assertEquals(doubles(0, 0, 0, 1, 1, 1), Nd4j.toFlattened(words, nodes).ravel());
    }

    private void sample(int word, int answer, INDArray unigrams, int negatives) {
        Nd4j.exec(new SkipGramRound(word, answer, words, nodes, sigmoids, unigrams, negatives, 2, -1, none));
    }

    @Test
    void aTableEntryThatIsNoWordDrawsAnother() {
        sample(2, 0, doubles(1e9, -5), 4);
        assertEquals(doubles(0, 0, 1 - 4), words.ravel());
    }

    @Test
    void symmetrisingAveragesWithTheTranspose() {
        op("barnes_symmetrized", longs(0, 3, 4, 4), longs(2, 1, 0, 0), doubles(2, 4, 5, 10))
                .gives(
                        longs(0, 3, 4, 5).reshape(1, 4),
                        longs(2, 1, 0, 0, 0).reshape(1, 5),
                        doubles(1, 7, 5, 7, 1).reshape(1, 5));
    }

    @Test
    void workersRunEachRoundOnce() {
        int rounds = 257;
        INDArray each = Nd4j.arange(rounds).castTo(DataType.INT32);
        INDArray paths = each.reshape(rounds, 1);
        INDArray vectors = Nd4j.zeros(DataType.DOUBLE, rounds, 1);
        INDArray ones = Nd4j.ones(DataType.DOUBLE, rounds, 1);
        INDArray rates = ones.mul(2).ravel();
        Nd4j.exec(new SkipGramRound(
                each,
                each,
                vectors,
                ones.dup(),
                none,
                sigmoids,
                none,
                0,
                paths,
                Nd4j.zerosLike(paths),
                rates,
                each,
                none,
                false,
                4));
        assertEquals(ones, vectors);
    }

    @Test
    void affinitiesAreChecked() {
        INDArray points = Nd4j.ones(DataType.DOUBLE, 2, 2);
        op("barnes_edge_forces", longs(0, 1), longs(2), doubles(1), points)
                .ints(1)
                .isRefused("point 2 is not among 2");
        op("barnes_edge_forces", longs(0, 1), longs(1), doubles(1), points)
                .ints(2)
                .isRefused("need 3 starts");
        op("barnes_symmetrized", longs(0, 2, 1), longs(0, 1), doubles(1, 1)).isRefused("must rise");
        op("barnes_symmetrized", longs(0, 5), longs(0), doubles(1)).isRefused("need 5 columns");
        op("cell_contains", doubles(1), doubles(1), doubles(1)).ints(2).isRefused("needs 2 elements");
    }
}
