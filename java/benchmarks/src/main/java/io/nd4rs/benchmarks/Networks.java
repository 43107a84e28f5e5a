package io.nd4rs.benchmarks;

import static io.nd4rs.benchmarks.Samples.batches;
import static io.nd4rs.benchmarks.Samples.several;
import static io.nd4rs.benchmarks.Samples.texts;

import io.nd4rs.examples.LeNet;
import io.nd4rs.examples.Transformer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.optimize.solvers.accumulation.encoding.threshold.FixedThresholdAlgorithm;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The programs that run a small neural network. */
final class Networks {
    private static final long SEED = 1;
    private static final int FEATURES = 30;
    private static final int KINDS = 4;
    private static final int CHANNELS = 32;
    private static final int LETTERS = 64;

    private Networks() {}

    private static NeuralNetConfiguration.Builder settings() {
        return new NeuralNetConfiguration.Builder()
                .seed(SEED)
                .weightInit(WeightInit.XAVIER)
                .activation(Activation.RELU)
                .updater(new Adam(1e-3));
    }

    static OutputLayer softmax(int classes) {
        return new OutputLayer.Builder(LossFunction.MCXENT)
                .nOut(classes)
                .activation(Activation.SOFTMAX)
                .build();
    }

    static RnnOutputLayer softmaxSeries(int classes) {
        return new RnnOutputLayer.Builder(LossFunction.MCXENT)
                .nOut(classes)
                .activation(Activation.SOFTMAX)
                .build();
    }

    private static Program training(MultiLayerNetwork network, int steps, List<DataSet> data) {
        return new Program(steps, step -> network.fit(data.get(step % data.size())), () -> network.score(data.get(0)));
    }

    private static MultiLayerNetwork perceptron(NeuralNetConfiguration.Builder settings, int first, int second) {
        MultiLayerNetwork network = new MultiLayerNetwork(settings.list(
                        new DenseLayer.Builder().nOut(first).build(),
                        new DenseLayer.Builder().nOut(second).build(),
                        softmax(KINDS))
                .setInputType(InputType.feedForward(FEATURES))
                .build());
        network.init();
        return network;
    }

    static Program mlp() {
        return training(perceptron(settings().dropOut(0.9).l2(1e-4), 64, 32), 4000, batches(200, 32, FEATURES, KINDS));
    }

    static Program leNet() {
        return training(LeNet.create(SEED), 60, batches(64, LeNet.BATCH, LeNet.SIDE * LeNet.SIDE, LeNet.CLASSES));
    }

    private static Layer convolution() {
        return new ConvolutionLayer.Builder(3, 3)
                .nOut(CHANNELS)
                .convolutionMode(ConvolutionMode.Same)
                .activation(Activation.IDENTITY)
                .build();
    }

    static Program residualBlock() {
        ComputationGraph graph = new ComputationGraph(settings()
                .graphBuilder()
                .addInputs("images")
                .addLayer("stem", convolution(), "images")
                .appendLayer("first", convolution())
                .appendLayer("first normalised", new BatchNormalization())
                .appendLayer("first rectified", new ActivationLayer(Activation.RELU))
                .appendLayer("second", convolution())
                .appendLayer("second normalised", new BatchNormalization())
                .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "second normalised", "stem")
                .appendLayer("rectified", new ActivationLayer(Activation.RELU))
                .appendLayer("pooled", new GlobalPoolingLayer.Builder(PoolingType.AVG).build())
                .appendLayer("classes", softmax(LeNet.CLASSES))
                .setOutputs("classes")
                .setInputTypes(InputType.convolutionalFlat(LeNet.SIDE, LeNet.SIDE, 1))
                .build());
        graph.init();
        List<DataSet> data = batches(16, 32, LeNet.SIDE * LeNet.SIDE, LeNet.CLASSES);
        return new Program(40, step -> graph.fit(data.get(step % data.size())), graph::score);
    }

    private static MultiLayerNetwork lstm() {
        MultiLayerNetwork network = new MultiLayerNetwork(settings()
                .activation(Activation.TANH)
                .list(
                        new LSTM.Builder().nOut(128).build(),
                        new LSTM.Builder().nOut(128).build(),
                        softmaxSeries(LETTERS))
                .setInputType(InputType.recurrent(LETTERS))
                .build());
        network.init();
        return network;
    }

    static Program lstmTraining() {
        return training(lstm(), 64, texts(32, 32, 25, LETTERS));
    }

    /** A step reads one sequence letter by letter, and then whole. */
    static Program lstmInference() {
        MultiLayerNetwork network = lstm();
        List<DataSet> data = texts(8, 1, 50, LETTERS);
        return new Program(
                60,
                step -> {
                    INDArray text = data.get(step % data.size()).getFeatures();
                    network.rnnClearPreviousState();
                    for (int place = 0; place < text.size(2); place++) {
                        network.rnnTimeStep(
                                text.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.point(place)));
                    }
                    network.output(text);
                },
                () -> network.score(data.get(0)));
    }

    static Program transformer() {
        SameDiff graph = Transformer.create(SEED, Transformer.Digits.ONE_HOT, 32, 64);
        graph.getTrainingConfig().setUpdater(new Adam(1e-3));
        Random random = new Random(SEED);
        List<DataSet> data = several(128, () -> Transformer.batch(random, Transformer.Digits.ONE_HOT, 16, 32));
        Map<String, INDArray> first = Map.of(
                Transformer.DIGITS,
                data.get(0).getFeatures(),
                Transformer.ANSWERS,
                data.get(0).getLabels());
        return new Program(
                80, step -> graph.fit(data.get(step % data.size())), () -> graph.outputSingle(first, Transformer.LOSS)
                        .getDouble(0));
    }

    /** A step is 200 batches. */
    static Program sharedGradients() {
        MultiLayerNetwork network = perceptron(settings(), 256, 128);
        List<DataSet> data = batches(200, 64, FEATURES, KINDS);
        DataSet all = DataSet.merge(data);
        ParallelWrapper wrapper = new ParallelWrapper.Builder<>(network)
                .workers(2)
                .trainingMode(ParallelWrapper.TrainingMode.SHARED_GRADIENTS)
                // With the default, which adapts, this network diverges on either backend.
                .thresholdAlgorithm(new FixedThresholdAlgorithm(2e-3))
                .build();
        return new Program(
                4,
                step -> {
                    // Each fit drops the updater. Without one to copy, DL4J's second worker can deadlock with its
                    // first.
                    network.getUpdater();
                    wrapper.fit(new ExistingDataSetIterator(data));
                },
                () -> network.score(all));
    }
}
