package io.nd4rs.benchmarks;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import io.nd4rs.onnx.OnnxModel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The benchmark's models give what onnxruntime gave. */
@Tag("slow")
class PretrainedModelsTest {
    static List<String> models() {
        return OnnxBench.MODELS;
    }

    @ParameterizedTest
    @MethodSource("models")
    void outputsAgree(String name) {
        assertAgree(name, OnnxModel::run);
    }

    /** A graph of ND4J's own ops has gradients, and opens on any backend. */
    @ParameterizedTest
    @MethodSource("models")
    void soDoThoseOfTheSameDiffGraph(String name) {
        assertAgree(name, (model, inputs) -> {
            SameDiff graph = model.toSameDiff();
            boolean isStandard =
                    Arrays.stream(graph.ops()).noneMatch(op -> op.opName().startsWith("nd4rs"));
            assertEquals(!name.contains("int8"), isStandard);
            return graph.output(inputs, graph.outputs());
        });
    }

    private static void assertAgree(
            String name, BiFunction<OnnxModel, Map<String, INDArray>, Map<String, INDArray>> way) {
        String path = OnnxBench.pathOf(name);
        try (OnnxModel model = OnnxModel.load(Path.of(path + ".onnx"))) {
            Map<String, INDArray> found =
                    way.apply(model, ArrayFiles.readSafetensors(Path.of(path + ".inputs.safetensors")));
            Map<String, INDArray> expected = ArrayFiles.readSafetensors(Path.of(path + ".outputs.safetensors"));
            assertEquals(expected.keySet(), found.keySet());
            expected.forEach((output, values) -> assertAgree(name, values, found.get(output)));
        }
    }

    private static void assertAgree(String name, INDArray expected, INDArray found) {
        assertArrayEquals(expected.shape(), found.shape());
        double error = found.sub(expected).amaxNumber().doubleValue()
                / expected.amaxNumber().doubleValue();
        double cosine = Transforms.cosineSim(expected, found);
        System.out.printf("%s is off by %.0e of its largest value, with a cosine of %.5f%n", name, error, cosine);
        // A last bit can move a value to the next of 256 levels, and each layer quantises anew.
        assertTrue(name.contains("int8") ? cosine > 0.99 : error <= 1e-3, error + ", with a cosine of " + cosine);
    }
}
