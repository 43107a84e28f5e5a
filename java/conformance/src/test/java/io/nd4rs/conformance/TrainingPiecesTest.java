package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.Stream;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.Updater;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.linalg.lossfunctions.impl.LossFMeasure;
import org.nd4j.linalg.lossfunctions.impl.LossMSE;
import org.nd4j.linalg.lossfunctions.impl.LossMixtureDensity;
import org.nd4j.linalg.lossfunctions.impl.LossMultiLabel;

/** Activations and losses pass DL4J's own gradient check with masked labels, and updaters and optimisers lower a score. */
@ExtendWith(DefaultsToDouble.class)
class TrainingPiecesTest {
    private static final int ROWS = 5;
    private static final int WIDTH = 3;

    private static MultiLayerNetwork network(
            Activation hidden, OutputLayer.Builder output, IUpdater updater, WorkspaceMode mode) {
        MultiLayerNetwork network = new MultiLayerNetwork(TrainingCases.settings()
                .dataType(DataType.DOUBLE)
                .updater(updater)
                .trainingWorkspaceMode(mode)
                .inferenceWorkspaceMode(mode)
                .list(
                        new DenseLayer.Builder()
                                .nIn(WIDTH)
                                .nOut(WIDTH)
                                .activation(hidden)
                                .build(),
                        output.nIn(WIDTH).build())
                .validateOutputLayerConfig(false)
                .build());
        network.init();
        return network;
    }

    private static OutputLayer.Builder output(ILossFunction loss, Activation activation, int width) {
        return new OutputLayer.Builder(loss).activation(activation).nOut(width);
    }

    private static void check(Activation hidden, OutputLayer.Builder output, INDArray labels, boolean isMasked) {
        for (WorkspaceMode mode : WorkspaceMode.values()) {
            assertTrue(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                    .net(network(hidden, output, new NoOp(), mode))
                    .input(Nd4j.randn(ROWS, WIDTH))
                    .labels(labels)
                    .labelMask(isMasked ? Nd4j.createFromArray(1.0, 0, 1, 1, 0).reshape(ROWS, 1) : null)
                    .maxRelError(1e-5)));
        }
    }

    private static INDArray classes(int count) {
        Nd4j.getRandom().setSeed(1);
        return TrainingCases.oneHot(ROWS, count);
    }

    @ParameterizedTest
    @EnumSource(names = "RRELU", mode = EnumSource.Mode.EXCLUDE)
    void activation(Activation activation) {
        check(activation, output(new LossMSE(), Activation.IDENTITY, WIDTH), classes(WIDTH), true);
    }

    @ParameterizedTest
    @EnumSource
    void loss(LossFunction loss) {
        INDArray labels = classes(WIDTH);
        boolean isSoftmax = loss.name().matches(".*MCXENT|NEGATIVELOGLIKELIHOOD");
        if (loss == LossFunction.SPARSE_MCXENT) {
            labels = labels.argMax(1).reshape(ROWS, 1).castTo(DataType.DOUBLE);
        } else if (loss.name().matches("KL_DIVERGENCE|RECONSTRUCTION.*|.*PERCENTAGE_ERROR")) {
            // These are not smooth at a label of 0.
            labels.muli(0.7).addi(0.1);
        }
        Activation last = isSoftmax ? Activation.SOFTMAX : Activation.SIGMOID;
        check(Activation.TANH, output(loss.getILossFunction(), last, WIDTH), labels, true);
    }

    /** The F-measure is one number for a whole batch, so no row can be masked out of it. */
    @Test
    void lossesOutsideTheEnum() {
        check(Activation.TANH, output(new LossFMeasure(), Activation.SOFTMAX, 2), classes(2), false);
        check(Activation.TANH, output(new LossMultiLabel(), Activation.TANH, WIDTH), classes(WIDTH), true);
        LossMixtureDensity mixture =
                LossMixtureDensity.builder().gaussians(2).labelWidth(WIDTH).build();
        check(Activation.TANH, output(mixture, Activation.IDENTITY, 2 * (WIDTH + 2)), classes(WIDTH), true);
    }

    @ParameterizedTest
    @EnumSource
    void optimiser(OptimizationAlgorithm algorithm) {
        MultiLayerNetwork network = new MultiLayerNetwork(TrainingCases.settings()
                .dataType(DataType.DOUBLE)
                .optimizationAlgo(algorithm)
                .list(output(new LossMSE(), Activation.IDENTITY, WIDTH)
                        .nIn(WIDTH)
                        .build())
                .build());
        network.init();
        assertLearns(network);
    }

    private static void assertLearns(MultiLayerNetwork network) {
        DataSet data = new DataSet(Nd4j.randn(ROWS, WIDTH), classes(WIDTH));
        double before = network.score(data);
        for (int step = 0; step < 20; step++) {
            network.fit(data);
        }
        assertTrue(network.score(data) < before);
    }

    static Stream<IUpdater> updaters() {
        return Stream.of(Updater.values())
                .filter(updater -> !updater.name().matches("NONE|CUSTOM"))
                .map(Updater::getIUpdaterWithDefaultConfig);
    }

    @ParameterizedTest
    @MethodSource("updaters")
    void updater(IUpdater updater) {
        for (WorkspaceMode mode : WorkspaceMode.values()) {
            assertLearns(network(Activation.TANH, output(new LossMSE(), Activation.IDENTITY, WIDTH), updater, mode));
        }
    }
}
