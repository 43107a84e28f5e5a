package io.nd4rs.ecosystem;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.preprocessor.RnnToCnnPreProcessor;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * DL4J's parallel tools give the same results with helpers as without. They copy a network into threads of their own, and
 * change its weights between calls. The network reads videos, so that it has every kind of layer that takes a helper.
 */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ParallelHelpersTest {
    private static final String DISABLING_PROPERTY = "org.eclipse.deeplearning4j.helpers.disable";
    private static final int SIDE = 16;
    private static final int COLOURS = 3;
    private static final int FRAMES = 5;
    private static final int OUTPUTS = 4;
    private static final int WORKERS = 2;

    /** Relative to a whole result's norm. */
    private static final double TOLERANCE = 2e-4;

    private final List<DataSet> batches = new ArrayList<>();

    ParallelHelpersTest() {
        Nd4j.getRandom().setSeed(1);
        for (int batch = 0; batch < 12; batch++) {
            batches.add(new DataSet(
                    Nd4j.randn(DataType.FLOAT, 4, COLOURS * SIDE * SIDE, FRAMES),
                    Nd4j.rand(DataType.FLOAT, 4, OUTPUTS, FRAMES)));
        }
    }

    /** Shared gradients arrive in no fixed order, so only averaging repeats. */
    @Test
    void parallelWrapperTakesTheSameSteps() throws Exception {
        assertHelpersChangeNothing(() -> {
            MultiLayerNetwork network = network();
            INDArray start = network.params().dup();
            ParallelWrapper wrapper = new ParallelWrapper.Builder<>(network)
                    .workers(WORKERS)
                    .averagingFrequency(2)
                    .build();
            wrapper.setListeners(new InStep(WORKERS));
            wrapper.fit(new ExistingDataSetIterator(batches));
            wrapper.close();
            return List.of(
                    network.params().sub(start), network.output(batches.get(0).getFeatures()));
        });
    }

    @ParameterizedTest
    @EnumSource
    void parallelInferenceGivesTheSameOutputsBeforeAndAfterAnUpdate(InferenceMode mode) throws Exception {
        assertHelpersChangeNothing(() -> {
            MultiLayerNetwork network = network();
            ParallelInference inference = new ParallelInference.Builder(network)
                    .inferenceMode(mode)
                    .workers(WORKERS)
                    .build();
            try {
                List<INDArray> outputs = askAtOnce(inference);
                network.params().muli(0.75);
                inference.updateModel(network);
                outputs.addAll(askAtOnce(inference));
                return outputs;
            } finally {
                inference.shutdown();
            }
        });
    }

    private static MultiLayerNetwork network() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .activation(Activation.TANH)
                .convolutionMode(ConvolutionMode.Same)
                .updater(new Sgd(0.02))
                .list(
                        new ConvolutionLayer.Builder(3, 3).nOut(16).build(),
                        new BatchNormalization.Builder().build(),
                        new ConvolutionLayer.Builder(3, 3).nOut(16).build(),
                        new SubsamplingLayer.Builder(PoolingType.MAX).build(),
                        new SubsamplingLayer.Builder(PoolingType.AVG).build(),
                        new LSTM.Builder().nOut(24).build(),
                        new RnnOutputLayer.Builder(LossFunction.MSE)
                                .nOut(OUTPUTS)
                                .activation(Activation.TANH)
                                .build())
                .inputPreProcessor(0, new RnnToCnnPreProcessor(SIDE, SIDE, COLOURS, RNNFormat.NCW))
                .setInputType(InputType.recurrent(COLOURS * SIDE * SIDE))
                .build());
        network.init();
        return network;
    }

    private List<INDArray> askAtOnce(ParallelInference inference) throws InterruptedException, ExecutionException {
        List<Callable<INDArray>> requests = new ArrayList<>();
        batches.forEach(batch -> requests.add(() -> inference.output(batch.getFeatures())));
        ExecutorService clients = Executors.newFixedThreadPool(2 * WORKERS);
        try {
            List<INDArray> outputs = new ArrayList<>();
            for (Future<INDArray> answer : clients.invokeAll(requests)) {
                outputs.add(answer.get());
            }
            return outputs;
        } finally {
            clients.shutdown();
        }
    }

    private static void assertHelpersChangeNothing(Callable<List<INDArray>> program) throws Exception {
        long before = ownConvolutions();
        List<INDArray> found = program.call();
        assertEquals(before, ownConvolutions(), "A copy of the network ran without helpers");
        List<INDArray> expected = withoutHelpers(program);
        assertTrue(ownConvolutions() > before, "The helpers stayed on");

        assertEquals(expected.size(), found.size());
        for (int i = 0; i < expected.size(); i++) {
            assertArrayEquals(expected.get(i).shape(), found.get(i).shape());
            double error = expected.get(i).distance2(found.get(i));
            double size = expected.get(i).norm2Number().doubleValue();
            assertTrue(error < TOLERANCE * size, "Result " + i + " is off by " + error + " in " + size);
        }
    }

    /** The tools make their copies at any time, so the property stays set for the whole program. */
    private static List<INDArray> withoutHelpers(Callable<List<INDArray>> program) throws Exception {
        String before = System.setProperty(DISABLING_PROPERTY, "true");
        try {
            return program.call();
        } finally {
            System.setProperty(DISABLING_PROPERTY, before);
        }
    }

    /** Counts the calls of im2col on all threads, which only DL4J's own convolution makes. */
    private static long ownConvolutions() throws JMException {
        TabularData calls = (TabularData) ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("io.nd4rs:type=Profile"), "CallsByOp");
        CompositeData row = calls.get(new Object[] {"im2col"});
        return row == null ? 0 : (Long) row.get("value");
    }
}
