package io.nd4rs.soak;

import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Prints how time and peak memory grow when a job needs ten times the work and ten times the data. The usual sizes are
 * already beyond the processor's caches. It reads Linux's figure for peak memory.
 */
public final class Growth {
    private static final int FACTOR = 10;

    /** Room for a sort's logarithm, and for a noisy machine. Anything quadratic gives 100. */
    private static final double MOST_TIME = 20;

    private static final double MOST_MEMORY = 12;
    private static final int ROUNDS = 3;

    private Growth() {}

    public static void main(String[] args) throws IOException {
        int n = 10_000_000;
        measure("add", n, size -> on(Nd4j.rand(1, size), x -> x.add(x)));
        measure("change of order", n, size -> on(rows(size), x -> x.dup('f')));
        measure("column deviations", n, size -> on(rows(size), x -> x.std(0)));
        measure("softmax", n, size -> on(rows(size), Transforms::softmax));
        measure("sort", n, size -> on(Nd4j.rand(1, size).ravel(), x -> Nd4j.sort(x.dup(), true)));
        measure("running sum", n, size -> on(rows(size), x -> x.cumsum(0)));
        measure("matrix product", n, size -> on(rows(size), x -> x.mmul(Nd4j.ones(1000, 100))));
        measure(
                "concat of rows",
                n,
                size -> on(
                        Nd4j.rand(1, 1000),
                        row -> Nd4j.concat(
                                0, Collections.nCopies(size / 1000, row).toArray(new INDArray[0]))));
        measure(
                "convolution",
                n / 4,
                size -> on(
                        Nd4j.rand(size / (8 * 32 * 32), 8, 32, 32),
                        images -> Nd4j.exec(DynamicCustomOp.builder("conv2d")
                                .addInputs(images, Nd4j.ones(3, 3, 8, 8))
                                .addIntegerArguments(3, 3, 1, 1, 0, 0, 1, 1, 1, 0)
                                .build())[0]));
        measure(
                "sparse build and product",
                n / 10,
                size -> on(Nd4j.rand(size, 2).muli(size / 10).castTo(DataType.INT64), places -> {
                    try (SparseArray coo =
                            Sparse.createSparseCOO(Nd4j.ones(size), places, size / 10 + 1, size / 10 + 1)) {
                        return coo.mmul(Nd4j.ones(size / 10 + 1, 1));
                    }
                }));
    }

    private static INDArray rows(int size) {
        return Nd4j.rand(size / 1000, 1000);
    }

    private static Supplier<INDArray> on(INDArray operand, UnaryOperator<INDArray> job) {
        return () -> job.apply(operand);
    }

    private static void measure(String job, int size, IntFunction<Supplier<INDArray>> setUp) throws IOException {
        double[] usual = cost(setUp, size);
        double[] large = cost(setUp, FACTOR * size);
        double time = large[0] / usual[0];
        double memory = large[1] / usual[1];
        System.out.printf(
                "%-36s %5.1fx the time, %5.1fx the memory%s%n",
                job, time, memory, time <= MOST_TIME && memory <= MOST_MEMORY ? "" : "  MISSES ITS TARGET");
    }

    /** Returns the least time of a few rounds, and the peak of resident memory. Each round gets fresh pages. */
    private static double[] cost(IntFunction<Supplier<INDArray>> setUp, int size) throws IOException {
        System.gc();
        LockSupport.parkNanos(200_000_000);
        Nd4j.getMemoryManager().purgeCaches();
        // This resets the peak to what is resident now.
        Files.writeString(Path.of("/proc/self/clear_refs"), "5");
        double before = peakKilobytes();
        Supplier<INDArray> job = setUp.apply(size);
        double least = Double.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            INDArray result = job.get();
            least = Math.min(least, (double) (System.nanoTime() - start));
            result.close();
            Nd4j.getMemoryManager().purgeCaches();
        }
        return new double[] {least, peakKilobytes() - before};
    }

    private static double peakKilobytes() throws IOException {
        return Double.parseDouble(
                Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
    }
}
