package io.nd4rs.samediff;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.internal.exec.Nd4jRelease;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.listeners.records.History;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.util.SameDiffUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonMultiDataSetIterator;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** What the sweep's single ops do not show: how gradients join, and how {@code fit} uses them. */
class TrainingTest {
    private final SameDiff graph = SameDiff.create();

    private static INDArray matrix(int rows, double... values) {
        return Nd4j.createFromArray(values).reshape(rows, -1);
    }

    private static void assertValues(INDArray actual, double... expected) {
        assertArrayEquals(expected, actual.ravel().toDoubleVector(), 1e-6);
    }

    private INDArray gradient(String variable) {
        return graph.calculateGradients(Map.of(), variable).get(variable);
    }

    private History fit(INDArray features) {
        if (graph.getTrainingConfig() == null) {
            graph.setTrainingConfig(TrainingConfig.builder()
                    .updater(new Sgd(0.1))
                    .dataSetFeatureMapping("features")
                    .markLabelsUnused()
                    .build());
        }
        return graph.fit(
                new SingletonMultiDataSetIterator(
                        new org.nd4j.linalg.dataset.MultiDataSet(new INDArray[] {features}, null)),
                1);
    }

    @Test
    void fitKeepsAConvertedPlaceholderThatAnIdentityShares() {
        SDVariable x = graph.placeHolder("features", DataType.DOUBLE, 1, 2);
        SDVariable weights = graph.var("weights", matrix(1, 0, 0));
        SDVariable far = graph.identity(x).add(1).mul(2).mul(3).mul(4);
        graph.setLossVariables(far.add(x).mul(weights).sum());
        fit(matrix(1, 1, 2).castTo(DataType.FLOAT));
        assertValues(weights.getArr(), -4.9, -7.4);
    }

    @Test
    void aScaledLossHasAScaledGradient() {
        SDVariable x = graph.var("x", matrix(1, 1, 2));
        graph.setLossVariables(graph.loss
                .meanSquaredError(graph.constant(matrix(1, 0, 0)), x, null, LossReduce.SUM)
                .mul(10));
        assertValues(gradient("x"), 20, 40);
    }

    @Test
    void aLossThatFeedsAnotherCountsInBoth() {
        SDVariable inner = graph.math.square(graph.var("x", matrix(1, 1, 2)));
        graph.setLossVariables(inner, inner.mul(5).mul(2));
        assertValues(gradient("x"), 22, 44);
    }

    @Test
    void anUnusedOutputPassesNothingBack() {
        graph.setLossVariables(graph.unstack(graph.var("x", matrix(2, 1, 2, 3, 4)), 0, 2)[1].mul(2));
        assertValues(gradient("x"), 0, 0, 2, 2);
    }

    @Test
    void aPlaceholdersGradientHasEveryShare() {
        SDVariable x = graph.placeHolder("x", DataType.DOUBLE, 1, 2);
        graph.setLossVariables(x.mul(graph.var("w", matrix(1, 5, 7))).add(graph.math.square(x)));
        assertValues(graph.calculateGradients(Map.of("x", matrix(1, 1, 2)), "x").get("x"), 7, 11);
    }

    @Test
    void aGraphWithNoArraysOfItsOwnIsMendedToo() {
        graph.setLossVariables(graph.variance(graph.placeHolder("x", DataType.DOUBLE, 1, 2), false));
        graph.createGradFunction("x");
        assertValues(graph.calculateGradients(Map.of("x", matrix(1, 1, 3)), "x").get("x"), -1, 1);
    }

    @Test
    void externalErrorsCountOnce() {
        SDVariable y = graph.var("w", matrix(1, 1, 1)).mul("y", 3);
        SameDiffUtils.externalErrors(graph, null, y).outputVariable();
        assertValues(
                graph.calculateGradients(Map.of("y-grad", matrix(1, 1, 10)), "w")
                        .get("w"),
                3,
                30);
    }

    @Test
    void externalErrorsDoNotPassThroughAnotherRunsDropout() {
        SameDiffUtils.externalErrors(graph, null, graph.nn.dropout("y", graph.var("w", matrix(1, 1, 1)), 0.5));
        Map<String, INDArray> errors = Map.of("y-grad", matrix(1, 1, 10));
        String message = assertThrows(UnsupportedOperationException.class, () -> graph.calculateGradients(errors, "w"))
                .getMessage();
        assertTrue(message.contains("op dropout"), message);
    }

