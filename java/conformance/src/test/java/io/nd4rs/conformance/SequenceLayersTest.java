package io.nd4rs.conformance;

import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.MovementCases.matrix;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.graph.AttentionVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LearnedSelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RecurrentAttentionLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffLambdaLayer;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Deeplearning4j's recurrent and attention layers pass its own gradient check, on masked sequences. */
@ExtendWith(DefaultsToDouble.class)
class SequenceLayersTest {
    private static final int WIDTH = 2;
    private static final int STEPS = 3;

    private final INDArray features = any(2, WIDTH, STEPS);
    private final INDArray labels = any(2, WIDTH, STEPS);
    private final INDArray mask = matrix(2, 1, 1, 0, 1, 1, 1).castTo(DOUBLE);

    private static final class Identity extends SameDiffLambdaLayer {
        private static final long serialVersionUID = 1;

        @Override
        public SDVariable defineLayer(SameDiff graph, SDVariable input) {
            return graph.identity(input);
        }

        @Override
        public InputType getOutputType(int layerIndex, InputType inputType) {
            return inputType;
        }
    }

    /** Users' models still have the two deprecated layers. */
    @SuppressWarnings("deprecation")
    static Stream<Arguments> recurrent() {
        return withAndWithoutWorkspaces(Stream.of(
                Named.of("LSTM", SequenceLayersTest::lstm),
                Named.of("SimpleRnn", SequenceLayersTest::simple),
                Named.of(
                        "SimpleRnn with layer norm",
                        () -> new SimpleRnn.Builder().nOut(3).hasLayerNorm(true).build()),
                Named.of("GravesLSTM", () -> new org.deeplearning4j.nn.conf.layers.GravesLSTM.Builder()
                        .nOut(WIDTH)
                        .build()),
                Named.of(
                        "GravesBidirectionalLSTM",
                        () -> new org.deeplearning4j.nn.conf.layers.GravesBidirectionalLSTM.Builder()
                                .nOut(WIDTH)
                                .build()),
                Named.of("Bidirectional, joined", () -> new Bidirectional(Bidirectional.Mode.CONCAT, lstm())),
                Named.of("Bidirectional, multiplied", () -> new Bidirectional(Bidirectional.Mode.MUL, simple())),
                Named.of("MaskZeroLayer", () -> new MaskZeroLayer(lstm(), 0)),
                Named.of(
                        "TimeDistributed",
                        () -> new TimeDistributed(
                                new DenseLayer.Builder().nOut(WIDTH).build()))));
    }

    static Stream<Arguments> attention() {
        return withAndWithoutWorkspaces(Stream.of(
                Named.of("SelfAttentionLayer", () -> new SelfAttentionLayer.Builder()
                        .nIn(WIDTH)
                        .nOut(WIDTH)
                        .nHeads(1)
                        .projectInput(false)
                        .build()),
                Named.of("SelfAttentionLayer in heads", () -> new SelfAttentionLayer.Builder()
                        .nOut(WIDTH)
                        .nHeads(2)
                        .projectInput(true)
                        .build()),
                Named.of("LearnedSelfAttentionLayer", () -> new LearnedSelfAttentionLayer.Builder()
                        .nOut(WIDTH)
                        .nHeads(2)
                        .nQueries(STEPS)
                        .projectInput(true)
                        .build()),
                Named.of("RecurrentAttentionLayer", () -> new RecurrentAttentionLayer.Builder()
                        .nOut(WIDTH)
                        .nHeads(2)
                        .projectInput(true)
                        .build())));
    }

    private static Stream<Arguments> withAndWithoutWorkspaces(Stream<Named<Supplier<Layer>>> layers) {
        return layers.flatMap(
                layer -> Stream.of(WorkspaceMode.ENABLED, WorkspaceMode.NONE).map(mode -> Arguments.of(layer, mode)));
    }

    private static Layer lstm() {
        return new LSTM.Builder().nOut(WIDTH).build();
    }

    private static Layer simple() {
        return new SimpleRnn.Builder().nOut(3).build();
    }

    private static NeuralNetConfiguration.Builder settings(WorkspaceMode mode) {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DOUBLE)
                .updater(new NoOp())
                .activation(Activation.TANH)
                .weightInit(WeightInit.XAVIER)
                .trainingWorkspaceMode(mode)
                .inferenceWorkspaceMode(mode);
    }

    private static Layer outputAtEachStep() {
        return new RnnOutputLayer.Builder(LossFunction.MSE).nOut(WIDTH).build();
    }

    /** Another layer comes first, so that the gradient at the input of these layers is checked too. */
    private boolean passes(WorkspaceMode mode, INDArray labels, Layer... layers) {
        NeuralNetConfiguration.ListBuilder stack = settings(mode)
                .list()
                .setInputType(InputType.recurrent(WIDTH, STEPS))
                .layer(new SimpleRnn.Builder().nOut(WIDTH).build());
        Stream.of(layers).forEach(stack::layer);
        MultiLayerNetwork network = new MultiLayerNetwork(stack.build());
        network.init();
        return GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                .net(network)
                .input(features)
                .labels(labels)
                .inputMask(mask)
                .labelMask(labels.rank() == 3 ? mask : null));
    }

    @ParameterizedTest
    @MethodSource
    void recurrent(Supplier<Layer> layer, WorkspaceMode mode) {
        assertTrue(passes(mode, labels, layer.get(), outputAtEachStep()));
    }

    @ParameterizedTest
    @EnumSource(names = {"ENABLED", "NONE"})
    void lastTimeStep(WorkspaceMode mode) {
        Layer output = new OutputLayer.Builder(LossFunction.MSE).nOut(WIDTH).build();
        assertTrue(passes(mode, any(2, WIDTH), new LastTimeStep(lstm()), output));
    }

    @Test
    void sameDiffLayersHandOnTheGradientThatTheyGet() {
        assertTrue(passes(WorkspaceMode.NONE, labels, new Identity(), new Identity(), outputAtEachStep()));
    }

    @ParameterizedTest
    @MethodSource
    void attention(Supplier<Layer> layer, WorkspaceMode mode) {
        assertTrue(passes(mode, labels, layer.get(), outputAtEachStep()));
    }

    @ParameterizedTest
    @EnumSource(names = {"ENABLED", "NONE"})
    void attentionVertex(WorkspaceMode mode) {
        AttentionVertex attention = new AttentionVertex.Builder()
                .nInQueries(WIDTH)
                .nInKeys(3)
                .nInValues(WIDTH)
                .nOut(WIDTH)
                .nHeads(2)
                .projectInput(true)
                .build();
        ComputationGraph network = new ComputationGraph(settings(mode)
                .graphBuilder()
                .addInputs("x")
                .setInputTypes(InputType.recurrent(WIDTH, STEPS))
                .addLayer("queries", lstm(), "x")
                .addLayer("keys", simple(), "x")
                .addLayer("values", lstm(), "x")
                .addVertex("attention", attention, "queries", "keys", "values")
                .addLayer("output", outputAtEachStep(), "attention")
                .setOutputs("output")
                .build());
        network.init();
        assertTrue(GradientCheckUtil.checkGradients(new GradientCheckUtil.GraphConfig()
                .net(network)
                .inputs(new INDArray[] {features})
                .labels(new INDArray[] {labels})
                .inputMask(new INDArray[] {mask})
                .labelMask(new INDArray[] {mask})));
    }
}
