package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Data moves only when the side that needs it is stale. */
@Tag("gpu")
class ResidenceTest {
    /** The elements that Java's access to one of them moves together. */
    private static final int NEIGHBOURS = (64 << 10) / Float.BYTES;

    private static GpuStatistics during(Runnable work) {
        GpuStatistics before = Nd4jRust.gpuStatistics();
        work.run();
        return Nd4jRust.gpuStatistics().since(before);
    }

    /** Marks a range as fresh, and returns the bytes that were not. */
    private static long refresh(BitSet fresh, int from, int to) {
        long stale = (long) to - from - fresh.get(from, to).cardinality();
        fresh.set(from, to);
        return stale * Float.BYTES;
    }

    @Test
    void aRandomSequenceOfReadsAndWritesMovesExactlyTheStaleBytes() {
        int length = 4 * NEIGHBOURS;
        float[] truth = new float[length];
        INDArray array = Nd4j.createFromArray(truth);
        BitSet onHost = new BitSet();
        BitSet onDevice = new BitSet();
        onHost.set(0, length);
        Random random = new Random(1);
        for (int round = 0; round < 600; round++) {
            int from = random.nextInt(length - 2);
            int to = from + 2 + random.nextInt(Math.min(length - from - 1, 20_000));
            int block = from - from % NEIGHBOURS;
            INDArray part = array.get(interval(from, to));
            float value = random.nextInt(8);
            long uploaded = 0;
            long downloaded = 0;
            GpuStatistics before = Nd4jRust.gpuStatistics();
            switch (random.nextInt(5)) {
                case 0:
                    assertEquals(truth[from], array.getFloat(from));
                    downloaded = refresh(onHost, block, block + NEIGHBOURS);
                    break;
                case 1:
                    array.putScalar(from, value);
                    truth[from] = value;
                    downloaded = refresh(onHost, block, block + NEIGHBOURS);
                    onDevice.clear(block, block + NEIGHBOURS);
                    break;
                case 2:
                    double sum = Arrays.stream(doubles(truth), from, to).sum();
                    assertEquals(sum, part.sumNumber().doubleValue());
                    uploaded = refresh(onDevice, from, to);
                    downloaded = Float.BYTES;
                    break;
                case 3:
                    part.rsubi(value);
                    for (int i = from; i < to; i++) {
                        truth[i] = value - truth[i];
                    }
                    uploaded = refresh(onDevice, from, to);
                    onHost.clear(from, to);
                    break;
                default:
                    part.assign(value);
                    Arrays.fill(truth, from, to, value);
                    onDevice.set(from, to);
                    onHost.clear(from, to);
            }
            GpuStatistics moved = Nd4jRust.gpuStatistics().since(before);
            assertEquals(
                    List.of(uploaded, downloaded),
                    List.of(moved.uploadedBytes(), moved.downloadedBytes()),
                    "round " + round);
        }
        assertArrayEquals(truth, array.data().asFloat());
    }

    private static double[] doubles(float[] values) {
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
    }

    @Test
    void newArraysAndWorkspacesCopyNothing() {
        WorkspaceConfiguration settings =
                WorkspaceConfiguration.builder().initialSize(1 << 20).build();
        for (int round = 0; round < 3; round++) {
            try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(settings, "gpu")) {
                INDArray[] made = new INDArray[1];
                GpuStatistics moved = during(() -> made[0] = Nd4j.zeros(3, 7)
                        .addi(2)
                        .mmul(Nd4j.zeros(7, 500).addi(3))
                        .dup('f'));
                assertEquals(0, moved.uploads() + moved.downloads(), moved::toString);
                assertEquals(workspace, made[0].data().getParentWorkspace());
                assertEquals(42, made[0].getFloat(2, 499));
            }
        }
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    @Test
    void rawPointersSeeOpsAndOpsSeeThem() {
        INDArray array = Nd4j.ones(DataType.FLOAT, 1000).muli(2);
        FloatBuffer raw = array.data().asNioFloat();
        array.addi(1);
        assertEquals(3, raw.get(7));
        raw.put(7, 1003);
        assertEquals(4000, array.sumNumber().intValue());
        Reference.reachabilityFence(raw);

        try (FloatPointer own = new FloatPointer(1, 2, 3)) {
            INDArray wrapped = Nd4j.create(Nd4j.createBuffer(own, 3, DataType.FLOAT), new long[] {3});
            wrapped.muli(10);
            assertEquals(20, own.get(1));
            own.put(1, 5);
            assertEquals(45, wrapped.sumNumber().intValue());
        }
    }

    @Test
    void anOpWithoutAKernelRunsOnTheCpuAndIsCounted() {
        INDArray array = Nd4j.createFromArray(3f, 1f, 2f).muli(2);
        assertEquals(Map.of("sort", 1L), during(() -> Nd4j.sort(array, true)).cpuFallbacks());
        assertArrayEquals(new float[] {3, 5, 7}, array.addi(1).toFloatVector());
    }
}
