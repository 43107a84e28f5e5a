package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import io.nd4rs.internal.samediff.OnnxOperator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Each of ONNX's cases that is spelt in ND4J's ops has the gradients of central differences, in DOUBLE. */
class CaseGradientsTest {
    private static final Path CASES = Path.of(System.getProperty("onnx.cases"));
    private static final double STEP = 1e-6;

    private int checked;

    @Test
    void everySpellingHasTrueGradients() throws IOException {
        Nd4j.getRandom().setSeed(1);
        List<String> faults = new ArrayList<>();
        for (String line : Files.readAllLines(CASES.resolve("cases.tsv"))) {
            String name = line.substring(0, line.indexOf('\t'));
            try {
                // Those that are expanded have FLOAT constants of their own.
                if (!name.contains("expanded")) {
                    check(name);
                }
            } catch (AssertionError | RuntimeException e) {
                faults.add(name + ": " + e);
            }
        }
        System.out.println(checked + " cases were differentiated");
        assertEquals("", String.join("\n", faults));
        assertTrue(checked > 300, "only " + checked + " were differentiated");
    }

    private void check(String name) {
        SameDiff graph;
        try (OnnxModel model = OnnxModel.load(CASES.resolve(name + ".double.onnx"))) {
            graph = model.toSameDiff();
        } catch (UnsupportedOperationException refused) {
            return;
        }
        SDVariable result = graph.getVariable(graph.outputs().get(0));
        boolean isSpelt = Arrays.stream(graph.ops()).noneMatch(OnnxOperator.class::isInstance);
        if (!isSpelt || result.dataType() != DataType.DOUBLE || graph.inputs().isEmpty()) {
            return;
        }
        String first = graph.inputs().get(0);
        INDArray given = ArrayFiles.readSafetensors(CASES.resolve(name + ".inputs.safetensors"))
                .get(first);
        if (!given.isR() || given.isEmpty() || given.dataType().width() < Float.BYTES) {
            return;
        }
        // The cases' round numbers lie on kinks.
        INDArray x = given.castTo(DataType.DOUBLE).add(noise(given).muli(1e-3));
        Map<String, INDArray> inputs = Map.of(first, x);
        INDArray y = result.eval(inputs);
        if (y.isEmpty() || !Double.isFinite(y.sumNumber().doubleValue())) {
            return;
        }
        SDVariable loss = result.mul(graph.constant(noise(y))).sum();
        graph.setLossVariables(loss);
        Map<String, INDArray> moved = new HashMap<>(inputs);
        graph.variables().stream()
                .filter(variable -> variable.getVariableType() == VariableType.VARIABLE)
                .forEach(variable -> moved.put(variable.name(), variable.getArr()));
        SameDiff loaded = ToSameDiffTest.reloaded(graph);
        loaded.createGradFunction(first);
        Map<String, INDArray> gradients = loaded.calculateGradients(inputs, moved.keySet());
        moved.forEach((variable, array) -> {
            INDArray step = noise(array).muli(STEP);
            array.addi(step);
            double above = loss.eval(inputs).getDouble(0);
            array.subi(step.mul(2));
            double below = loss.eval(inputs).getDouble(0);
            array.addi(step);
            double expected = (above - below) / (2 * STEP);
            double found = gradients.get(variable).mul(step).sumNumber().doubleValue() / STEP;
            assertEquals(expected, found, 1e-5 * (1 + Math.abs(expected)), variable);
        });
        checked++;
    }

    private static INDArray noise(INDArray model) {
        return Nd4j.rand(DataType.DOUBLE, model.length()).subi(0.5).reshape(model.shape());
    }
}
