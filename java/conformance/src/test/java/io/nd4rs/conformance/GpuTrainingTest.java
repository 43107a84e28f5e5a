package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.examples.LeNet;
import io.nd4rs.examples.Transformer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInitXavier;
import org.deeplearning4j.zoo.model.ResNet50;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Nothing in training or inference runs on the CPU, and a small network's step copies only its batch in and its score out. */
@Tag("gpu")
class GpuTrainingTest {
    private static final int WARM_UP_STEPS = 3;
    private static final int MOST_WAITS = 4;

    @Test
    void leNet() {
        assertStaysOnGpu(
                LeNet.create(1), Nd4j.rand(4, LeNet.SIDE * LeNet.SIDE), TrainingCases.oneHot(4, LeNet.CLASSES));
    }

    @Test
    void vggStage() {
        assertImagesStayOnGpu(
                convolution(3).activation(Activation.RELU).build(),
                convolution(3).activation(Activation.RELU).build(),
                new SubsamplingLayer.Builder(PoolingType.MAX).build(),
                new DenseLayer.Builder().nOut(16).activation(Activation.RELU).build(),
                TrainingCases.softmaxOutput());
    }

    @Test
    void mobileNetBlocks() {
        List<Layer> layers = new ArrayList<>();
        for (int stride : new int[] {1, 2}) {
            Layer depthwise = new DepthwiseConvolution2D.Builder(3, 3)
                    .stride(stride, stride)
                    .padding(1, 1)
                    .hasBias(false)
                    .activation(Activation.IDENTITY)
                    .build();
            Layer pointwise = convolution(1)
                    .hasBias(false)
                    .activation(Activation.IDENTITY)
                    .build();
            for (Layer layer : List.of(depthwise, pointwise)) {
                layers.addAll(
                        List.of(layer, new BatchNormalization.Builder().build(), new ActivationLayer(Activation.RELU)));
            }
        }
        layers.add(new GlobalPoolingLayer.Builder(PoolingType.AVG).build());
        layers.add(TrainingCases.softmaxOutput());
        assertImagesStayOnGpu(layers.toArray(new Layer[0]));
    }

    @Test
    void multilayerPerceptron() {
        Layer hidden =
                new DenseLayer.Builder().nOut(200).activation(Activation.RELU).build();
        Layer dropping = new DenseLayer.Builder().nOut(20).dropOut(0.9).build();
        MultiLayerNetwork network = network(InputType.feedForward(30), hidden, dropping, TrainingCases.softmaxOutput());
        assertStaysOnGpu(network, Nd4j.rand(16, 30), TrainingCases.oneHot(16, TrainingCases.CLASSES));
    }

    @Test
    void lstm() {
        Layer output = new RnnOutputLayer.Builder(LossFunction.MCXENT)
                .nOut(TrainingCases.CLASSES)
                .activation(Activation.SOFTMAX)
                .build();
        MultiLayerNetwork network = network(
                InputType.recurrent(5),
                new LSTM.Builder().nOut(12).build(),
                new LSTM.Builder().nOut(12).build(),
                output);
        INDArray labels = TrainingCases.oneHot(4 * 7, TrainingCases.CLASSES).reshape(4, 7, TrainingCases.CLASSES);
        assertStaysOnGpu(
                network,
                Nd4j.rand(new long[] {4, 5, 7}),
                labels.permute(0, 2, 1).dup());
    }

    @Test
    void sameDiffTransformer() {
        SameDiff graph = Transformer.create(1);
        DataSet batch = Transformer.batch(new Random(1));
        INDArray before = graph.outputSingle(Map.of(Transformer.DIGITS, batch.getFeatures()), Transformer.LOGITS);
        assertNoFallback(() -> graph.fit(batch));
        assertNoFallback(() -> graph.output(Map.of(Transformer.DIGITS, batch.getFeatures()), Transformer.LOGITS));
        assertNotEquals(
                before, graph.outputSingle(Map.of(Transformer.DIGITS, batch.getFeatures()), Transformer.LOGITS));
    }

    /** The smallest images that the network takes keep the simulator quick. */
    @Test
    void resNet50() {
        ComputationGraph network = ResNet50.builder()
                .numClasses(TrainingCases.CLASSES)
                .inputShape(new int[] {3, 140, 140})
                .weightInit(new WeightInitXavier())
                .build()
                .init();
        DataSet batch =
                new DataSet(Nd4j.rand(new long[] {2, 3, 140, 140}), TrainingCases.oneHot(2, TrainingCases.CLASSES));
        // As an earlier step would, this shows which norms the penalties take.
        network.calcRegularizationScore(true);
        GpuStatistics before = Nd4jRust.gpuStatistics();
        network.fit(batch);
        double score = network.score();
        GpuStatistics step = Nd4jRust.gpuStatistics().since(before);
        assertEquals(Map.of(), step.cpuFallbacks());
        assertTrue(step.waits() <= MOST_WAITS, step::toString);
        assertTrue(score > 0 && Double.isFinite(network.params().sumNumber().doubleValue()));
        assertNoFallback(() -> network.outputSingle(Nd4j.rand(new long[] {1, 3, 140, 140})));
    }

    private static void assertNoFallback(Runnable work) {
        GpuStatistics before = Nd4jRust.gpuStatistics();
        work.run();
        assertEquals(Map.of(), Nd4jRust.gpuStatistics().since(before).cpuFallbacks());
    }

    private static MultiLayerNetwork network(InputType input, Layer... layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(
                TrainingCases.settings().list(layers).setInputType(input).build());
        network.init();
        return network;
    }

    private static ConvolutionLayer.Builder convolution(int kernel) {
        return new ConvolutionLayer.Builder(kernel, kernel)
                .padding(kernel / 2, kernel / 2)
                .nOut(8);
    }

    private static void assertImagesStayOnGpu(Layer... layers) {
        assertStaysOnGpu(
                network(InputType.convolutional(12, 12, 3), layers),
                Nd4j.rand(new long[] {4, 3, 12, 12}),
                TrainingCases.oneHot(4, TrainingCases.CLASSES));
    }

    private static INDArray fromHost(INDArray array) {
        return Nd4j.createFromArray(array.dup('c').data().asFloat()).reshape(array.shape());
    }

    private static void assertStaysOnGpu(MultiLayerNetwork network, INDArray features, INDArray labels) {
        GpuStatistics start = Nd4jRust.gpuStatistics();
        network.fit(features, labels);
        double firstScore = network.score();
        for (int step = 1; step < WARM_UP_STEPS; step++) {
            network.fit(features, labels);
        }
        List<INDArray> batch = List.of(fromHost(features), fromHost(labels));
        GpuStatistics before = Nd4jRust.gpuStatistics();
        network.fit(batch.get(0), batch.get(1));
        double score = network.score();
        GpuStatistics step = Nd4jRust.gpuStatistics().since(before);
        network.output(features);

        assertEquals(Map.of(), Nd4jRust.gpuStatistics().since(start).cpuFallbacks());
        assertEquals(
                List.of(Float.BYTES * (features.length() + labels.length()), 1L, (long) Float.BYTES),
                List.of(step.uploadedBytes(), step.downloads(), step.downloadedBytes()),
                step::toString);
        assertTrue(step.waits() <= 1, step::toString);
        assertTrue(score < firstScore, score + " after " + firstScore);
    }
}