    @Test
    void anOpWithNoGradientThrowsOnlyForTheGradientsThatPassThroughIt() {
        SDVariable cropped = graph.image.randomCrop(
                graph.var("x", matrix(2, 3, 3, 3, 3)), graph.constant(Nd4j.createFromArray(1, 1)));
        graph.setLossVariables(cropped.mul(graph.var("w", matrix(1, 2))));
        for (int attempt = 0; attempt < 2; attempt++) {
            String message = assertThrows(UnsupportedOperationException.class, () -> gradient("x"))
                    .getMessage();
            assertTrue(message.contains("random_crop"), message);
        }
        assertValues(gradient("w"), 3);
    }

    @Test
    void fitTrainsGatheredRowsAndReportsItsLoss() {
        SDVariable table = graph.var("table", matrix(5, 1, 1, 1, 1, 1));
        SDVariable rows = graph.gather(table, graph.placeHolder("features", DataType.INT32, -1, 2), 0);
        graph.setLossVariables(graph.math.square(rows).sum());
        INDArray indices = Nd4j.createFromArray(new int[][] {{1, 3}, {3, 0}});
        assertEquals(
                4,
                fit(indices).lossCurve().lastMeanLoss(graph.getLossVariables().get(0)),
                1e-6);
        fit(indices);
        assertValues(table.getArr(), 0.64, 0.64, 1, 0.36, 1);
    }

    /** Weights share a gradient here, and are read by other weights' gradients. */
    @Test
    void fitStepsByTheGradientsAtTheOldWeights() {
        SDVariable features = graph.placeHolder("features", DataType.DOUBLE, -1, 2);
        SDVariable first = graph.var("first", matrix(2, 1, 2, 3, 4));
        SDVariable second = graph.var("second", matrix(2, 0.5, -1, 2, 1));
        SDVariable bias = graph.var("bias", Nd4j.createFromArray(1.0, -1.0));
        SDVariable hidden =
                graph.nn.linear(graph.nn.linear(features, first.add(1), bias), graph.identity(second), bias);
        SDVariable sum = graph.math.mergeAdd(
                graph.var("left", matrix(1, 1, 2)).add(1), hidden, graph.var("right", matrix(1, 3, 1)));
        graph.setLossVariables(graph.math.sin(graph.ifCond(
                inner -> sum.sum().gt(0), inner -> inner.nn.linear(sum, first, bias), inner -> sum.mul(2))));
        INDArray batch = matrix(1, 1, 2);
        Map<String, INDArray> expected = new HashMap<>();
        graph.calculateGradients(Map.of("features", batch), "first", "second", "bias", "left", "right")
                .forEach((name, gradient) ->
                        expected.put(name, graph.getArrForVarName(name).sub(gradient.mul(0.1))));
        fit(batch);
        expected.forEach((name, values) ->
                assertValues(graph.getArrForVarName(name), values.ravel().toDoubleVector()));
    }

    @Test
    void fitClosesLargeResultsButOnlyAfterTheirLastUse() {
        assumeTrue(Nd4jRelease.M2_1.isReached(), "On older releases they are left to the cache");
        for (int seed = 0; seed < 30; seed++) {
            RandomGraph made = new RandomGraph(seed);
            SameDiff trained = made.graph;
            // The loss is as large as the input, and is read after its op has run.
            trained.setLossVariables(trained.math.sin(trained.getVariable(made.outputs[0])
                    .mul(trained.var(Nd4j.scalar(trained.getVariable("x").dataType(), 0.5)))));
            trained.setTrainingConfig(TrainingConfig.builder()
                    .updater(new Sgd(1))
                    .dataSetFeatureMapping("x")
                    .markLabelsUnused()
                    .build());
            INDArray batch = made.largeInput(1 << 15);
            List<String> weights = new ArrayList<>(trained.getVariablesArrays().arrayNames());
            Map<String, INDArray> expected = trained.calculateGradients(Map.of("x", batch), weights);
            expected.replaceAll(
                    (name, gradient) -> trained.getArrForVarName(name).sub(gradient));
            // The call above has turned the cache off, and with it all releases.
            trained.getFunction("grad").setEnableCache(true);
            List<INDArray> results = new ArrayList<>();
            trained.fit(new DataSet(batch, null), new BaseListener() {
                @Override
                public boolean isActive(Operation operation) {
                    return true;
                }

                @Override
                public void activationAvailable(
                        SameDiff graph, At at, MultiDataSet data, SameDiffOp op, String name, INDArray result) {
                    results.add(result);
                }
            });
            assertTrue(
                    results.stream().anyMatch(it -> it != null && it.wasClosed()) && !batch.wasClosed(),
                    "seed " + seed);
            for (String name : expected.keySet()) {
                INDArray error = trained.getArrForVarName(name).sub(expected.get(name));
                double largest = expected.get(name).amaxNumber().doubleValue();
                assertEquals(0, error.amaxNumber().doubleValue(), 1e-3 * (1 + largest), seed + " " + name);
            }
        }
    }

