package io.nd4rs.conformance;

import io.nd4rs.examples.LeNet;
import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.nn.weights.WeightInitUtil;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Whole DL4J networks, trained from one seed. */
final class TrainingCases {
    private static final long SEED = 123;
    private static final double SCORE_SCALE = 10;
    static final int EXAMPLES = 8;
    static final int CLASSES = 3;

    private TrainingCases() {}

    @SuppressWarnings("deprecation") // initWeights is the one way to reach every scheme alike.
    static void addTo(Suite suite) {

        suite.program("LeNet's starting weights", 1e-6, () -> LeNet.create(SEED)
                .params()
                .ravel());
        suite.program("LeNet's first 10 scores", 1e-3 / SCORE_SCALE, TrainingCases::leNetScores);
        for (WeightInit scheme : WeightInit.values()) {
            boolean isGaussian = scheme.name().matches("DISTRIBUTION|RELU|XAVIER(_FAN_IN|_LEGACY)?|.*NORMAL.*");
            suite.program(
                    "weights by " + scheme,
                    isGaussian ? RandomCases.ULPS * Math.ulp(1f) : 0,
                    () -> WeightInitUtil.initWeights(
                                    6.0,
                                    6.0,
                                    new long[] {6, 6},
                                    scheme,
                                    Nd4j.getDistributions().createNormal(1, 2),
                                    Nd4j.create(1, 36))
                            .mul(RandomCases.MAGNIFIER));
        }
        for (LossFunction loss : LossFunction.values()) {
            suite.program("output layer with " + loss, 1e-4, () -> withLoss(loss));
        }
        for (PoolingType pooling : PoolingType.values()) {
            suite.program(
                    "global pooling by " + pooling,
                    1e-4,
                    () -> convolving(
                            CNN2DFormat.NCHW,
                            new GlobalPoolingLayer.Builder(pooling).pnorm(2).build()));
        }
        for (PoolingType pooling : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            for (CNN2DFormat format : CNN2DFormat.values()) {
                suite.program(
                        "subsampling by " + pooling + " in " + format,
                        1e-4,
                        () -> convolving(format, LayerModel.subsampling(pooling, format, 2, 1)));
            }
        }
        suite.program("dense layers with regularisers", 1e-4, TrainingCases::regularised);
        suite.program("Evaluation", 1e-6, TrainingCases::evaluated);
    }

    static INDArray oneHot(int rows, int classes) {
        INDArray labels = Nd4j.zeros(rows, classes);
        for (int row = 0; row < rows; row++) {
            labels.putScalar(row, Nd4j.getRandom().nextInt(classes), 1);
        }
        return labels;
    }

    /** Each class is a pattern under noise, so that there is something to learn. */
    private static Object leNetScores() {
        MultiLayerNetwork network = LeNet.create(SEED);
        INDArray patterns = Nd4j.rand(LeNet.CLASSES, LeNet.SIDE * LeNet.SIDE).muli(0.5);
        List<Double> scores = new ArrayList<>();
        for (int step = 0; step < 10; step++) {
            INDArray labels = oneHot(LeNet.BATCH, LeNet.CLASSES);
            INDArray images = labels.mmul(patterns);
            network.fit(images.addi(Nd4j.rand(images.shape()).muli(0.5)), labels);
            // The tolerance is relative above 1, so an absolute bound needs the scores and the bound scaled down.
            scores.add(network.score() / SCORE_SCALE);
        }
        return scores;
    }

    static NeuralNetConfiguration.Builder settings() {
        return new NeuralNetConfiguration.Builder()
                .seed(SEED)
                .weightInit(WeightInit.XAVIER)
                .activation(Activation.TANH)
                .updater(new Adam(0.01));
    }

    static OutputLayer softmaxOutput() {
        return new OutputLayer.Builder(LossFunction.MCXENT)
                .nOut(CLASSES)
                .activation(Activation.SOFTMAX)
                .build();
    }

    static Object trained(MultiLayerConfiguration configuration, DataSet data) {
        MultiLayerNetwork network = new MultiLayerNetwork(configuration);
        network.init();
        return trained(network, data);
    }

