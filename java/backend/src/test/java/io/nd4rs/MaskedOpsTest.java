package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import java.util.function.DoubleFunction;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What a mask or a weight of zero hides has no part in any result, whatever it holds. */
class MaskedOpsTest {
    private static final double[] HIDDEN = {1e10, -1e30, Double.POSITIVE_INFINITY, Double.NaN};

    private static final INDArray MASK = doubles(1, 0, 1).reshape(1, 3);

    private static void assertIgnores(String name, DoubleFunction<List<INDArray>> results) {
        List<INDArray> expected = results.apply(0.5);
        for (double hidden : HIDDEN) {
            List<INDArray> got = results.apply(hidden);
            for (int i = 0; i < expected.size(); i++) {
                assertFalse(expected.get(i).isNaN().any(), name);
                assertArrayEquals(
                        expected.get(i).ravel().toDoubleVector(),
                        got.get(i).ravel().toDoubleVector(),
                        name + " of " + hidden + ", output " + i);
            }
        }
    }

    /** Two features of three steps, of which {@link #MASK} hides the second. */
    private static INDArray steps(double hidden) {
        return doubles(1, hidden, -1, 0.5, hidden, 2).reshape(1, 2, 3);
    }

    private static INDArray counting(long... shape) {
        return Nd4j.linspace(DataType.DOUBLE, -0.5, 0.125, Nd4j.zeros(shape).length())
                .reshape(shape);
    }

    @Test
    void attentionTakesOnlyTheUnmaskedValue() {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            INDArray query = Nd4j.ones(type, 1, 1, 1);
            INDArray keys = doubles(-1e12, 1e10).reshape(1, 1, 2).castTo(type);
            INDArray values = doubles(5, 7).reshape(1, 1, 2).castTo(type);
            assertEquals(
                    5,
                    Nd4j.nn()
                            .dotProductAttention(
                                    query, keys, values, doubles(1, 0).reshape(1, 2), false)
                            .getDouble(0));
            assertEquals(
                    0,
                    Nd4j.nn()
                            .dotProductAttention(
                                    query, keys, values, doubles(0, 0).reshape(1, 2), false)
                            .getDouble(0));
        }
    }

    @Test
    void attentionAndItsGradients() {
        INDArray queries = counting(1, 2, 2);
        assertIgnores(
                "forward",
                it -> List.of(op("dot_product_attention", queries, steps(it), steps(it), MASK)
                        .ints(1, 1)
                        .run()));
        assertIgnores(
                "backward",
                it -> List.of(op("dot_product_attention_bp", queries, steps(it), steps(it), queries, MASK)
                        .ints(1)
                        .run()));
    }

    @Test
    void attentionInHeadsAndItsGradients() {
        String name = "multi_head_dot_product_attention";
        INDArray queries = counting(1, 2, 2);
        INDArray heads = counting(2, 3, 2);
        INDArray joining = counting(6, 2);
        assertIgnores(
                name,
                it -> List.of(op(name, queries, steps(it), steps(it), heads, heads, heads, joining, MASK)
                        .ints(1, 1)
                        .run()));
        assertIgnores(
                name + "_bp",
                it -> List.of(
                        op(name + "_bp", queries, steps(it), steps(it), heads, heads, heads, joining, queries, MASK)
                                .ints(1)
                                .run()));
    }

    @Test
    void lossesAndTheirGradients() {
        INDArray weights = MASK.reshape(3, 1);
        String losses =
                "absolute_difference mean_sqerr huber hinge log log_poisson sigm_cross_entropy cosine_distance mean_pairwssqerr softmax_cross_entropy";
        for (String loss : losses.split(" ", 0)) {
            for (long reduction : new long[] {0, 1, 2, 3}) {
                assertIgnores(loss + " " + reduction, it -> {
                    INDArray predictions =
                            doubles(0.25, 0.5, it, 0.5, 0.75, 0.125).reshape(3, 2);
                    INDArray labels = doubles(1, 0.5, 0.5, it, 0.25, 1).reshape(3, 2);
                    INDArray[] value = op(loss + "_loss", predictions, weights, labels)
                            .ints(reduction, 1)
                            .floats(0.125)
                            .run();
                    INDArray[] gradients = op(loss + "_loss_grad", predictions, weights, labels)
                            .ints(reduction, 1)
                            .floats(0.125)
                            .run();
                    // The gradient of a weight is the term that it hides.
                    return List.of(value[0], gradients[0], gradients[2]);
                });
            }
        }
    }

    @Test
    void lossesInAGraph() {
        assertIgnores("graph", it -> {
            SameDiff graph = SameDiff.create();
            SDVariable x = graph.var("x", doubles(1, it, 3).reshape(1, 3));
            SDVariable loss = graph.loss().meanSquaredError(graph.constant(counting(1, 3)), x, graph.constant(MASK));
            return List.of(loss.eval(), graph.calculateGradients(null, "x").get("x"));
        });
    }

    @Test
    void simpleRecurrentUnits() {
        assertIgnores("sru", it -> {
            INDArray x = doubles(1, 2, it, it, -1, 0.5).reshape(1, 3, 2);
            return List.of(op("sru", x, counting(9, 3), counting(6), counting(1, 3), MASK)
                    .run());
        });
    }
}
