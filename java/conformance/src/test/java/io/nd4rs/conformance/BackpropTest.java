package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.autodiff.listeners.records.History;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.util.SameDiffUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonDataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** How the gradients of single ops are put together: seeds, sums, order, and fit's updates. */
class BackpropTest {
    private static final double RATE = 0.01;

    private final SameDiff graph = SameDiff.create();

    private static INDArray row(double... values) {
        return Nd4j.createFromArray(values).reshape(1, -1);
    }

    private void assertGradient(Map<String, INDArray> inputs, String name, double... expected) {
        INDArray gradient = graph.calculateGradients(inputs, name).get(name);
        assertArrayEquals(expected, gradient.dup('c').data().asDouble(), 1e-12, name);
    }

    private static History fit(SameDiff trained, INDArray x, int epochs) {
        trained.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(RATE))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("label")
                .build());
        return trained.fit(new SingletonDataSetIterator(new DataSet(x, x.dup())), epochs);
    }

    @Test
    void aLossOfManyElementsCountsAsTheirSum() {
        SDVariable w = graph.var("w", row(1, 2));
        graph.concat(1, w, w.mul(3)).markAsLoss();
        assertGradient(Map.of(), "w", 4, 4);
    }

    @Test
    void twoOutputsOfOneOpMayBothBeLosses() {
        graph.setLossVariables(graph.unstack(graph.var("w", row(1, 2)), 1, 2));
        assertGradient(Map.of(), "w", 1, 1);
    }

    @Test
    void aNameThatLooksLikeAGradientsIsLeftAlone() {
        SDVariable other = graph.var("w-grad", row(5));
        graph.var("w", row(2)).mul(other).markAsLoss();
        assertGradient(Map.of(), "w", 5);
        assertGradient(Map.of(), "w-grad", 2);
    }

    @Test
    void externalErrorsCountOnce() {
        SDVariable w = graph.var("w", row(1, 1));
        SameDiffUtils.externalErrors(graph, null, w.mul("a", 3), w.mul("b", 5));
        assertGradient(Map.of("a-grad", row(1, 10), "b-grad", row(0, 0)), "w", 3, 30);
        assertGradient(Map.of("a-grad", row(1, 10), "b-grad", row(1, 2)), "w", 8, 40);
    }

    @Test
    void aLoopIsRefusedByNameEveryTimeAndSparesTheOtherGradients() {
        SDVariable[] start = {graph.constant("count", 0), graph.var("w", row(2))};
        SDVariable[] end = graph.whileLoop(start, (inner, state) -> state[0].lt(3), (inner, state) ->
                new SDVariable[] {state[0].add(1), state[1].mul(2)});
        end[1].mul(graph.var("v", row(1))).markAsLoss();
        for (int attempt = 0; attempt < 2; attempt++) {
            String message = assertThrows(
                            UnsupportedOperationException.class, () -> graph.calculateGradients(Map.of(), "w"))
                    .getMessage();
            assertTrue(message.contains("next_iteration") && message.contains("whileLoop"), message);
        }
        assertGradient(Map.of(), "v", 16);
    }

    @Test
    void aFactoryThatIsBoundLateMakesTheSessionsAndKeepsTheGradientsTrue() {
        SDVariable w = graph.var("w", row(1, 2));
        graph.concat(1, w, w.mul(3)).markAsLoss();
        InferenceFactory before = SameDiff.getInferenceFactory();
        AtomicInteger made = new AtomicInteger();
        SameDiff.bindInferenceFactory(owner -> {
            made.incrementAndGet();
            return new InferenceSession(owner);
        });
        try {
            assertGradient(Map.of(), "w", 4, 4);
            assertEquals(1, made.get());
        } finally {
            SameDiff.bindInferenceFactory(before);
        }
    }

    @Test
    void aSessionKeepsNoRecordOfEarlierRuns() throws IllegalAccessException {
        graph.var("w", row(1, 2)).add(1).mul(2).sub("y", 3);
        for (int run = 0; run < 50; run++) {
            assertEquals(row(1, 3), graph.outputSingle(Map.of(), "y"));
        }
        InferenceSession session = graph.getSessions().values().iterator().next();
        Set<?> released = (Set<?>) FieldUtils.readField(session, "freedArrays", true);
        assertTrue(released.size() <= 2, "one run has two intermediates, but the record has " + released.size());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInputOfAnotherTypeIsNeitherClosedNorOverwritten(boolean hasView) {
        SDVariable table = graph.var("table", Nd4j.ones(DataType.FLOAT, 5));
        SDVariable rows = graph.gather(table, graph.placeHolder("x", DataType.INT32, -1, 2), 0);
        graph.placeHolder("label", DataType.FLOAT, -1, 2);
        graph.math.square(rows).sum("loss").markAsLoss();
        float[][] indices = {{1, 3}, {3, 0}};
        INDArray x = Nd4j.createFromArray(indices);
        if (hasView) {
            assertEquals(3, x.getRow(1).getFloat(0));
        }
        for (int run = 0; run < 3; run++) {
            assertEquals(4, graph.outputSingle(Map.of("x", x), "loss").getFloat(0));
        }
        fit(graph, x, 2);
        fit(graph, x, 1);
        assertArrayEquals(indices, x.toFloatMatrix());
        assertEquals(Math.pow(1 - 4 * RATE, 3), table.getArr().getDouble(3), 1e-6);
        x.close();
        assertTrue(x.wasClosed());
    }

    @Test
    void fitReportsTheLossBeforeEachStep() {
        SDVariable y = graph.placeHolder("x", DataType.DOUBLE, -1, 1).add(graph.var("b", row(3)));
        graph.loss.meanSquaredError("loss", graph.placeHolder("label", DataType.DOUBLE, -1, 1), y, null);
        History history = fit(graph, row(1), 2);
        assertEquals(9, history.lossCurve().meanLoss("loss", 0), 1e-6);
        assertEquals(Math.pow(3 - RATE * 6, 2), history.lossCurve().meanLoss("loss", 1), 1e-6);
    }

    @Test
    void fitStepsAlongTheGradientsAtTheOldWeights() {
        for (int seed = 0; seed < 30; seed++) {
            SameDiff trained = randomGraph(seed);
            SameDiff stepped = randomGraph(seed);
            INDArray x = row(0.3, -0.7);
            History history = fit(trained, x, 3);
            for (int step = 0; step < 3; step++) {
                Map<String, INDArray> inputs = Map.of("x", x);
                double loss = stepped.outputSingle(inputs, "loss").sumNumber().doubleValue();
                assertEquals(loss, history.lossCurve().meanLoss("loss", step), 1e-5 * Math.abs(loss), "seed " + seed);
                Map<String, INDArray> gradients = new HashMap<>();
                stepped.calculateGradients(inputs, "a", "b", "c")
                        .forEach((name, g) -> gradients.put(name, g.mul(RATE)));
                gradients.forEach(
                        (name, change) -> stepped.getArrForVarName(name).subi(change));
            }
            for (String name : List.of("a", "b", "c")) {
                assertArrayEquals(
                        stepped.getArrForVarName(name).toDoubleVector(),
                        trained.getArrForVarName(name).toDoubleVector(),
                        1e-12,
                        "seed " + seed);
            }
        }
    }

    /** Its ops pass gradients through unchanged, or compute them in several steps that read the weights. */
    private static SameDiff randomGraph(int seed) {
        Random random = new Random(seed);
        SameDiff made = SameDiff.create();
        made.placeHolder("label", DataType.DOUBLE, -1, 2);
        SDVariable y = made.placeHolder("x", DataType.DOUBLE, -1, 2);
        List<SDVariable> weights =
                List.of(made.var("a", row(0.5, 2)), made.var("b", row(-1, 0.25)), made.var("c", row(1.5, -0.5)));
        for (int i = 0; i < 5; i++) {
            SDVariable weight = weights.get(i % 3);
            switch (random.nextInt(5)) {
                case 0:
                    y = made.math.mergeAdd(y, weight);
                    break;
                case 1:
                    y = y.mul(made.identity(weight));
                    break;
                case 2:
                    y = y.add(made.math.euclideanDistance(y, weight));
                    break;
                case 3:
                    y = y.add(made.math.cosineSimilarity(weight, weights.get((i + 1) % 3)));
                    break;
                default:
                    y = made.math.tanh(y.sub(weight.add(1)));
            }
        }
        y.mul("loss", 2).markAsLoss();
        return made;
    }
}
