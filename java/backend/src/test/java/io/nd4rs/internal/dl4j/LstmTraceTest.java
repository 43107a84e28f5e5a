package io.nd4rs.internal.dl4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import org.bytedeco.javacpp.DoublePointer;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** What is kept between an LSTM's two passes never goes stale. */
class LstmTraceTest {
    private static final LayerWorkspaceMgr NONE = LayerWorkspaceMgr.noWorkspaces();

    private final Twins twins;
    private final INDArray epsilon;

    LstmTraceTest() {
        Nd4j.getRandom().setSeed(1);
        twins = Twins.ofSequences(
                Twins.settings(new Random(1), DataType.DOUBLE),
                3,
                InputType.recurrent(2, 5),
                new LSTM.Builder().nOut(4).helperAllowFallback(false).build());
        epsilon = Nd4j.randn(DataType.DOUBLE, 3, 4, 5);
        twins.helped.initGradientsView();
        twins.plain.initGradientsView();
    }

    private static List<INDArray> backprop(Layer layer, INDArray epsilon) {
        INDArray inputGradient = layer.backpropGradient(epsilon.dup(), NONE).getSecond();
        return List.of(inputGradient, layer.getGradientsViewArray().dup());
    }

    /** The change gets the layer and its output, between the two passes. */
    private void assertAgreeAfter(int forwardPasses, BiConsumer<Layer, INDArray> change) {
        Runnable both = () -> twins.assertAgreeOn(network -> {
            Layer layer = network.getLayer(0);
            change.accept(layer, layer.activate(twins.features.dup(), true, NONE));
            return backprop(layer, epsilon);
        });
        assertEquals(forwardPasses, Twins.opsOf(both).applyAsLong("dl4j_lstm"));
    }

    @Test
    void theOutputCanBeOverwritten() {
        assertAgreeAfter(1, (layer, output) -> output.assign(7));
        assertAgreeAfter(1, (layer, output) -> output.data().asNioDouble().put(5, 7));
    }

    @Test
    void aChangeThroughAViewOrAPointerIsSeen() {
        for (String key : List.of("W", "RW", "b")) {
            assertAgreeAfter(2, (layer, output) -> layer.getParam(key).muli(0.9));
            assertAgreeAfter(2, (layer, output) -> {
                DoublePointer raw = new DoublePointer(layer.getParam(key).data().addressPointer());
                raw.put(3, raw.get(3) + 0.25);
            });
        }
        assertAgreeAfter(2, (layer, output) -> layer.params()
                .get(NDArrayIndex.interval(40, 41))
                .addi(1));
        assertAgreeAfter(2, (layer, output) -> layer.input().slice(1).negi());
        assertAgreeAfter(
                2, (layer, output) -> layer.input().data().asNioDouble().put(29, 0.75));
        assertAgreeAfter(2, (layer, output) -> layer.setInput(twins.features.mul(2), NONE));
    }

    @Test
    void aNewMaskOrActivationIsSeen() {
        // With padding at the end and no gradient there, DL4J's own gradient is true.
        INDArray mask = Nd4j.ones(DataType.DOUBLE, 3, 5);
        mask.putScalar(0, 4, 0);
        epsilon.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.point(4))
                .assign(0);
        assertAgreeAfter(2, (layer, output) -> layer.setMaskArray(mask.dup()));
        assertAgreeAfter(1, (layer, output) -> {});
        assertAgreeAfter(2, (layer, output) -> layer.getMaskArray().putScalar(1, 4, 0));
        assertAgreeAfter(2, (layer, output) -> layer.setMaskArray(null));
        assertAgreeAfter(2, (layer, output) -> ((BaseLayer) layer.conf().getLayer())
                .setActivationFn(Activation.SOFTSIGN.getActivationFunction()));
    }

    @Test
    void anotherPassInBetweenIsSeen() {
        assertAgreeAfter(2, (layer, output) -> backprop(layer, epsilon.neg()));
        assertAgreeAfter(3, (layer, output) -> layer.activate(twins.features.neg(), false, NONE));
    }

    @Test
    void storedStatesDoNotReachTheGradientOfAnotherInput() {
        twins.assertAgreeOn(network -> {
            network.rnnActivateUsingStoredState(twins.features, true, true);
            network.rnnActivateUsingStoredState(twins.features, true, true);
            network.rnnClearPreviousState();
            network.getLayer(0).setInput(twins.features.neg(), NONE);
            return backprop(network.getLayer(0), epsilon);
        });
    }

    @Test
    void aGradientOfFewerStepsIsLeftToDl4j() {
        INDArray shorter = epsilon.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.interval(0, 3));
        twins.assertAgreeOn(network -> {
            network.getLayer(0).activate(twins.features, true, NONE);
            return backprop(network.getLayer(0), shorter);
        });
    }

    @Test
    void nothingIsKeptAfterAStepOrByInference() {
        MultiLayerNetwork network = twins.helped;
        var helper = network.getLayer(0).getHelper();
        network.output(twins.features, true);
        assertTrue(helper.helperMemoryUse().get("trace") > 5 * 3 * 16 * Double.BYTES);
        network.output(twins.features, false);
        assertEquals(Map.of(), helper.helperMemoryUse());
        network.fit(twins.features, twins.labels);
        assertEquals(Map.of(), helper.helperMemoryUse());
    }

    @Test
    void theBackwardOpRefusesATraceThatDoesNotFit() {
        INDArray gates = Nd4j.ones(DataType.DOUBLE, 5, 3, 16);
        INDArray states = Nd4j.ones(DataType.DOUBLE, 6, 3, 4);
        Layer layer = twins.helped.getLayer(0);
        for (INDArray cells : List.of(states, states.dup('f'), states.castTo(DataType.FLOAT), gates.dup())) {
            OpCall call = OpCall.of(
                            OpTable.named("dl4j_lstm_bp"),
                            gates,
                            states,
                            cells,
                            twins.features,
                            layer.getParam("W"),
                            layer.getParam("RW"),
                            epsilon)
                    .ints(2, 0, 5);
            String message = assertThrows(RuntimeException.class, call::intoNew).getMessage();
            assertTrue(message.contains("of the trace"), message);
            assertEquals(1, gates.minNumber().doubleValue());
        }
    }
}
