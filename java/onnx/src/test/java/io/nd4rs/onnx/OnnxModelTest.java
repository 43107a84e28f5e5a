package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

@Tag("anyDevice")
@EnabledIfSystemProperty(named = "onnx.cases", matches = ".+", disabledReason = "The GPU bundle has no cases")
class OnnxModelTest {
    private static final Path CASES = Path.of(System.getProperty("onnx.cases"));

    /** sum = x + y, of FLOAT[3, 4, 5] and FLOAT[5]. */
    private static final Path SUM = CASES.resolve("test_add_bcast.onnx");

    private final INDArray x =
            Nd4j.arange(60).castTo(DataType.FLOAT).reshape(5, 4, 3).permute(2, 1, 0);
    private final INDArray y = Nd4j.ones(DataType.FLOAT, 5);

    private static void assertRefused(Class<? extends Exception> kind, String words, Executable action) {
        String message = assertThrows(kind, action).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void aModelFromBytesTellsItsPortsAndTakesViews() throws IOException {
        try (OnnxModel model = OnnxModel.load(Files.readAllBytes(SUM))) {
            assertEquals("[x: FLOAT[3, 4, 5], y: FLOAT[5]]", model.inputs().toString());
            Port sum = model.outputs().get(0);
            assertEquals(DataType.FLOAT, sum.dataType());
            assertArrayEquals(new long[] {3, 4, 5}, sum.shape().orElseThrow());
            assertEquals(Map.of(sum.name(), x.add(1)), model.run(Map.of("x", x, "y", y)));
        }
    }

    @Test
    void aWrongInputIsNamedWithWhatWasExpected() {
        try (OnnxModel model = OnnxModel.load(SUM)) {
            Map.of(
                            "for y: FLOAT[5]", Map.of("x", x),
                            "no input 'z'. It takes [x:", Map.of("x", x, "y", y, "z", y),
                            "'y' must be FLOAT[5], but is DOUBLE[5]", Map.of("x", x, "y", y.castTo(DataType.DOUBLE)),
                            "'x' must be FLOAT[3, 4, 5], but is FLOAT[5]", Map.of("x", y, "y", y))
                    .forEach((words, inputs) ->
                            assertRefused(IllegalArgumentException.class, words, () -> model.run(inputs)));
        }
    }

    @Test
    void outputsOutliveTheModelAndShareNothingWithTheInputs() {
        INDArray input = Nd4j.ones(DataType.FLOAT, 1, 1, 2, 2);
        OnnxModel model = OnnxModel.load(CASES.resolve("test_identity.onnx"));
        INDArray output = model.run(Map.of("x", input)).get("y");
        model.close();
        model.close();
        input.assign(7);
        assertEquals(4, output.sumNumber().intValue());
        assertRefused(ND4JIllegalStateException.class, "closed", () -> model.run(Map.of("x", input)));
    }

    @Test
    void aFileThatIsNotAModelIsNamed() {
        assertRefused(ND4JIllegalStateException.class, "absent.onnx", () -> OnnxModel.load(Path.of("absent.onnx")));
        assertRefused(
                ND4JIllegalStateException.class, "not an ONNX file", () -> OnnxModel.load(CASES.resolve("cases.tsv")));
        assertRefused(ND4JIllegalStateException.class, "not an ONNX file", () -> OnnxModel.load(new byte[0]));
    }
}
