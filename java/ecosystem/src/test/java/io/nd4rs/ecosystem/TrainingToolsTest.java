package io.nd4rs.ecosystem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Collectors;
import org.deeplearning4j.core.storage.Persistable;
import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.optimize.solvers.accumulation.encoding.threshold.FixedThresholdAlgorithm;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.deeplearning4j.ui.model.stats.StatsListener;
import org.deeplearning4j.ui.model.stats.api.StatsReport;
import org.deeplearning4j.ui.model.stats.api.StatsType;
import org.deeplearning4j.ui.model.storage.InMemoryStatsStorage;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's tools around a network, on a problem that a line solves. */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TrainingToolsTest {
    private final MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
            .seed(1)
            .updater(new Adam(0.01))
            .list(
                    new DenseLayer.Builder()
                            .nOut(32)
                            .activation(Activation.TANH)
                            .build(),
                    new OutputLayer.Builder(LossFunction.MCXENT)
                            .nOut(2)
                            .activation(Activation.SOFTMAX)
                            .build())
            .setInputType(InputType.feedForward(4))
            .build());
    private final DataSet data;

    TrainingToolsTest() {
        network.init();
        INDArray points = Nd4j.randn(DataType.FLOAT, 2048, 4);
        INDArray isAbove = points.sum(true, 1).gt(0).castTo(DataType.FLOAT);
        data = new DataSet(points, Nd4j.hstack(isAbove.rsub(1), isAbove));
    }

    private DataSetIterator batches() {
        return new ListDataSetIterator<>(data.asList(), 32);
    }

    private void assertHasLearned(MultiLayerNetwork trained) {
        double accuracy = trained.evaluate(batches()).accuracy();
        assertTrue(accuracy > 0.93, "The accuracy is " + accuracy);
    }

    @ParameterizedTest
    @EnumSource(names = {"AVERAGING", "SHARED_GRADIENTS"})
    void parallelWrapperTrains(ParallelWrapper.TrainingMode mode) throws Exception {
        ParallelWrapper wrapper = new ParallelWrapper.Builder<>(network)
                .workers(2)
                .trainingMode(mode)
                .thresholdAlgorithm(new FixedThresholdAlgorithm(5e-3))
                .build();
        for (int epoch = 0; epoch < 4; epoch++) {
            // Each fit drops the updater. Without one to copy, DL4J's second worker can deadlock with its first.
            network.getUpdater();
            wrapper.fit(batches());
        }
        wrapper.close();
        assertHasLearned(network);
    }

    @ParameterizedTest
    @EnumSource
    void parallelInferenceGivesTheNetworksOutputs(InferenceMode mode) {
        ParallelInference inference = new ParallelInference.Builder(network)
                .inferenceMode(mode)
                .workers(2)
                .build();
        List<DataSet> requests = data.batchBy(64);
        List<INDArray> answers = requests.parallelStream()
                .map(request -> inference.output(request.getFeatures()))
                .collect(Collectors.toList());
        inference.shutdown();
        assertEquals(network.output(data.getFeatures()), Nd4j.vstack(answers));
    }

    @Test
    void transferLearningKeepsTheFrozenLayer() {
        network.fit(batches());
        MultiLayerNetwork adapted = new TransferLearning.Builder(network)
                .setFeatureExtractor(0)
                .nOutReplace(1, 2, WeightInit.XAVIER)
                .build();
        adapted.fit(batches(), 3);
        assertEquals(network.getParam("0_W"), adapted.getParam("0_W"));
        assertHasLearned(adapted);
    }

    @Test
    void statsListenerReportsTheParameters() {
        InMemoryStatsStorage storage = new InMemoryStatsStorage();
        network.setListeners(new StatsListener(storage, 1));
        network.fit(data);
        List<Persistable> updates =
                storage.getLatestUpdateAllWorkers(storage.listSessionIDs().get(0), StatsListener.TYPE_ID);
        StatsReport report = (StatsReport) updates.get(0);
        INDArray weights = network.getParam("0_W");
        assertEquals(network.score(), report.getScore());
        assertEquals(
                weights.ameanNumber().doubleValue(),
                report.getMeanMagnitudes(StatsType.Parameters).get("0_W"),
                1e-6);
        int[] counts = report.getHistograms(StatsType.Parameters).get("0_W").getBinCounts();
        assertEquals(weights.length(), Nd4j.createFromArray(counts).sumNumber().longValue());
    }
}
