package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.onnx.OnnxModel;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the real all-MiniLM-L6-v2, which it fetches once. */
class SearchTest {
    private static final List<String> LINES = List.of(
            "The invoice is due on Friday.",
            "",
            "A puppy chased a ball across the park 🐕",
            "Bake the loaf for an hour, naïvely.");

    private static Path model;

    @TempDir
    Path folder;

    @BeforeAll
    static void fetch() throws IOException {
        model = HubFiles.folderOf(SentenceEncoder.MODEL, SentenceEncoder.VOCABULARY, SentenceEncoder.WEIGHTS);
    }

    @Test
    void aQueryFindsALineThatSharesNoWordWithIt() throws IOException {
        Path file = Files.writeString(folder.resolve("text"), "\uFEFF" + String.join("\r\n", LINES));
        Map.of("dog playing", 3, "payment deadline", 1, "bread recipe", 4).forEach((query, line) -> {
            List<String> found = assertDoesNotThrow(() -> Search.search(file.toString(), query, model.toString()));
            assertEquals(3, found.size());
            assertTrue(found.get(0).endsWith("  " + line + ": " + LINES.get(line - 1)), found.toString());
        });
    }

    @Test
    void paddingAndAVeryLongNeighbourChangeNothing() throws IOException {
        try (SentenceEncoder encoder = new SentenceEncoder(model)) {
            INDArray alone = encoder.encode(LINES.subList(0, 1));
            INDArray beside = encoder.encode(List.of(LINES.get(0), "word ".repeat(900)));
            assertEquals(0, alone.distance2(beside.getRow(0, true)), 1e-5);
        }
    }

    static INDArray resultOfOnnxruntime(Path file, Map<String, INDArray> inputs) throws OrtException {
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        Map<String, OnnxTensor> tensors = new HashMap<>();
        for (Map.Entry<String, INDArray> input : inputs.entrySet()) {
            tensors.put(
                    input.getKey(),
                    OnnxTensor.createTensor(environment, input.getValue().toLongMatrix()));
        }
        try (OrtSession oracle = environment.createSession(file.toString());
                OrtSession.Result result = oracle.run(tensors)) {
            return Nd4j.createFromArray((float[][][]) result.get(0).getValue());
        }
    }

    static void assertAgree(INDArray expected, INDArray found) {
        assertEquals(
                0,
                found.sub(expected).amaxNumber().doubleValue(),
                1e-5 * expected.amaxNumber().doubleValue());
    }

    @Test
    void theModelAgreesWithOnnxruntimeOnManyThreadsAtOnce() throws IOException, OrtException {
        Path file = model.resolve(SentenceEncoder.WEIGHTS);
        try (SentenceEncoder encoder = new SentenceEncoder(model);
                OnnxModel ours = OnnxModel.load(file)) {
            Map<String, INDArray> inputs = encoder.inputsFor(LINES);
            INDArray found = ours.run(inputs).get("last_hidden_state");
            assertAgree(resultOfOnnxruntime(file, inputs), found);
            IntStream.range(0, 8)
                    .parallel()
                    .forEach(unused ->
                            assertEquals(0, found.distance1(ours.run(inputs).get("last_hidden_state"))));
        }
    }

    @Test
    void soDoesItsSameDiffGraphAfterSavingAndLoading() throws IOException, OrtException {
        Path file = model.resolve(SentenceEncoder.WEIGHTS);
        File saved = folder.resolve("minilm.fb").toFile();
        try (SentenceEncoder encoder = new SentenceEncoder(model);
                OnnxModel ours = OnnxModel.load(file)) {
            if (!Nd4jRelease.M2_1.isReached()) {
                assertThrows(UnsupportedOperationException.class, ours::toSameDiff);
                return;
            }
            ours.toSameDiff().save(saved, false);
            Map<String, INDArray> inputs = encoder.inputsFor(LINES);
            INDArray found = SameDiff.load(saved, false).outputSingle(inputs, "last_hidden_state");
            assertAgree(resultOfOnnxruntime(file, inputs), found);
        }
    }

    @Test
    void aTextInAnotherEncodingIsRefusedByName() throws IOException {
        Path file = Files.writeString(folder.resolve("text"), "naïve", StandardCharsets.ISO_8859_1);
        assertTrue(assertThrows(IOException.class, () -> Search.linesOf(file))
                .getMessage()
                .contains("not in UTF-8"));
    }

    @Test
    void aFailedFetchLeavesNothing() throws IOException {
        Path target = folder.resolve("cache/file");
        assertThrows(
                IOException.class, () -> HubFiles.fetch(folder.resolve("absent").toUri(), target));
        try (var left = Files.list(target.getParent())) {
            assertFalse(left.findAny().isPresent());
        }
    }
}
