package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Set;
import java.util.stream.Stream;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.NoOp;

/** DL4J's own check of its feed-forward layers. */
@ExtendWith(DefaultsToDouble.class)
class LayerGradientsTest {
    /** Batch normalisation keeps running statistics among its parameters, and no gradient moves those. */
    private static final Set<String> STATISTICS = Set.of("1_mean", "1_var", "1_log10stdev");

    /**
     * DL4J's gradient through a locally connected layer is twice the true one, on nd4j-native too. So those are only
     * trained beside nd4j-native's.
     */
    @TestFactory
    Stream<DynamicTest> everyLayer() {
        return LayerModel.all().stream()
                .filter(model -> !model.toString().startsWith("locally"))
                .flatMap(model -> Stream.of(WorkspaceMode.ENABLED, WorkspaceMode.NONE)
                        .map(mode ->
                                DynamicTest.dynamicTest(model + ", workspaces " + mode, () -> check(model, mode))));
    }

    private static void check(LayerModel model, WorkspaceMode mode) {
        MultiLayerNetwork network = new MultiLayerNetwork(model.configuration(TrainingCases.settings()
                .updater(new NoOp())
                .trainingWorkspaceMode(mode)
                .inferenceWorkspaceMode(mode)));
        network.init();
        DataSet data = model.data();
        assertTrue(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                .net(network)
                .input(data.getFeatures())
                .labels(data.getLabels())
                .excludeParams(STATISTICS)
                .maxRelError(1e-5)
                .subset(true)
                .maxPerParam(12)));
    }
}
