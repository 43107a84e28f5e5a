package io.nd4rs.internal.dl4j;

import static io.nd4rs.internal.dl4j.Twins.pick;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.deeplearning4j.nn.api.layers.RecurrentLayer;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.conf.weightnoise.IWeightNoise;
import org.deeplearning4j.nn.conf.weightnoise.WeightNoise;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

class LstmHelperTest {
    private static final Activation[] SMOOTH = {Activation.TANH, Activation.SOFTSIGN, Activation.SIGMOID};

    private final Random random = new Random(1);

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(1);
    }

    private static LSTM.Builder small() {
        return new LSTM.Builder().nOut(4);
    }

    private Twins around(Layer... layers) {
        return around(RNNFormat.NCW, layers);
    }

    private Twins around(RNNFormat format, Layer... layers) {
        return Twins.ofSequences(Twins.settings(random, DataType.DOUBLE), 3, InputType.recurrent(2, 7, format), layers);
    }

    private Twins any(NeuralNetConfiguration.Builder settings, Activation gates, Activation cell) {
        RNNFormat format = pick(random, RNNFormat.values());
        Layer layer = new LSTM.Builder()
                .nOut(pick(random, 1, 2, 5, 16, 21, 50, 131))
                .gateActivationFunction(gates)
                .activation(cell)
                .dataFormat(format)
                .helperAllowFallback(random.nextBoolean())
                .build();
        InputType input = InputType.recurrent(1 + random.nextInt(5), 1 + random.nextInt(7), format);
        return Twins.ofSequences(settings, pick(random, 1, 2, 3, 7, 13), input, layer);
    }

    private static void assertHelped(Twins twins, int forwardPasses, int backwardPasses) {
        ToLongFunction<String> ops = twins.opsOfAStep();
        assertEquals(forwardPasses, ops.applyAsLong("dl4j_lstm"));
        assertEquals(backwardPasses, ops.applyAsLong("dl4j_lstm_bp"));
    }

    @Test
    void anyLayerAgreesWithDl4jsAndRunsForwardOnce() {
        for (int round = 0; round < 40; round++) {
            Activation gates = pick(random, Activation.SIGMOID, Activation.SIGMOID, Activation.HARDSIGMOID);
            Twins twins = any(Twins.settings(random, Twins.anyType(random)), gates, pick(random, SMOOTH));
            twins.assertAgree();
            assertHelped(twins, 1, 1);
        }
    }

    @Test
    void eachActivationIsTakenOrLeftToDl4j() {
        List<Activation> taken = List.of(
                Activation.SIGMOID,
                Activation.TANH,
                Activation.HARDSIGMOID,
                Activation.SOFTSIGN,
                Activation.SOFTPLUS,
                Activation.IDENTITY,
                Activation.LEAKYRELU,
                Activation.RELU);
        List<IActivation> left = List.of(
                Activation.SWISH.getActivationFunction(),
                Activation.SOFTMAX.getActivationFunction(),
                new ActivationReLU(0.5, null, null));
        for (Activation activation : taken) {
            Twins twins = around(
                    small().activation(activation).build(),
                    small().gateActivationFunction(activation).build());
            twins.assertAgree();
            assertHelped(twins, 2, 2);
        }
        for (IActivation activation : left) {
            Twins twins = around(
                    small().activation(activation).helperAllowFallback(false).build(),
                    small().gateActivationFunction(activation).build());
            twins.assertAgree();
            assertHelped(twins, 0, 0);
        }
    }

    @Test
    void gradientsAreTrue() {
        for (int round = 0; round < 8; round++) {
            Twins twins = any(Twins.forGradientCheck(random), pick(random, SMOOTH), pick(random, SMOOTH));
            twins.assertGradientsAreTrue();
            assertHelped(twins, 1, 1);
        }
    }

    private static void truncate(MultiLayerNetwork network, int length) {
        MultiLayerConfiguration configuration = network.getLayerWiseConfigurations();
        configuration.setBackpropType(BackpropType.TruncatedBPTT);
        configuration.setTbpttFwdLength(length);
        configuration.setTbpttBackLength(length);
    }

    @Test
    void fittingInPiecesRunsEachForwardOnce() {
        for (int length : new int[] {2, 3, 5, 7}) {
            Twins twins = around(small().build(), small().build());
            truncate(twins.helped, length);
            ToLongFunction<String> ops = Twins.opsOf(() -> twins.helped.fit(twins.features, twins.labels));
            long pieces = (7L + length - 1) / length;
            assertEquals(2 * pieces, ops.applyAsLong("dl4j_lstm"));
            assertEquals(2 * pieces, ops.applyAsLong("dl4j_lstm_bp"));
        }
    }

    /** DL4J's own layer differentiates a later piece as if it began with zeros. */
    @Test
    void aLaterPiecesGradientIsTrue() {
        Twins twins = around(small().build(), small().build());
        truncate(twins.helped, 7);
        INDArray states = Nd4j.randn(DataType.DOUBLE, 3, 4);
        twins.assertGradientIsSlope(network -> {
            for (int layer = 0; layer < 2; layer++) {
                ((RecurrentLayer) network.getLayer(layer))
                        .rnnSetTBPTTState(Map.of("prevAct", states.dup(), "prevMem", states.neg()));
            }
        });
    }

    @Test
    void aTruncatedGradientFromStoredStatesAgreesAndRunsForwardOnce() {
        LayerWorkspaceMgr none = LayerWorkspaceMgr.noWorkspaces();
        INDArray epsilon = Nd4j.randn(DataType.DOUBLE, 3, 4, 7);
        for (int length : new int[] {0, 1, 5, 7, 9}) {
            Twins twins = around(small().build());
            Runnable both = () -> twins.assertAgreeOn(network -> {
                network.initGradientsView();
                RecurrentLayer layer = (RecurrentLayer) network.getLayer(0);
                layer.rnnActivateUsingStoredState(twins.features.neg(), false, true, none);
                layer.rnnSetPreviousState(layer.rnnGetTBPTTState());
                layer.rnnActivateUsingStoredState(twins.features, true, false, none);
                INDArray inputGradient =
                        layer.tbpttBackpropGradient(epsilon.dup(), length, none).getSecond();
                Map<String, INDArray> last = layer.rnnGetTBPTTState();
                return List.of(inputGradient, layer.getGradientsViewArray(), last.get("prevAct"), last.get("prevMem"));
            });
            assertEquals(2, Twins.opsOf(both).applyAsLong("dl4j_lstm"));
        }
    }

    @Test
    void timeStepsCarryTheStatesThatAProgramCanSet() {
        for (RNNFormat format : RNNFormat.values()) {
            Twins twins = around(format, small().dataFormat(format).build());
            INDArray one = format == RNNFormat.NCW
                    ? twins.features.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.point(2))
                    : twins.features.get(NDArrayIndex.all(), NDArrayIndex.interval(2, 3), NDArrayIndex.all());
            twins.assertAgreeOn(network -> {
                List<INDArray> results = new ArrayList<>();
                results.add(network.rnnTimeStep(one));
                Map<String, INDArray> early = network.rnnGetPreviousState(0);
                results.add(network.rnnTimeStep(twins.features));
                network.rnnGetPreviousState(0).get("prevMem").negi();
                results.add(network.rnnTimeStep(one));
                network.rnnSetPreviousState(0, early);
                results.add(network.rnnTimeStep(twins.features));
                results.add(early.get("prevAct"));
                results.add(network.rnnGetPreviousState(0).get("prevMem"));
                return results;
            });
            assertEquals(1, Twins.opsOf(() -> twins.helped.rnnTimeStep(one)).applyAsLong("dl4j_lstm"));
        }
    }

    @Test
    void manyRowsAgreeThoughInferenceTakesThemInSpans() {
        Layer masked = new MaskZeroLayer(new LSTM.Builder().nOut(64).build(), 0);
        Twins twins =
                Twins.ofSequences(Twins.settings(random, DataType.DOUBLE), 130, InputType.recurrent(2, 35), masked);
        twins.features
                .get(NDArrayIndex.point(3), NDArrayIndex.all(), NDArrayIndex.interval(20, 22))
                .assign(0);
        twins.assertAgreeOn(network -> network.feedForward(twins.features, false));
    }

    private static List<Layer> maskable() {
        return List.of(
                small().build(),
                new MaskZeroLayer(small().build(), 0),
                new MaskZeroLayer(
                        small().nOut(131).activation(Activation.SOFTSIGN).build(), 0),
                new Bidirectional(small().build()));
    }

    /** DL4J's own layer lets the gradient through a masked step, though the forward pass zeroes the states there. */
    @Test
    void underAnyMaskOutputsAgreeAndGradientsAreTrue() {
        INDArray mask = Nd4j.createFromArray(
                new double[][] {{1, 1, 1, 1, 0, 0, 0}, {0, 0, 1, 1, 1, 1, 1}, {1, 0, 1, 0.5, 0, 1, 0}});
        for (Layer layer : maskable()) {
            Twins twins = around(layer);
            twins.features.muli(mask.reshape(3, 1, 7));
            twins.assertAgreeOn(network -> List.of(network.output(twins.features, false, mask, mask)));
            twins.assertGradientIsSlope(
                    network -> network.setLayerMaskArrays(mask, mask.gt(0).castTo(mask.dataType())));
            int directions = layer instanceof Bidirectional ? 2 : 1;
            assertHelped(twins, directions, directions);
        }
    }

    @Test
    void fittingAgreesWithPaddingAtTheEnd() {
        INDArray mask = Nd4j.createFromArray(
                new double[][] {{1, 1, 1, 1, 0, 0, 0}, {1, 1, 1, 1, 1, 1, 1}, {1, 0, 0, 0, 0, 0, 0}});
        for (Layer layer : maskable()) {
            Twins twins = around(layer);
            twins.features.muli(mask.reshape(3, 1, 7));
            twins.assertAgreeOn(network -> {
                network.fit(new DataSet(twins.features, twins.labels, mask, mask));
                return List.of(network.params(), network.output(twins.features, false, mask, mask));
            });
        }
    }

    @Test
    void bidirectionalLayersAgree() {
        for (Bidirectional.Mode mode : Bidirectional.Mode.values()) {
            RNNFormat format = pick(random, RNNFormat.values());
            Twins twins = around(
                    format, new Bidirectional(mode, small().dataFormat(format).build()));
            twins.assertAgree();
            assertHelped(twins, 2, 2);
        }
    }

    @Test
    void aLastStepAndAGraphAgree() {
        Twins twins = new Twins(
                Twins.settings(random, DataType.DOUBLE),
                3,
                InputType.recurrent(2, 5),
                new LastTimeStep(small().build()));
        twins.assertAgree();
        assertHelped(twins, 1, 1);

        Twins stacked = around(small().build(), small().build());
        ComputationGraph graph = stacked.helped.toComputationGraph();
        DataSet data = new DataSet(stacked.features, stacked.labels);
        assertEquals(2, Twins.opsOf(() -> graph.fit(data)).applyAsLong("dl4j_lstm"));
        stacked.plain.fit(data);
        assertTrue(graph.params().ravel().distance2(stacked.plain.params().ravel()) < 1e-11);
    }

    @Test
    void frozenLayersAgreeAndKeepOnlyWhatBackpropUses() {
        Twins frozen = around(new FrozenLayer(small().build()), small().build());
        frozen.assertAgree();
        assertHelped(frozen, 2, 1);
        assertEquals(Map.of(), frozen.helped.getLayer(0).getHelper().helperMemoryUse());

        Twins passing = around(small().build(), new FrozenLayerWithBackprop(small().build()));
        passing.assertAgree();
        passing.helped.fit(passing.features, passing.labels);
        assertHelped(passing, 2, 2);
    }

    @Test
    void noiseAndDropoutDrawTheSameNumbers() {
        NormalDistribution spread = new NormalDistribution(0, 0.1);
        for (IWeightNoise noise : List.of(new DropConnect(0.7), new WeightNoise(spread, true, true))) {
            Twins twins = around(small().weightNoise(noise).build());
            twins.assertAgree();
            assertHelped(twins, 1, 1);
        }
        for (RNNFormat format : RNNFormat.values()) {
            Twins twins = around(
                    format,
                    small().dataFormat(format).dropOut(0.7).build(),
                    small().dataFormat(format).dropOut(0.6).build());
            twins.assertAgree();
            assertEquals(2, twins.opsOfAStep().applyAsLong("dl4j_lstm_bp"));
        }
    }

    @Test
    void theEnvironmentCanForbidTheHelper() {
        Twins twins = around(small().build());
        Nd4j.getEnvironment().allowHelpers(false);
        try {
            assertHelped(twins, 0, 0);
        } finally {
            Nd4j.getEnvironment().allowHelpers(true);
        }
        assertHelped(twins, 1, 1);
    }

    @Test
    void aStateOfAnotherWidthGetsDl4jsOwnError() {
        Twins twins = around(small().helperAllowFallback(false).build());
        List<Class<?>> errors = new ArrayList<>();
        for (var network : List.of(twins.plain, twins.helped)) {
            INDArray wide = Nd4j.ones(DataType.DOUBLE, 3, 5);
            network.rnnSetPreviousState(0, Map.of("prevAct", wide, "prevMem", wide));
            errors.add(assertThrows(RuntimeException.class, () -> network.rnnTimeStep(twins.features))
                    .getClass());
        }
        assertEquals(errors.get(0), errors.get(1));
    }
}
