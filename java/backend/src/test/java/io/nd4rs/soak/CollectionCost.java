package io.nd4rs.soak;

import io.nd4rs.internal.memory.CollectionBudget;
import java.lang.ref.Reference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Prints the share of the time that is lost to the collections that we force, beside ten million live objects. */
public final class CollectionCost {
    private static final long NANOS = 6_000_000_000L;
    private static final double TARGET_PERCENT = 2;

    /** For a loop that drops gigabytes a second. */
    private static final double TARGET_PERCENT_OF_SUMS = 5;

    private CollectionCost() {}

    @SuppressWarnings("try")
    public static void main(String[] args) {
        Object[] live =
                IntStream.range(0, 10_000_000).mapToObj(i -> new Object()).toArray();
        INDArray small = Nd4j.ones(3, 7);
        INDArray square = Nd4j.ones(512, 512);
        INDArray large = Nd4j.ones(1 << 20);
        measure("small temporaries", TARGET_PERCENT, small::add);
        measure("large temporaries in a workspace", TARGET_PERCENT, i -> {
            try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace("cost")) {
                large.add(i);
            }
        });
        measure("large temporaries, closed", TARGET_PERCENT, i -> large.add(i).close());
        measure("512 x 512 products, never closed", TARGET_PERCENT, i -> square.mmul(square));
        measure("sums of 4 MB, never closed", TARGET_PERCENT_OF_SUMS, large::add);
        Reference.reachabilityFence(live);
    }

    private static void measure(String loop, double targetPercent, IntConsumer step) {
        repeat(step, NANOS / 3);
        long before = CollectionBudget.nanosSpent();
        long[] counts = repeat(step, NANOS);
        double percent = 100.0 * (CollectionBudget.nanosSpent() - before) / NANOS;
        System.out.printf(
                "%-36s %5.1f%% in forced collections, %9.2f us a step, %5d MB at the peak%s%n",
                loop,
                percent,
                NANOS / 1e3 / counts[0],
                counts[1] >> 20,
                percent < targetPercent ? "" : "  MISSES ITS TARGET");
    }

    /** Returns the number of steps, and the most bytes in use. */
    private static long[] repeat(IntConsumer step, long nanos) {
        long start = System.nanoTime();
        int steps = 0;
        long peak = 0;
        while (System.nanoTime() - start < nanos) {
            step.accept(steps++);
            peak = Math.max(peak, Nd4j.getMemoryManager().allocatedMemory(0));
        }
        return new long[] {steps, peak};
    }
}
