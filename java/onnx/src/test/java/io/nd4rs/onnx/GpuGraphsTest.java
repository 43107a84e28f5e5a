package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** It makes its own graphs, so that it needs no files. */
@Tag("gpu")
class GpuGraphsTest {
    private static final int THREADS = 6;

    private static Map<String, INDArray> resultsOnCpu;

    private final GraphWriter graph = new GraphWriter();

    @BeforeAll
    static void runOnCpu(@TempDir Path folder) throws IOException, InterruptedException {
        Path file = folder.resolve("results.safetensors");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process process = new ProcessBuilder(
                        java, "-Dnd4rs.device=cpu", "-cp", classPath, SmallNetwork.class.getName(), file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, process.waitFor(), output);
        resultsOnCpu = ArrayFiles.readSafetensors(file);
    }

    private static void assertAgreesWithCpu(SmallNetwork network, INDArray found) {
        INDArray expected = resultsOnCpu.get(network.name());
        assertArrayEquals(expected.shape(), found.shape());
        float peak = expected.amaxNumber().floatValue();
        assertTrue(peak > 1 && peak < 100, "the peak is " + peak);
        assertArrayEquals(expected.data().asFloat(), found.data().asFloat(), 1e-5f * peak);
    }

    private static GpuStatistics statisticsOf(Runnable action) {
        GpuStatistics before = Nd4jRust.gpuStatistics();
        action.run();
        return Nd4jRust.gpuStatistics().since(before);
    }

    @ParameterizedTest
    @EnumSource
    void aNetworkAgreesWithTheCpuAndMovesOnlyWhatItsInputsGive(SmallNetwork network) {
        try (OnnxModel model = OnnxModel.load(graph.finish(network.write(graph)))) {
            Map<String, INDArray> inputs = network.inputs();
            List<INDArray> results = new ArrayList<>();
            Runnable run = () -> results.add(model.run(inputs).get("y"));
            GpuStatistics first = statisticsOf(run);
            assertEquals(Map.of(), first.cpuFallbacks());
            assertTrue(first.uploadedBytes() > graph.weightBytes() / 2, first.toString());

            GpuStatistics second = statisticsOf(run);
            assertEquals(0, second.downloads(), second.toString());
            // BERT's are the mask, and the places of each table's rows.
            assertEquals(network == SmallNetwork.BERT ? 3 : 0, second.uploads(), second.toString());
            assertTrue(second.uploadedBytes() < 1000, second.toString());
            results.forEach(result -> assertAgreesWithCpu(network, result));
        }
    }

    @ParameterizedTest
    @EnumSource
    void threadsOnAllGpusShareANewModel(SmallNetwork network) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (OnnxModel model = OnnxModel.load(graph.finish(network.write(graph)))) {
            Map<String, INDArray> inputs = network.inputs();
            List<Callable<INDArray>> runs = new ArrayList<>();
            for (int i = 0; i < 2 * THREADS; i++) {
                int gpu = i % Nd4jRust.gpuCount();
                runs.add(() -> {
                    Nd4j.getAffinityManager().unsafeSetDevice(gpu);
                    return model.run(inputs).get("y");
                });
            }
            for (Future<INDArray> result : threads.invokeAll(runs)) {
                assertAgreesWithCpu(network, result.get());
            }
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void anOperatorThatFallsBackIsCountedAndTheNextReturnsToTheGpu() {
        String totals = graph.node("CumSum", graph.node("Neg", graph.input("x")), graph.index(0));
        String picked = graph.node("Gather", totals, graph.list(2, 0));
        try (OnnxModel model = OnnxModel.load(graph.finish(graph.node("Abs", picked)))) {
            Map<String, INDArray> inputs = Map.of("x", Nd4j.createFromArray(1f, 2f, 4f));
            GpuStatistics statistics = statisticsOf(() -> assertArrayEquals(
                    new float[] {7, 1}, model.run(inputs).get("y").data().asFloat()));
            assertEquals(Map.of("CumSum", 1L), statistics.cpuFallbacks());
            assertEquals(4, statistics.launches(), "the other three nodes, and the output's copy");
        }
    }

    @Test
    void aWeightThatTheCpuReadsStaysOnTheGpuToo() {
        String weights = graph.weights(1, 1, 1000);
        String totals = graph.node("CumSum", weights, graph.input("axis"));
        String sum = graph.node("Add", graph.node("Add", weights, graph.input("x")), graph.node("ReduceMax", totals));
        try (OnnxModel model = OnnxModel.load(graph.finish(sum))) {
            Map<String, INDArray> inputs = Map.of("x", Nd4j.scalar(2f), "axis", Nd4j.scalar(0L));
            model.run(inputs);
            GpuStatistics statistics = statisticsOf(
                    () -> assertEquals(1003, model.run(inputs).get("y").getDouble(999)));
            assertEquals(1000 * Float.BYTES, statistics.uploadedBytes(), "only the totals go up");
        }
    }
}
