package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.onnxruntime.OrtException;
import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.onnx.OnnxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Runs the real all-MiniLM-L6-v2, which it fetches once. */
@Tag("gpu")
class GpuSearchTest {
    @Test
    void theModelAgreesWithOnnxruntimeAndNeverWaitsForTheGpu() throws IOException, OrtException {
        Path model = HubFiles.folderOf(SentenceEncoder.MODEL, SentenceEncoder.VOCABULARY, SentenceEncoder.WEIGHTS);
        Path file = model.resolve(SentenceEncoder.WEIGHTS);
        try (SentenceEncoder encoder = new SentenceEncoder(model);
                OnnxModel ours = OnnxModel.load(file)) {
            Map<String, INDArray> inputs = encoder.inputsFor(List.of("The invoice is due.", "Dogs"));
            INDArray expected = SearchTest.resultOfOnnxruntime(file, inputs);
            ours.run(inputs);
            GpuStatistics before = Nd4jRust.gpuStatistics();
            INDArray found = ours.run(inputs).get("last_hidden_state");
            GpuStatistics run = Nd4jRust.gpuStatistics().since(before);
            assertEquals(Map.of(), run.cpuFallbacks());
            assertEquals(0, run.downloads(), run.toString());
            // For each token go up its mask, and three numbers for its row in each of three tables.
            long mostBytes = 10L * Long.BYTES * inputs.get("input_ids").length();
            assertTrue(run.uploads() <= 4 && run.uploadedBytes() <= mostBytes && run.launches() < 120, run.toString());
            SearchTest.assertAgree(expected, found);
        }
    }
}
