package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Eight threads create, compute, close and purge, while a ninth forces collections. */
public final class Churn {
    private static final int WORKERS = 8;
    private static final int JOBS = 300;

    private Churn() {}

    /** Returns the number of jobs, each of which gave what it gives on one thread. */
    public static long run(Duration duration) throws ExecutionException, InterruptedException {
        double[] alone = IntStream.range(0, JOBS).mapToDouble(Churn::job).toArray();
        long end = System.nanoTime() + duration.toNanos();
        LongAdder done = new LongAdder();
        onThreads(WORKERS + 1, thread -> {
            Random random = new Random(thread);
            while (System.nanoTime() - end < 0) {
                if (thread == WORKERS) {
                    System.gc();
                    LockSupport.parkNanos(50_000_000);
                } else if (random.nextInt(100) == 0) {
                    Nd4j.getMemoryManager().purgeCaches();
                } else {
                    int number = random.nextInt(JOBS);
                    assertEquals(alone[number], job(number));
                    done.increment();
                }
            }
        });
        return done.sum();
    }

    static void onThreads(int count, IntConsumer work) throws ExecutionException, InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(count);
        try {
            for (Future<Object> future : pool.invokeAll(IntStream.range(0, count)
                    .<Callable<Object>>mapToObj(thread -> Executors.callable(() -> work.accept(thread)))
                    .collect(Collectors.toList()))) {
                future.get();
            }
        } finally {
            pool.shutdown();
        }
    }

    @SuppressWarnings("try")
    private static double job(int number) {
        if (number % 3 > 0) {
            return compute(number);
        }
        try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace("churn")) {
            return compute(number);
        } finally {
            if (number % 30 == 0) {
                Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
            }
        }
    }

    /** Sizes run from a slab's to a mapping's. Most operands are unreachable but for the call that uses them. */
    private static double compute(int number) {
        int rows = 2 + number % 7 * (number % 50);
        int columns = 3 + number;
        INDArray x = Nd4j.arange((double) rows * columns)
                .castTo(DataType.FLOAT)
                .reshape(rows, columns)
                .divi(number + 9);
        INDArray waves = Transforms.sin(x).get(all(), interval(1, columns));
        if (x.closeable()) {
            x.close();
        }
        return Transforms.softmax(waves.mmul(waves.dup('f').transpose()).divi(columns))
                .mmul(waves.add(number % 5))
                .norm2(0)
                .sumNumber()
                .doubleValue();
    }
}
