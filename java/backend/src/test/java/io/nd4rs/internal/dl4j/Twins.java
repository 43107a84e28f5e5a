package io.nd4rs.internal.dl4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseOutputLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** One network, made twice: with helpers and with DL4J's own layers. */
final class Twins {
    final MultiLayerNetwork helped;
    final MultiLayerNetwork plain;
    final INDArray features;
    final INDArray labels;

    Twins(NeuralNetConfiguration.Builder settings, int examples, InputType input, Layer... layers) {
        this(settings, examples, input, layers, new OutputLayer.Builder(LossFunction.MSE), InputType.feedForward(2));
    }

    /** Has a label for each step. */
    static Twins ofSequences(NeuralNetConfiguration.Builder settings, int examples, InputType input, Layer... layers) {
        InputType.InputTypeRecurrent series = (InputType.InputTypeRecurrent) input;
        InputType output = InputType.recurrent(2, series.getTimeSeriesLength(), series.getFormat());
        RnnOutputLayer.Builder last = new RnnOutputLayer.Builder(LossFunction.MSE).dataFormat(series.getFormat());
        return new Twins(settings, examples, input, layers, last, output);
    }

    private Twins(
            NeuralNetConfiguration.Builder settings,
            int examples,
            InputType input,
            Layer[] layers,
            BaseOutputLayer.Builder<?> last,
            InputType output) {
        NeuralNetConfiguration.ListBuilder list = settings.list(layers)
                .layer(layers.length, last.nOut(2).activation(Activation.TANH).build())
                .setInputType(input);
        helped = new MultiLayerNetwork(list.build());
        helped.init();
        DataType type = helped.params().dataType();
        // Biases, gammas and running statistics start from values that would hide a fault.
        helped.params().addi(Nd4j.rand(type, helped.params().shape()).subi(0.5).muli(0.1));
        String before = System.setProperty(HelperLookup.DISABLING_PROPERTY, "true");
        try {
            plain = helped.clone();
        } finally {
            System.setProperty(HelperLookup.DISABLING_PROPERTY, before);
        }
        features = Nd4j.randn(type, batchShape(input, examples));
        labels = Nd4j.rand(type, batchShape(output, examples));
    }

    private static long[] batchShape(InputType example, int examples) {
        long[] shape = example.getShape(true);
        shape[0] = examples;
        return shape;
    }

    /** With workspaces or without. */
    static NeuralNetConfiguration.Builder settings(Random random, DataType type) {
        WorkspaceMode mode = pick(random, WorkspaceMode.ENABLED, WorkspaceMode.NONE);
        return new NeuralNetConfiguration.Builder()
                .seed(random.nextLong())
                .dataType(type)
                .activation(Activation.TANH)
                .updater(new Sgd(0.01))
                .trainingWorkspaceMode(mode)
                .inferenceWorkspaceMode(mode);
    }

    static NeuralNetConfiguration.Builder forGradientCheck(Random random) {
        return settings(random, DataType.DOUBLE).updater(new NoOp());
    }

    /** DOUBLE comes most often, since it shows the smallest faults. DL4J refuses BFLOAT16. */
    static DataType anyType(Random random) {
        return pick(random, DataType.DOUBLE, DataType.DOUBLE, DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16);
    }

    static InputType images(Random random, int height, int width, int channels) {
        return InputType.convolutional(height, width, channels, pick(random, CNN2DFormat.values()));
    }

    @SafeVarargs
    static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Returns how often the work called each op. */
    static ToLongFunction<String> opsOf(Runnable work) {
        OpProfiler profiler = OpProfiler.getInstance();
        ProfilerConfig before = profiler.getConfig();
        profiler.reset();
        Nd4j.getExecutioner()
                .setProfilingConfig(ProfilerConfig.builder().stackTrace(true).build());
        try {
            work.run();
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(before);
        }
        return profiler.getOpCounter()::getCount;
    }

    ToLongFunction<String> opsOfAStep() {
        return opsOf(() -> helped.calculateGradients(features, labels, null, null));
    }

    /** Compares inference, the gradients of two batches with nothing cleared between them, and then training. */
    void assertAgree() {
        assertAgreeOn(network -> {
            List<INDArray> results = new ArrayList<>(network.feedForward(features, false));
            for (INDArray batch : List.of(features, features.mul(0.5))) {
                Pair<Gradient, INDArray> gradients = network.calculateGradients(batch, labels, null, null);
                results.add(gradients.getFirst().gradient().dup());
                if (gradients.getSecond() != null) {
                    results.add(gradients.getSecond());
                }
            }
            network.fit(features, labels);
            network.fit(features, labels);
            results.add(network.params());
            results.add(network.output(features));
            return results;
        });
    }

    void assertAgreeOn(Function<MultiLayerNetwork, List<INDArray>> program) {
        Nd4j.getRandom().setSeed(1);
        List<INDArray> expected = program.apply(plain);
        Nd4j.getRandom().setSeed(1);
        List<INDArray> found = program.apply(helped);
        assertEquals(expected.size(), found.size());
        for (int i = 0; i < expected.size(); i++) {
            assertEquals(expected.get(i).dataType(), found.get(i).dataType());
            assertArrayEquals(expected.get(i).shape(), found.get(i).shape());
            INDArray wide = expected.get(i).castTo(DataType.DOUBLE);
            double error =
                    wide.sub(found.get(i).castTo(DataType.DOUBLE)).norm2Number().doubleValue();
            double size = wide.norm2Number().doubleValue();
            int result = i;
            assertTrue(
                    error <= tolerance() * size,
                    () -> "Result " + result + " is off by " + error + " in " + size + ", for "
                            + helped.getLayerWiseConfigurations());
        }
    }

    /** Relative to a whole result's norm. For FLOAT16 it is 16 units in the last place. */
    private double tolerance() {
        switch (features.dataType()) {
            case DOUBLE:
                return 1e-11;
            case FLOAT:
                return 1e-4;
            default:
                return 0x1p-6;
        }
    }

    /** Compares the gradient with the score's slope along random directions. {@code prepare} runs before each pass. */
    void assertGradientIsSlope(Consumer<MultiLayerNetwork> prepare) {
        double step = 1e-6;
        INDArray start = helped.params().dup();
        Function<INDArray, Pair<Gradient, Double>> passAt = parameters -> {
            helped.params().assign(parameters);
            helped.setInput(features);
            helped.setLabels(labels);
            prepare.accept(helped);
            helped.computeGradientAndScore();
            return helped.gradientAndScore();
        };
        INDArray gradient = passAt.apply(start).getFirst().gradient().dup().reshape(start.shape());
        for (int round = 0; round < 3; round++) {
            INDArray shift = Nd4j.randn(start.dataType(), start.shape()).muli(step);
            double rise = passAt.apply(start.add(shift)).getSecond()
                    - passAt.apply(start.sub(shift)).getSecond();
            // The score is a mean over the examples, and the gradient a sum.
            double expected = gradient.mul(shift).sumNumber().doubleValue() / features.size(0);
            assertEquals(expected, rise / 2, 1e-6 * step);
        }
    }

    void assertGradientsAreTrue(String... unchecked) {
        DataType before = Nd4j.dataType();
        DataType floatingBefore = Nd4j.defaultFloatingPointType();
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
        try {
            assertTrue(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                    .net(helped)
                    .input(features)
                    .labels(labels)
                    .excludeParams(Set.of(unchecked))
                    .maxRelError(1e-5)
                    .minAbsoluteError(1e-8)
                    .subset(true)
                    .maxPerParam(8)));
        } finally {
            Nd4j.setDefaultDataTypes(before, floatingBefore);
        }
    }
}