    static Object trained(MultiLayerNetwork network, DataSet data) {
        for (int step = 0; step < 3; step++) {
            network.fit(data);
        }
        return List.of(
                network.score(),
                // Before M2.1 they are a row.
                network.params().ravel(),
                network.output(data.getFeatures()),
                network.scoreExamples(data, true));
    }

    private static Object withLoss(LossFunction loss) {
        boolean isSparse = loss == LossFunction.SPARSE_MCXENT;
        boolean isSoftmax = isSparse || loss == LossFunction.MCXENT;
        OutputLayer output = new OutputLayer.Builder(loss)
                .nOut(CLASSES)
                .activation(isSoftmax ? Activation.SOFTMAX : Activation.SIGMOID)
                .build();
        INDArray labels = oneHot(EXAMPLES, CLASSES);
        if (isSparse) {
            labels = labels.argMax(1).reshape(EXAMPLES, 1);
        } else if (loss == LossFunction.MEAN_ABSOLUTE_PERCENTAGE_ERROR) {
            labels.addi(0.5);
        }
        NeuralNetConfiguration.ListBuilder layers =
                settings().list(new DenseLayer.Builder().nOut(6).build(), output);
        layers.setValidateOutputConfig(false);
        return trained(
                layers.setInputType(InputType.feedForward(5)).build(),
                new DataSet(
                        Nd4j.randn(EXAMPLES, 5),
                        labels,
                        null,
                        Nd4j.rand(EXAMPLES, 1).gt(0.2).castTo(DataType.FLOAT)));
    }

    private static Object convolving(CNN2DFormat format, Layer pooling) {
        Layer convolution = new ConvolutionLayer.Builder(3, 3)
                .nOut(4)
                .stride(2, 1)
                .convolutionMode(ConvolutionMode.Same)
                .dataFormat(format)
                .build();
        INDArray images = format == CNN2DFormat.NCHW
                ? Nd4j.randn(new long[] {EXAMPLES, 2, 9, 7})
                : Nd4j.randn(new long[] {EXAMPLES, 9, 7, 2});
        return trained(
                settings()
                        .list(convolution, pooling, softmaxOutput())
                        .setInputType(InputType.convolutional(9, 7, 2, format))
                        .build(),
                new DataSet(images, oneHot(EXAMPLES, CLASSES)));
    }

    private static Object regularised() {
        return trained(
                settings()
                        .l1(1e-3)
                        .l2(1e-2)
                        .dropOut(0.8)
                        .gradientNormalization(GradientNormalization.ClipL2PerLayer)
                        .list(
                                new DenseLayer.Builder()
                                        .nOut(6)
                                        .hasLayerNorm(true)
                                        .build(),
                                new DenseLayer.Builder()
                                        .nOut(6)
                                        .weightDecay(0.1)
                                        .updater(new Sgd(0.1))
                                        .gradientNormalization(GradientNormalization.ClipElementWiseAbsoluteValue)
                                        .build(),
                                softmaxOutput())
                        .setInputType(InputType.feedForward(5))
                        .build(),
                new DataSet(Nd4j.randn(EXAMPLES, 5), oneHot(EXAMPLES, CLASSES)));
    }

    private static Object evaluated() {
        Evaluation topTwo = new Evaluation(null, 2);
        topTwo.eval(oneHot(50, CLASSES), Nd4j.rand(50, CLASSES));
        Evaluation binary = new Evaluation();
        binary.eval(Nd4j.rand(50, 1).gt(0.5).castTo(DataType.FLOAT), Nd4j.rand(50, 1));
        Evaluation costed = new Evaluation(Nd4j.createFromArray(1f, 2f, 3f));
        costed.eval(oneHot(50, CLASSES), Nd4j.rand(50, CLASSES));
        Evaluation masked = new Evaluation();
        masked.eval(
                oneHot(20, CLASSES).reshape(4, 5, CLASSES).permute(0, 2, 1),
                Nd4j.rand(new long[] {4, CLASSES, 5}),
                Nd4j.rand(4, 5).gt(0.3).castTo(DataType.FLOAT));
        return List.of(topTwo.stats(), binary.stats(), costed.stats(), masked.stats());
    }
}
