package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** ONNX's own cases, which write_cases.py saves. Each must be passed, or be refused as not built. */
@Tag("anyDevice")
@EnabledIfSystemProperty(named = "onnx.cases", matches = ".+", disabledReason = "The GPU bundle has no cases")
class ConformanceTest {
    private static final Path CASES = Path.of(System.getProperty("onnx.cases"));

    /** What ONNX's own runner allows that type. */
    private static final double BFLOAT16_TOLERANCE = 0x1p-6;

    /** Each of its steps is rounded to HALF, which leaves it two units in the last place off. It does not count as passed. */
    private static final String NEAR_MISS = "test_attention_4d_causal_fp16_expanded";

    @Test
    void mostPassAndTheRestAreRefused() throws IOException {
        assertMostPass(".onnx", OnnxModel::run);
    }

    @Test
    void soTheyDoAsSameDiffGraphs() throws IOException {
        assertMostPass(".onnx", (model, inputs) -> outputsOf(model.toSameDiff(), model, inputs));
    }

    /** Far more nodes have a spelling once their axes, sizes and bounds are constants. */
    @Test
    void soTheyDoWithInitialisersAfterSavingAndLoading() throws IOException {
        assertMostPass(
                ".fixed.onnx",
                (model, inputs) -> outputsOf(ToSameDiffTest.reloaded(model.toSameDiff()), model, inputs));
    }

    private static Map<String, INDArray> outputsOf(SameDiff graph, OnnxModel model, Map<String, INDArray> inputs) {
        inputs.keySet().retainAll(graph.inputs());
        return graph.output(inputs, model.outputs().stream().map(Port::name).toArray(String[]::new));
    }

    private interface Way extends BiFunction<OnnxModel, Map<String, INDArray>, Map<String, INDArray>> {}

    private static void assertMostPass(String ending, Way way) throws IOException {
        List<String> faults = new ArrayList<>();
        int passed = 0;
        int passedByRival = 0;
        int passedByBoth = 0;
        List<String> lines = Files.readAllLines(CASES.resolve("cases.tsv"));
        for (String line : lines) {
            String[] cells = line.split("\t", -1);
            int rivalPasses = Boolean.parseBoolean(cells[3]) ? 1 : 0;
            passedByRival += rivalPasses;
            try {
                if (cells[0].equals(NEAR_MISS)) {
                    run(NEAR_MISS, ending, way, 0x1p-9, 0);
                    continue;
                }
                run(cells[0], ending, way, Double.parseDouble(cells[1]), Double.parseDouble(cells[2]));
                passed++;
                passedByBoth += rivalPasses;
            } catch (UnsupportedOperationException e) {
                System.out.println(cells[0] + " " + cells[3] + " is refused: " + e.getMessage());
            } catch (AssertionError | RuntimeException e) {
                faults.add(cells[0] + " " + cells[3] + ": " + e);
            }
        }
        System.out.printf(
                "%d of %d pass, and %d of onnxruntime's %d%n", passed, lines.size(), passedByBoth, passedByRival);
        assertEquals("", String.join("\n", faults));
        assertTrue(passedByRival > 1000 && passedByBoth >= 0.85 * passedByRival, passedByBoth + " of " + passedByRival);
    }

    private static void run(String name, String ending, Way way, double relative, double absolute) {
        try (OnnxModel model = OnnxModel.load(CASES.resolve(name + ending))) {
            Map<String, INDArray> found =
                    way.apply(model, ArrayFiles.readSafetensors(CASES.resolve(name + ".inputs.safetensors")));
            ArrayFiles.readSafetensors(CASES.resolve(name + ".outputs.safetensors"))
                    .forEach((output, expected) -> assertNear(expected, found.get(output), relative, absolute));
        }
    }

    static void assertNear(INDArray expected, INDArray found, double relative, double absolute) {
        assertEquals(expected.dataType(), found.dataType());
        assertEquals(Arrays.toString(expected.shape()), Arrays.toString(found.shape()));
        double share = expected.dataType() == DataType.BFLOAT16 ? Math.max(relative, BFLOAT16_TOLERANCE) : relative;
        for (long i = 0; i < expected.length(); i++) {
            if (expected.dataType().isFPType()) {
                double value = expected.getDouble(i);
                assertEquals(
                        value, found.getDouble(i), Double.isFinite(value) ? absolute + share * Math.abs(value) : 0);
            } else {
                assertEquals(expected.getLong(i), found.getLong(i));
            }
        }
    }
}
