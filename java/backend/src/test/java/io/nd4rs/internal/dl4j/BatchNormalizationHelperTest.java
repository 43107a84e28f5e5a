package io.nd4rs.internal.dl4j;

import static io.nd4rs.internal.dl4j.Twins.pick;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.apache.commons.lang3.SerializationUtils;
import org.deeplearning4j.nn.api.Layer.TrainingMode;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("anyDevice")
class BatchNormalizationHelperTest {
    private static final LayerWorkspaceMgr NONE = LayerWorkspaceMgr.noWorkspaces();

    private final Random random = new Random(1);

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(1);
    }

    private BatchNormalization anyLayer() {
        return new BatchNormalization.Builder()
                .eps(pick(random, 1e-6, 1e-5, 1e-3, 0.1))
                .decay(pick(random, 0.5, 0.9))
                .useLogStd(random.nextBoolean())
                .minibatch(random.nextBoolean())
                .helperAllowFallback(random.nextBoolean())
                .build();
    }

    private InputType anyInput() {
        int channels = 1 + random.nextInt(5);
        return random.nextInt(3) == 0
                ? InputType.feedForward(channels)
                : Twins.images(random, 1 + random.nextInt(9), 1 + random.nextInt(9), channels);
    }

    private Twins around(NeuralNetConfiguration.Builder settings, Layer... layers) {
        return new Twins(settings, 5 + random.nextInt(4), anyInput(), layers);
    }

    private Twins around(Layer... layers) {
        return around(Twins.settings(random, DataType.DOUBLE), layers);
    }

    private static void assertHelped(Twins twins) {
        ToLongFunction<String> ops = twins.opsOfAStep();
        assertEquals(1, ops.applyAsLong("batchnorm") + ops.applyAsLong("batchnorm_training"));
        assertEquals(1, ops.applyAsLong("batchnorm_training_bp"));
    }

    @Test
    void anyLayerAgreesWithDl4js() {
        for (int round = 0; round < 80; round++) {
            Twins twins = around(Twins.settings(random, Twins.anyType(random)), anyLayer());
            twins.assertAgree();
            assertHelped(twins);
        }
    }

    @Test
    void gradientsAreTrue() {
        for (int round = 0; round < 10; round++) {
            Twins twins = around(Twins.forGradientCheck(random), anyLayer(), anyLayer());
            twins.assertGradientsAreTrue("0_mean", "0_var", "0_log10stdev", "1_mean", "1_var", "1_log10stdev");
            assertEquals(2, twins.opsOfAStep().applyAsLong("batchnorm_training_bp"));
        }
    }

    /** Long planes are summed in pieces, and a mean that dwarfs the spread must not cost the variance its digits. */
    @Test
    void largePlanesFarFromZeroAgree() {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            Twins twins = new Twins(Twins.settings(random, type), 3, InputType.convolutional(47, 49, 2), anyLayer());
            twins.assertAgreeOn(network -> {
                INDArray output = network.getLayer(0).activate(twins.features.add(50), true, NONE);
                List<INDArray> gradients = backprop(network, twins.features);
                return List.of(output, gradients.get(0), gradients.get(1));
            });
        }
    }

    @Test
    void aConstantChannelBecomesBeta() {
        Layer norm =
                new BatchNormalization.Builder().activation(Activation.IDENTITY).build();
        Twins twins = new Twins(Twins.settings(random, DataType.FLOAT), 4, InputType.convolutional(64, 64, 1), norm);
        double beta = twins.helped.getParam("0_beta").getDouble(0);
        for (double value : new double[] {0.7, 100.1, 1000.1, 12_345.678}) {
            INDArray output = twins.helped.getLayer(0).activate(twins.features.assign(value), true, NONE);
            assertEquals(0, output.sub(beta).amaxNumber().doubleValue());
        }
    }

    @Test
    void whatFollowsDrawsTheSameMasks() {
        for (int round = 0; round < 10; round++) {
            around(anyLayer(), new DropoutLayer(0.8)).assertAgree();
        }
        Twins dense = around(new DenseLayer.Builder().nOut(4).build(), anyLayer(), new DropoutLayer(0.8));
        dense.assertAgree();
        assertHelped(dense);
    }

    @Test
    void backpropAfterInferenceAgrees() {
        for (int round = 0; round < 10; round++) {
            // DL4J's own layer cannot do this with workspaces: it reads a deviation from one that has closed.
            Twins frozen = around(
                    Twins.settings(random, DataType.DOUBLE).trainingWorkspaceMode(WorkspaceMode.NONE),
                    new FrozenLayerWithBackprop(anyLayer()));
            frozen.assertAgree();
            assertHelped(frozen);
            Twins twins = around(anyLayer());
            twins.assertAgreeOn(network -> {
                network.getLayer(0).activate(twins.features.mul(3), true, NONE);
                network.getLayer(0).activate(twins.features, false, NONE);
                return backprop(network, twins.features);
            });
        }
    }

    @Test
    void whoeverRanTheForwardPassRunsTheBackwardOne() {
        for (boolean isFirstHelped : new boolean[] {false, true}) {
            Twins twins = around(anyLayer());
            twins.assertAgreeOn(network -> {
                try {
                    Nd4j.getEnvironment().allowHelpers(isFirstHelped);
                    network.getLayer(0).activate(twins.features.mul(3), true, NONE);
                    Nd4j.getEnvironment().allowHelpers(!isFirstHelped);
                    network.getLayer(0).activate(twins.features, true, NONE);
                    Nd4j.getEnvironment().allowHelpers(isFirstHelped);
                    return backprop(network, twins.features);
                } finally {
                    Nd4j.getEnvironment().allowHelpers(true);
                }
            });
        }
    }

    private static List<INDArray> backprop(MultiLayerNetwork network, INDArray features) {
        network.initGradientsView();
        INDArray inputGradient = network.getLayer(0)
                .backpropGradient(features.mul(features), NONE)
                .getSecond();
        return List.of(inputGradient, network.getLayer(0).getGradientsViewArray());
    }

    @Test
    void lockedLayersMatricesWithChannelsLastAndDirectCallsAreLeftToDl4j() {
        Twins locked = around(new BatchNormalization.Builder()
                .lockGammaBeta(true)
                .gamma(2)
                .beta(1)
                .build());
        assertNull(locked.helped.getLayer(0).getHelper());

        Twins matrix = new Twins(
                Twins.settings(random, DataType.DOUBLE),
                5,
                InputType.feedForward(3),
                new BatchNormalization.Builder().dataFormat(CNN2DFormat.NHWC).build());
        matrix.assertAgree();
        assertEquals(0, matrix.opsOfAStep().applyAsLong("batchnorm_training"));

        Twins direct = around(anyLayer());
        direct.assertAgreeOn(
                network -> List.of(((org.deeplearning4j.nn.layers.normalization.BatchNormalization) network.getLayer(0))
                        .preOutput(direct.features, TrainingMode.TRAIN, NONE)));
    }

    @Test
    void aLayerStaysSerializable() {
        Twins twins = around(anyLayer());
        var layer = twins.helped.getLayer(0);
        INDArray output = layer.activate(twins.features, true, NONE);
        var copy = SerializationUtils.clone(layer);
        assertSame(layer.getHelper().getClass(), copy.getHelper().getClass());
        assertEquals(output, copy.activate(twins.features, true, NONE));
    }
}
