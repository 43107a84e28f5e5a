package io.nd4rs.ecosystem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Collectors;
import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The LSTM's helper under DL4J's threads, against DL4J's own layer on one. */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParallelLstmTest {
    private static final int BATCH = 4;

    private final MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
            .seed(1)
            .dataType(DataType.DOUBLE)
            .updater(new Sgd(0.05))
            .activation(Activation.TANH)
            .list(
                    new LSTM.Builder().nOut(20).build(),
                    new RnnOutputLayer.Builder(LossFunction.MSE).nOut(2).build())
            .setInputType(InputType.recurrent(3))
            .build());
    private final DataSet data;

    ParallelLstmTest() {
        network.init();
        assertNotNull(network.getLayer(0).getHelper());
        data = new DataSet(Nd4j.randn(DataType.DOUBLE, 64, 3, 9), Nd4j.rand(DataType.DOUBLE, 64, 2, 9));
    }

    private static void withoutHelpers(Runnable work) {
        Nd4j.getEnvironment().allowHelpers(false);
        try {
            work.run();
        } finally {
            Nd4j.getEnvironment().allowHelpers(true);
        }
    }

    private static void assertClose(INDArray expected, INDArray found) {
        assertEquals(expected.length(), found.length());
        double error = expected.ravel().distance2(found.ravel());
        assertTrue(error < 1e-11, "The error is " + error);
    }

    /** With plain SGD, the mean of two workers' steps is one step on both their batches. */
    @Test
    void parallelWrapperTakesTheStepsOfOneThread() throws Exception {
        MultiLayerNetwork alone = network.clone();
        withoutHelpers(() -> data.batchBy(2 * BATCH).forEach(alone::fit));
        ParallelWrapper wrapper = new ParallelWrapper.Builder<>(network)
                .workers(2)
                .averagingFrequency(1)
                .build();
        wrapper.setListeners(new InStep(2));
        // Without an updater to copy, DL4J's second worker can deadlock with its first.
        network.getUpdater();
        wrapper.fit(new ListDataSetIterator<>(data.asList(), BATCH));
        wrapper.close();
        assertClose(alone.params(), network.params());
    }

    @Test
    void parallelInferenceGivesTheOutputsOfOneThread() {
        for (InferenceMode mode : InferenceMode.values()) {
            ParallelInference inference = new ParallelInference.Builder(network)
                    .inferenceMode(mode)
                    .workers(2)
                    .build();
            List<INDArray> answers = data.batchBy(BATCH).parallelStream()
                    .map(request -> inference.output(request.getFeatures()))
                    .collect(Collectors.toList());
            inference.shutdown();
            INDArray all = Nd4j.concat(0, answers.toArray(new INDArray[0]));
            withoutHelpers(() -> assertClose(network.output(data.getFeatures()), all));
        }
    }
}
