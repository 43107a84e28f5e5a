package io.nd4rs;

import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;

import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.ShortCall;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemcpyDirection;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner.ProfilingMode;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

@SuppressWarnings("deprecation") // Programs still set profiling modes.
class ProfilerTest {
    private static final List<Consumer<INDArray>> PATHS_TO_A_KERNEL = List.of(
            x -> x.add(x),
            x -> x.mul(2),
            x -> x.mmul(x),
            x -> x.sum(0),
            x -> x.dup('f'),
            x -> Transforms.abs(x),
            x -> Nd4j.concat(0, x, x),
            x -> x.get(indices(1, 0), all()),
            x -> Nd4j.pullRows(x, 1, 1, 0),
            x -> Nd4j.gemm(x, x, true, false),
            x -> Nd4j.getBlasWrapper().level1().axpy(4, 2, x, x),
            x -> ShortCall.run(OpTable.named("add"), x, x, x));

    @AfterEach
    void stopProfiling() {
        Nd4j.getExecutioner().setProfilingMode(ProfilingMode.SCOPE_PANIC);
        OpProfiler.getInstance().reset();
    }

    private static INDArray square(double corner) {
        return Nd4j.createFromArray(new double[][] {{1, 2}, {3, corner}});
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachPanicModeGuardsEveryPathAgainstItsOwnValue(boolean nan) {
        Nd4j.getExecutioner().setProfilingMode(nan ? ProfilingMode.NAN_PANIC : ProfilingMode.INF_PANIC);
        for (Consumer<INDArray> path : PATHS_TO_A_KERNEL) {
            assertRefused(
                    nan ? "NaN value" : "Inf value",
                    () -> path.accept(square(nan ? Double.NaN : Double.POSITIVE_INFINITY)));
            path.accept(square(nan ? Double.POSITIVE_INFINITY : Double.NaN));
        }
    }

    @Test
    void everyPathIsCountedAndAnOpObjectOnlyOnce() {
        Nd4j.getExecutioner().setProfilingMode(ProfilingMode.ALL);
        OpProfiler profiler = OpProfiler.getInstance();
        for (Consumer<INDArray> path : PATHS_TO_A_KERNEL) {
            profiler.reset();
            path.accept(square(4));
            assertTrue(profiler.getInvocationsCount() > 0);
        }
        INDArray x = square(4);
        profiler.reset();
        Transforms.exp(x.addi(x).muli(2), false);
        Nd4j.pullRows(x, 1, 1, 0);
        assertEquals(4, profiler.getInvocationsCount());
        assertEquals(1, profiler.getOpCounter().getCount("exp"));
    }

    @Test
    void aReductionAcrossMemoryIsReported() {
        INDArray x = Nd4j.zeros(4, 5);
        Nd4j.getExecutioner()
                .setProfilingConfig(ProfilerConfig.builder().notOptimalTAD(true).build());
        x.sum(1);
        assertEquals(0, OpProfiler.getInstance().getTadStridedAggregator().getTotalEventsNumber());
        x.sum(0);
        assertEquals(1, OpProfiler.getInstance().getTadStridedAggregator().getTotalEventsNumber());
    }

    @Test
    void statisticsDescribeAnyArrayAndTheLastResult() {
        INDArray odd = Nd4j.createFromArray(Double.NaN, -2, 0, Double.POSITIVE_INFINITY, 3);
        INDArrayStatistics found = Nd4j.getExecutioner().inspectArray(odd);
        assertArrayEquals(new long[] {1, 2, 1, 1, 1}, new long[] {
            found.getCountZero(),
            found.getCountPositive(),
            found.getCountNegative(),
            found.getCountInf(),
            found.getCountNaN()
        });
        assertEquals(-2, found.getMinValue());
        assertEquals(0, Nd4j.getExecutioner().inspectArray(Nd4j.scalar(5)).getStdDevValue());
        assertEquals(
                0,
                Nd4j.getExecutioner().inspectArray(Nd4j.empty(DataType.FLOAT)).getCountZero());
        INDArray column = Nd4j.arange(6000).reshape(3000, 2).getColumn(1);
        assertEquals(3000, Nd4j.getExecutioner().inspectArray(column).getMeanValue());

        Nd4j.getExecutioner()
                .setProfilingConfig(
                        ProfilerConfig.builder().nativeStatistics(true).build());
        square(4).muli(2);
        assertEquals(5, OpProfiler.getInstance().getStatistics().getMeanValue());
        Nd4j.pullRows(square(4), 1, new int[] {1});
        assertEquals(3.5, OpProfiler.getInstance().getStatistics().getMeanValue());
    }

    @Test
    void copiesAreTimedOnlyInTheBandwidthMode() {
        PerformanceTracker tracker = PerformanceTracker.getInstance();
        for (ProfilingMode mode : List.of(ProfilingMode.BANDWIDTH, ProfilingMode.DISABLED)) {
            Nd4j.getExecutioner().setProfilingMode(mode);
            tracker.clear();
            Nd4j.create(new float[100_000]);
            long bytesPerMicrosecond = tracker.getCurrentBandwidth().get(0).get(MemcpyDirection.HOST_TO_HOST);
            assertEquals(mode == ProfilingMode.BANDWIDTH, bytesPerMicrosecond > 0);
        }
    }
}
