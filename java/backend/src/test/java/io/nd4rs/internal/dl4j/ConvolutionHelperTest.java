package io.nd4rs.internal.dl4j;

import static io.nd4rs.internal.dl4j.Twins.pick;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.Nd4jRust;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.bytedeco.javacpp.DoublePointer;
import org.deeplearning4j.nn.conf.CacheMode;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.conf.weightnoise.IWeightNoise;
import org.deeplearning4j.nn.conf.weightnoise.WeightNoise;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

@Tag("anyDevice")
class ConvolutionHelperTest {
    private final Random random = new Random(1);

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(1);
    }

    private static ConvolutionLayer.Builder small() {
        return new ConvolutionLayer.Builder(2, 3).nOut(3);
    }

    private Twins around(Layer... layers) {
        return new Twins(Twins.settings(random, DataType.DOUBLE), 3, InputType.convolutional(6, 12, 2), layers);
    }

    private Twins any(NeuralNetConfiguration.Builder settings) {
        ConvolutionMode mode = pick(random, ConvolutionMode.Same, ConvolutionMode.Truncate, ConvolutionMode.Strict);
        int[] kernel = {1 + random.nextInt(4), 1 + random.nextInt(4)};
        int[] stride = {1 + random.nextInt(3), 1 + random.nextInt(2)};
        int[] dilation = {1 + random.nextInt(2), 1 + random.nextInt(3)};
        int[] windows = {4 + random.nextInt(4), 4 + random.nextInt(16)};
        int[] padding = new int[2];
        int[] sides = new int[2];
        for (int axis = 0; axis < 2; axis++) {
            int span = (kernel[axis] - 1) * dilation[axis] + 1;
            int spare = mode == ConvolutionMode.Strict ? 0 : random.nextInt(stride[axis]);
            if (mode == ConvolutionMode.Same) {
                // DL4J refuses a padding below zero.
                sides[axis] = (windows[axis] - 1) * stride[axis] + 1 + Math.min(spare, span);
            } else {
                padding[axis] = random.nextInt(2);
                sides[axis] = (windows[axis] - 1) * stride[axis] + span + spare - 2 * padding[axis];
            }
        }
        Layer layer = new ConvolutionLayer.Builder(kernel, stride, padding)
                .dilation(dilation)
                .convolutionMode(mode)
                .nOut(1 + random.nextInt(4))
                .hasBias(random.nextBoolean())
                .activation(pick(random, Activation.IDENTITY, Activation.TANH, Activation.SOFTSIGN))
                .helperAllowFallback(random.nextBoolean())
                .build();
        InputType input = Twins.images(random, sides[0], sides[1], 1 + random.nextInt(3));
        return new Twins(settings, 1 + random.nextInt(3), input, layer);
    }

    private static void assertHelped(Twins twins) {
        ToLongFunction<String> ops = twins.opsOfAStep();
        assertEquals(1, ops.applyAsLong("conv2d_bp"));
        assertEquals(0, ops.applyAsLong("im2col"));
    }

    @Test
    void anyLayerAgreesWithDl4js() {
        for (int round = 0; round < 80; round++) {
            Twins twins = any(Twins.settings(random, Twins.anyType(random)));
            twins.assertAgree();
            assertHelped(twins);
        }
    }

    @Test
    void gradientsAreTrue() {
        for (int round = 0; round < 10; round++) {
            Twins twins = any(Twins.forGradientCheck(random));
            twins.assertGradientsAreTrue();
            assertHelped(twins);
        }
    }

    @Test
    void wideLayersAgreeWithDl4js() {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            Layer layer = new ConvolutionLayer.Builder(3, 3)
                    .convolutionMode(ConvolutionMode.Same)
                    .nOut(20)
                    .build();
            Twins twins = new Twins(Twins.settings(random, type), 2, Twins.images(random, 11, 12, 17), layer);
            twins.assertAgree();
            assertHelped(twins);
        }
    }

    @Test
    void backpropDoesNotRepeatTheForwardPass() {
        for (IActivation activation : List.of(
                new ActivationIdentity(),
                new ActivationReLU(),
                new ActivationReLU(0.5, null, 0.1),
                new ActivationTanH())) {
            Twins twins = around(small().activation(activation).build());
            twins.assertAgree();
            // A GPU could tell that a kept result is current only by emptying its queue.
            boolean isRepeated = Nd4jRust.gpuCount() > 0 && !(activation instanceof ActivationIdentity);
            assertEquals(isRepeated ? 2 : 1, twins.opsOfAStep().applyAsLong("conv2d"));
        }
    }

    @Test
    void backpropSeesWhatChangedAfterTheForwardPass() {
        LayerWorkspaceMgr none = LayerWorkspaceMgr.noWorkspaces();
        for (Activation activation : List.of(Activation.IDENTITY, Activation.RELU, Activation.TANH)) {
            Twins twins = around(small().activation(activation).build());
            twins.assertAgreeOn(network -> {
                network.initGradientsView();
                var layer = network.getLayer(0);
                INDArray input = twins.features.dup();
                DoubleBuffer weights = layer.getParam("W").data().asNioDouble();
                DoublePointer pixels = new DoublePointer(input.data().pointer());
                List<INDArray> results = new ArrayList<>();
                for (Consumer<INDArray> change : List.<Consumer<INDArray>>of(
                        output -> output.assign(7),
                        output -> input.slice(1).negi(),
                        output -> pixels.put(20, -30),
                        output -> weights.put(3, 5),
                        output -> layer.getParam("b").putScalar(1, -4))) {
                    INDArray output = layer.activate(input, true, none);
                    change.accept(output);
                    INDArray ones = Nd4j.onesLike(output);
                    results.add(layer.backpropGradient(ones, none).getSecond());
                    results.add(layer.getGradientsViewArray().dup());
                }
                return results;
            });
        }
    }

    @Test
    void anActivationThatChangesWithinAStepIsRefused() {
        Twins twins = around(small().activation(Activation.IDENTITY).build());
        twins.helped.initGradientsView();
        var layer = twins.helped.getLayer(0);
        INDArray output = layer.activate(twins.features, true, LayerWorkspaceMgr.noWorkspaces());
        ((BaseLayer) layer.conf().getLayer()).setActivationFn(Activation.RELU.getActivationFunction());
        assertThrows(AssertionError.class, () -> layer.backpropGradient(output, LayerWorkspaceMgr.noWorkspaces()));
    }

    @Test
    void eachStepHasNewWeightNoise() {
        NormalDistribution spread = new NormalDistribution(0, 0.1);
        for (IWeightNoise noise : List.of(new DropConnect(0.7), new WeightNoise(spread, true, true))) {
            for (Activation activation : List.of(Activation.IDENTITY, Activation.TANH)) {
                Twins twins =
                        around(small().activation(activation).weightNoise(noise).build());
                twins.assertAgree();
                ToLongFunction<String> ops = twins.opsOfAStep();
                assertTrue(ops.applyAsLong("conv2d") > 0);
                assertEquals(0, ops.applyAsLong("conv2d_bp"));
            }
        }
    }

    @Test
    void whatFollowsTakesItsOutputAndDrawsTheSameMasks() {
        for (Layer next : List.of(
                small().dropOut(0.7).build(),
                new DropoutLayer(0.7),
                new BatchNormalization(),
                new LocalResponseNormalization.Builder().build(),
                new SubsamplingLayer.Builder(PoolingType.PNORM)
                        .pnorm(3)
                        .kernelSize(2, 2)
                        .build(),
                new FrozenLayerWithBackprop(small().build()),
                new DepthwiseConvolution2D.Builder(2, 2).depthMultiplier(2).build(),
                new SeparableConvolution2D.Builder(2, 2).nOut(2).build(),
                new Deconvolution2D.Builder(2, 2).nOut(2).build())) {
            Twins twins = around(small().build(), next, new DropoutLayer(0.9));
            twins.assertAgree();
            assertTrue(twins.opsOfAStep().applyAsLong("conv2d_bp") > 0);
        }
    }

    @Test
    void imagesOfOnePixelRowOrColumnDrawTheSameMasks() {
        for (int round = 0; round < 20; round++) {
            InputType input = Twins.images(random, pick(random, 1, 1, 3), pick(random, 1, 1, 3), 2);
            Layer pointwise =
                    new ConvolutionLayer.Builder(1, 1).nOut(pick(random, 1, 4)).build();
            Twins twins = new Twins(
                    Twins.settings(random, DataType.DOUBLE),
                    pick(random, 1, 5),
                    input,
                    pointwise,
                    new DropoutLayer(0.8));
            twins.assertAgree();
            assertHelped(twins);
        }
    }

    @Test
    void frozenCachedAndMaskedLayersAgree() {
        Twins frozen = around(new FrozenLayer(small().build()), small().build());
        frozen.assertAgree();
        assertHelped(frozen);

        Twins cached = new Twins(
                Twins.settings(random, DataType.DOUBLE).cacheMode(CacheMode.HOST),
                3,
                InputType.convolutional(6, 12, 2),
                small().build());
        cached.assertAgree();
        assertHelped(cached);

        Twins masked = new Twins(
                Twins.settings(random, DataType.DOUBLE),
                2,
                InputType.convolutional(3, 7, 2),
                small().convolutionMode(ConvolutionMode.Same).build(),
                new GlobalPoolingLayer(PoolingType.AVG));
        INDArray mask = Nd4j.createFromArray(1.0, 1, 0, 1, 0, 0).reshape(2, 1, 3, 1);
        masked.assertAgreeOn(network -> {
            network.fit(new DataSet(masked.features, masked.labels, mask, null));
            return List.of(network.params());
        });
        assertHelped(masked);
    }

    @Test
    void otherRanksAreLeftToDl4j() {
        Layer causal = new Convolution1DLayer.Builder(3)
                .convolutionMode(ConvolutionMode.Causal)
                .nOut(2)
                .build();
        Layer solid = new Convolution3D.Builder(2, 2, 2)
                .dataFormat(Convolution3D.DataFormat.NCDHW)
                .nOut(2)
                .build();
        for (Twins twins : List.of(
                new Twins(
                        Twins.settings(random, DataType.DOUBLE),
                        2,
                        InputType.recurrent(2, 9),
                        causal,
                        new GlobalPoolingLayer()),
                new Twins(
                        Twins.settings(random, DataType.DOUBLE),
                        2,
                        InputType.convolutional3D(Convolution3D.DataFormat.NCDHW, 3, 3, 9, 2),
                        solid,
                        new GlobalPoolingLayer()))) {
            twins.assertAgree();
            assertEquals(0, twins.opsOfAStep().applyAsLong("conv2d"));
        }
    }

    @Test
    void theEnvironmentCanForbidHelpers() {
        Twins twins = around(small().build(), new BatchNormalization());
        Nd4j.getEnvironment().allowHelpers(false);
        try {
            twins.assertAgree();
            ToLongFunction<String> ops = twins.opsOfAStep();
            assertEquals(
                    0,
                    ops.applyAsLong("conv2d") + ops.applyAsLong("conv2d_bp") + ops.applyAsLong("batchnorm_training"));
        } finally {
            Nd4j.getEnvironment().allowHelpers(true);
        }
        assertHelped(twins);
    }
}
