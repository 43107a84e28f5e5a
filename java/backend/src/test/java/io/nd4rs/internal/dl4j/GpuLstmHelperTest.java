package io.nd4rs.internal.dl4j;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.layers.RecurrentLayer;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("gpu")
class GpuLstmHelperTest {
    private static final LayerWorkspaceMgr NONE = LayerWorkspaceMgr.noWorkspaces();
    private static final int STEPS = 6;

    private final Random random = new Random(1);

    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(1);
    }

    private Twins twins(DataType type) {
        return Twins.ofSequences(
                Twins.settings(random, type),
                3,
                InputType.recurrent(2, STEPS),
                new LSTM.Builder().nOut(4).helperAllowFallback(false).build(),
                new LSTM.Builder().nOut(21).helperAllowFallback(false).build());
    }

    private static void truncate(Twins twins, int length) {
        MultiLayerConfiguration configuration = twins.helped.getLayerWiseConfigurations();
        configuration.setBackpropType(BackpropType.TruncatedBPTT);
        configuration.setTbpttFwdLength(length);
        configuration.setTbpttBackLength(length);
    }

    @Test
    void layersOfEachTypeAgreeWithDl4js() {
        for (DataType type : List.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16)) {
            Twins twins = twins(type);
            twins.assertAgree();
            assertEquals(2, twins.opsOfAStep().applyAsLong("dl4j_lstm_bp"));
        }
    }

    @Test
    void gradientsAreTrueUnderAMask() {
        INDArray mask =
                Nd4j.createFromArray(new double[][] {{1, 1, 1, 0, 0, 0}, {0, 0, 1, 1, 1, 1}, {1, 0, 1, 0.5, 0, 1}});
        twins(DataType.DOUBLE)
                .assertGradientIsSlope(
                        network -> network.setLayerMaskArrays(mask, mask.gt(0).castTo(mask.dataType())));
    }

    @Test
    void aLaterPiecesGradientIsTrue() {
        Twins twins = twins(DataType.DOUBLE);
        truncate(twins, STEPS);
        List<INDArray> states = List.of(Nd4j.randn(DataType.DOUBLE, 3, 4), Nd4j.randn(DataType.DOUBLE, 3, 21));
        twins.assertGradientIsSlope(network -> {
            for (int layer = 0; layer < 2; layer++) {
                INDArray state = states.get(layer);
                ((RecurrentLayer) network.getLayer(layer))
                        .rnnSetTBPTTState(Map.of("prevAct", state.dup(), "prevMem", state.neg()));
            }
        });
    }

    @Test
    void storedStatesDoNotReachTheGradientOfOtherOperands() {
        INDArray epsilon = Nd4j.randn(DataType.DOUBLE, 3, 4, STEPS);
        List<Consumer<Layer>> changes = List.of(layer -> layer.input().slice(1).negi(), layer -> layer.getParam("RW")
                .putScalar(1, 2, 0.5));
        for (Consumer<Layer> change : changes) {
            Twins twins = twins(DataType.DOUBLE);
            twins.assertAgreeOn(network -> {
                network.initGradientsView();
                RecurrentLayer layer = (RecurrentLayer) network.getLayer(0);
                layer.rnnActivateUsingStoredState(twins.features.neg(), true, true, NONE);
                layer.rnnActivateUsingStoredState(twins.features.dup(), true, true, NONE);
                change.accept(layer);
                INDArray inputGradient =
                        layer.backpropGradient(epsilon.dup(), NONE).getSecond();
                return List.of(inputGradient, layer.getGradientsViewArray());
            });
        }
    }

    @Test
    void fittingInPiecesDownloadsOnlyTheirScores() {
        Twins twins = twins(DataType.FLOAT);
        truncate(twins, STEPS / 3);
        twins.helped.fit(twins.features, twins.labels);
        GpuStatistics before = Nd4jRust.gpuStatistics();
        twins.helped.fit(twins.features, twins.labels);
        GpuStatistics fit = Nd4jRust.gpuStatistics().since(before);
        assertEquals(Map.of(), fit.cpuFallbacks());
        assertEquals(List.of(0L, 3L * Float.BYTES), List.of(fit.uploadedBytes(), fit.downloadedBytes()), fit::toString);
        assertEquals(Map.of(), twins.helped.getLayer(0).getHelper().helperMemoryUse());
    }
}
