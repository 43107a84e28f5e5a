package io.nd4rs.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import io.nd4rs.onnx.OnnxModel;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.learning.config.Sgd;

/** MiniLM trains as it does on PyTorch, whose results minilm_gradients.py saves. Other models have gradients too. */
@Tag("slow")
class FineTuningTest {
    private static final List<String> FEATURES = List.of("input_ids", "attention_mask", "token_type_ids");

    private final Map<String, INDArray> batch = saved("batch");

    private static Map<String, INDArray> saved(String name) {
        return ArrayFiles.readSafetensors(Path.of(System.getProperty("minilm.gradients"), name + ".safetensors"));
    }

    private static SameDiff converted(String name) {
        try (OnnxModel model = OnnxModel.load(Path.of(OnnxBench.pathOf(name) + ".onnx"))) {
            return model.toSameDiff();
        }
    }

    private static Set<String> trainedIn(SameDiff graph) {
        return graph.variables().stream()
                .filter(variable -> variable.getVariableType() == VariableType.VARIABLE)
                .map(SDVariable::name)
                .collect(Collectors.toSet());
    }

    private static SameDiff minilmWithLoss() {
        SameDiff graph = converted("MiniLM-1x16");
        SDVariable gaps =
                graph.getVariable("last_hidden_state").sub(graph.placeHolder("target", DataType.FLOAT, -1, -1, -1));
        graph.setLossVariables(graph.mean("loss", graph.math.square(gaps)));
        return graph;
    }

    @Test
    void everyWeightHasPyTorchsGradient() {
        Map<String, INDArray> expected = saved("gradients");
        SameDiff graph = minilmWithLoss();
        assertEquals(expected.keySet(), trainedIn(graph));
        Map<String, INDArray> found = graph.calculateGradients(batch, expected.keySet());
        double worst = 0;
        for (String name : expected.keySet()) {
            // Softmax ignores what all keys share, so both gradients of their bias are rounding errors of 0.
            double scale = expected.get(name.replace("key.bias", "query.bias"))
                    .amaxNumber()
                    .doubleValue();
            double error = found.get(name).sub(expected.get(name)).amaxNumber().doubleValue() / scale;
            assertTrue(error <= 1e-3, name + " is off by " + error);
            worst = Math.max(worst, error);
        }
        System.out.printf("%d gradients are off by at most %.0e of their largest values%n", expected.size(), worst);
    }

    @Test
    void theLossFallsAsPyTorchsAcrossSavingAndLoading(@TempDir Path folder) {
        Map<String, INDArray> course = saved("course");
        SameDiff graph = minilmWithLoss();
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(course.get("learning rate").getDouble(0)))
                .dataSetFeatureMapping(FEATURES)
                .dataSetLabelMapping("target")
                .build());
        MultiDataSet examples = new MultiDataSet(
                FEATURES.stream().map(batch::get).toArray(INDArray[]::new), new INDArray[] {batch.get("target")});
        double[] losses = course.get("losses").toDoubleVector();
        double fall = losses[0] - losses[losses.length - 1];
        File file = folder.resolve("minilm.fb").toFile();
        for (double expected : losses) {
            assertEquals(expected, graph.outputSingle(batch, "loss").getDouble(0), 1e-3 * fall);
            graph.fit(examples);
            graph.save(file, true);
            graph = SameDiff.load(file, true);
        }
    }

    /** Along the gradient of all the weights, the loss must rise by that gradient's length. */
    @ParameterizedTest
    @ValueSource(strings = {"ResNet-50", "ViT-base", "distilgpt2", "Whisper-tiny"})
    void theOtherKindsOfModelHaveTheSlopeThatTheirGradientsPromise(String name) {
        SameDiff graph = converted(name);
        Map<String, INDArray> inputs =
                ArrayFiles.readSafetensors(Path.of(OnnxBench.pathOf(name) + ".inputs.safetensors"));
        SDVariable result = graph.getVariable(graph.outputs().get(0)).castTo(DataType.DOUBLE);
        graph.setLossVariables(graph.mean("loss", graph.math.square(result)));
        double rise = 1e-3 * graph.outputSingle(inputs, "loss").getDouble(0);
        Map<String, INDArray> gradients = graph.calculateGradients(inputs, trainedIn(graph));
        assertEquals(trainedIn(graph), gradients.keySet());
        double squaredLength = gradients.values().stream()
                .mapToDouble(gradient -> Math.pow(gradient.norm2Number().doubleValue(), 2))
                .sum();
        DoubleUnaryOperator lossAfter = steps -> {
            gradients.forEach((weights, gradient) ->
                    graph.getArrForVarName(weights).addi(gradient.mul(steps * rise / squaredLength)));
            return graph.outputSingle(inputs, "loss").getDouble(0);
        };
        double found = (lossAfter.applyAsDouble(1) - lossAfter.applyAsDouble(-2)) / 2;
        System.out.printf("%s rises by %.4f of what its %d gradients promise%n", name, found / rise, gradients.size());
        assertEquals(1, found / rise, 0.02);
    }
}
