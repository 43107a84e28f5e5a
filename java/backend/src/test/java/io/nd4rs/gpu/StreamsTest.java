package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.nd4rs.Nd4jRust;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.concurrency.AffinityManager.Location;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Threads have streams of their own, perhaps on different GPUs, and never need to commit. */
@Tag("gpu")
class StreamsTest {
    private static final int LENGTH = 2000;

    private final AffinityManager affinity = Nd4j.getAffinityManager();
    private final List<ExecutorService> threads = IntStream.range(0, 4)
            .mapToObj(i -> Executors.newSingleThreadExecutor())
            .collect(Collectors.toList());

    @AfterEach
    void stop() {
        threads.forEach(ExecutorService::shutdown);
    }

    private <T> Future<T> on(int thread, Callable<T> work) {
        return threads.get(thread).submit(() -> {
            affinity.unsafeSetDevice(thread % Nd4jRust.gpuCount());
            return work.call();
        });
    }

    @Test
    void arraysPassFromThreadToThreadWhileWorkOnThemIsQueued() throws Exception {
        List<INDArray> arrays = new ArrayList<>(List.of(
                Nd4j.ones(DataType.INT64, LENGTH),
                Nd4j.ones(DataType.INT64, LENGTH),
                Nd4j.ones(DataType.INT64, LENGTH)));
        long[] truth = {1, 1, 1};
        Random random = new Random(1);
        for (int round = 0; round < 1500; round++) {
            int to = random.nextInt(3);
            int from = random.nextInt(3);
            int thread = random.nextInt(threads.size());
            switch (random.nextInt(8)) {
                case 0:
                    assertEquals(
                            truth[from],
                            on(thread, () -> arrays.get(from).getLong(LENGTH - 1))
                                    .get());
                    break;
                case 1:
                case 2:
                    // The closed array's memory goes to the next allocation, while other streams may have yet to read
                    // it.
                    INDArray old = arrays.set(
                            to, on(thread, () -> arrays.get(from).add(1)).get());
                    old.close();
                    truth[to] = truth[from] + 1;
                    break;
                default:
                    on(thread, () -> arrays.get(to).addi(arrays.get(from)).muli(3))
                            .get();
                    truth[to] = (truth[to] + truth[from]) * 3;
            }
        }
        assertArrayEquals(
                truth, arrays.stream().mapToLong(array -> array.getLong(0)).toArray());
    }

    @Test
    void threadsWorkOnTheRowsOfOneArrayAtOnce() throws Exception {
        INDArray rows = Nd4j.zeros(DataType.FLOAT, threads.size(), 100);
        List<Future<?>> work = new ArrayList<>();
        for (int thread = 0; thread < threads.size(); thread++) {
            INDArray row = rows.getRow(thread);
            work.add(on(thread, () -> {
                for (int round = 1; round <= 500; round++) {
                    assertEquals(round, row.addi(1).getFloat(round % 100));
                }
                return null;
            }));
        }
        for (Future<?> next : work) {
            next.get();
        }
        assertEquals(500, rows.meanNumber().intValue());
    }

    @Test
    void threadsWorkOnTheColumnsOfTwoArraysAtOnce() throws Exception {
        List<INDArray> arrays =
                List.of(Nd4j.ones(DataType.FLOAT, 100, threads.size()), Nd4j.ones(DataType.FLOAT, 100, threads.size()));
        List<Future<?>> work = new ArrayList<>();
        for (int thread = 0; thread < threads.size(); thread++) {
            // Each thread writes the array that its neighbour reads.
            INDArray target = arrays.get(thread % 2).getColumn(thread);
            INDArray source = arrays.get(1 - thread % 2).getColumn(thread);
            work.add(on(thread / 2 + 2 * (thread % 2), () -> {
                for (int round = 0; round < 500; round++) {
                    target.addi(source);
                }
                return null;
            }));
        }
        for (Future<?> next : work) {
            next.get();
        }
        assertArrayEquals(new float[] {501, 1, 501, 1}, arrays.get(0).mean(0).toFloatVector());
        assertArrayEquals(new float[] {1, 501, 1, 501}, arrays.get(1).mean(0).toFloatVector());
    }

    @Test
    void threadsReduceThroughTemporariesIntoTheColumnsOfOneArray() throws Exception {
        INDArray table = Nd4j.zeros(DataType.FLOAT, 2, 2);
        List<Future<?>> work = new ArrayList<>();
        for (int thread = 0; thread < 2; thread++) {
            INDArray column = table.getColumn(thread);
            work.add(on(thread, () -> {
                // Rows this long are summed in shares.
                INDArray source = Nd4j.zeros(DataType.FLOAT, 2, 32768);
                for (int round = 1; round <= 100; round++) {
                    source.addi(1).sum(column, 1);
                    assertEquals(32768f * round, column.getFloat(0));
                }
                return null;
            }));
        }
        for (Future<?> next : work) {
            next.get();
        }
    }

    @Test
    void theAffinityManagerKnowsWhereThreadsAndArraysAre() throws Exception {
        int last = affinity.getNumberOfDevices() - 1;
        INDArray array = Nd4j.createFromArray(1f, 2f, 3f);
        assertEquals(Location.HOST, affinity.getActiveLocation(array));
        INDArray replica = affinity.replicateToDevice(last, array);
        assertEquals(
                List.of(0, last), List.of(affinity.getDeviceForCurrentThread(), affinity.getDeviceForArray(replica)));
        assertEquals(Location.DEVICE, affinity.getActiveLocation(replica));
        affinity.ensureLocation(replica, Location.EVERYWHERE);
        assertEquals(Location.EVERYWHERE, affinity.getActiveLocation(replica));
        assertEquals(array, replica);

        int thread = last % threads.size();
        assertEquals(
                thread,
                affinity.getDeviceForThread(
                        on(thread, () -> Thread.currentThread().getId()).get()));
        boolean sharesShapes = on(thread, () -> Nd4j.create(3, 5).shapeInfoDataBuffer())
                .get()
                .sameUnderlyingData(Nd4j.create(3, 5).shapeInfoDataBuffer());
        assertEquals(thread == 0, sharesShapes);
        assertThrows(IllegalArgumentException.class, () -> affinity.unsafeSetDevice(last + 1));
    }
}
