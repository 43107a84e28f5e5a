package io.nd4rs.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The benchmark's ResNet50 keeps a GPU's queue full. */
@Tag("gpu")
class GpuStepTest {
    private static final int MOST_LAUNCHES = 1500;
    private static final int MOST_WAITS = 4;

    @Test
    void aTrainingStepHasFewLaunchesAndWaits() {
        // The simulator would take many minutes over the benchmark's batch.
        int rows = Nd4jRust.banner().contains("Simulated") ? 1 : 64;
        Supplier<?> step = RealModel.named("ResNet50", true, rows).work.setUp.get();
        Worker.sink = step.get();
        GpuStatistics before = Nd4jRust.gpuStatistics();
        Worker.sink = step.get();
        GpuStatistics counts = Nd4jRust.gpuStatistics().since(before);
        assertEquals(Map.of(), counts.cpuFallbacks());
        assertTrue(counts.launches() <= MOST_LAUNCHES && counts.waits() <= MOST_WAITS, counts::toString);
    }
}