    /** That is the graph which a listener is handed, and which {@code CheckpointListener} saves within an epoch. */
    @Test
    void aGradientGraphSavesAndLoadsForInference() throws IOException {
        SDVariable rows = graph.gather("rows", graph.var("table", matrix(3, 5, 6, 7)), new int[] {2, 0}, 0);
        graph.setLossVariables(graph.loss.meanSquaredError(graph.constant(matrix(2, 0, 0)), rows, null));
        graph.createGradFunction();
        SameDiff loaded = SameDiff.fromFlatBuffers(graph.getFunction("grad").asFlatBuffers(false));
        assertValues(loaded.outputSingle(Map.of(), "rows"), 7, 5);
        assertThrows(IllegalStateException.class, () -> loaded.outputSingle(Map.of(), "table-grad"));
    }

    @Test
    void anLstmLayerWithFirstStatesLoadsAgainAndAgain() throws IOException {
        LSTMLayerWeights weights = LSTMLayerWeights.builder()
                .weights(graph.var(matrix(1, 0.1, 0.2, 0.3, 0.4)))
                .rWeights(graph.var(matrix(1, -0.5, 0.6, 0.7, 0.8)))
                .build();
        SDVariable x = graph.constant(matrix(2, 1, 2).reshape(2, 1, 1));
        SDVariable y = graph.rnn
                .lstmLayer(
                        x,
                        graph.constant(matrix(1, 0.9)),
                        graph.constant(matrix(1, -0.3)),
                        null,
                        weights,
                        LSTMLayerConfig.builder().build())[0];
        SameDiff loaded = graph.dup().dup();
        assertEquals(y.eval(), loaded.outputSingle(Map.of(), y.name()));
    }

    @Test
    void aBiasedVarianceStaysSoWhenLoaded() throws IOException {
        graph.variance("spread", graph.var("x", matrix(1, 1, 3)), false);
        assertValues(SameDiff.fromFlatBuffers(graph.asFlatBuffers(false)).outputSingle(Map.of(), "spread"), 1);
    }

    @Test
    void theMendsHoldIfSameDiffStartsBeforeNd4jAndHasTheProgramsOwnFactory() throws Exception {
        String output = ChildJvm.run(SameDiffFirst.class);
        assertTrue(output.contains("[1.0, 0.0, 2.0] by our sessions: true"), output);
    }

    @Test
    void aProgramWithoutSameDiffDoesNotLoadTheMends() throws Exception {
        String loaded = ChildJvm.run(NoSameDiff.class, "-verbose:class");
        assertTrue(loaded.contains("SameDiffHooks"));
        assertFalse(loaded.contains("WatchingFactory") || loaded.contains("ImportClassMapping"));
    }

    static final class NoSameDiff {
        public static void main(String[] args) {
            Nd4j.exec(DynamicCustomOp.builder("square").addInputs(Nd4j.ones(2)).build());
        }
    }

    static final class SameDiffFirst {
        public static void main(String[] args) {
            List<SameDiff> served = new ArrayList<>();
            SameDiff.bindInferenceFactory(each -> {
                served.add(each);
                return new InferenceSession(each);
            });
            SameDiff graph = SameDiff.create();
            graph.setLossVariables(graph.gather(graph.var("x", DataType.FLOAT, 3), new int[] {2, 0, 2}, 0));
            double[] gradient = graph.calculateGradients(Map.of(), "x").get("x").toDoubleVector();
            System.out.println(Arrays.toString(gradient) + " by our sessions: " + !served.isEmpty());
        }
    }
}
