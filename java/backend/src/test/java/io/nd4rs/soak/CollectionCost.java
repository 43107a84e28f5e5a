package io.nd4rs.soak;

import io.nd4rs.internal.memory.CollectionBudget;
import java.lang.ref.Reference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Prints the share of the time that goes on the collections that we force, beside ten million live objects. */
public final class CollectionCost {
    private static final long NANOS = 6_000_000_000L;
    private static final double TARGET_PERCENT = 2;

    private CollectionCost() {}

    @SuppressWarnings("try")
    public static void main(String[] args) {
        Object[] live =
                IntStream.range(0, 10_000_000).mapToObj(i -> new Object()).toArray();
        INDArray small = Nd4j.ones(3, 7);
        INDArray square = Nd4j.ones(512, 512);
        INDArray large = Nd4j.ones(1 << 20);
        measure("small temporaries", small::add);
        measure("large temporaries in a workspace", i -> {
            try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace("cost")) {
                large.add(i);
            }
        });
        measure("large temporaries, closed", i -> large.add(i).close());
        measure("512 x 512 products, never closed", i -> square.mmul(square));
        measure("sums of 4 MB, never closed", large::add);
        Reference.reachabilityFence(live);
    }

    private static void measure(String loop, IntConsumer step) {
        repeat(step, NANOS / 3);
        long before = CollectionBudget.nanosSpent();
        long elapsed = repeat(step, NANOS);
        double percent = 100.0 * (CollectionBudget.nanosSpent() - before) / elapsed;
        System.out.printf(
                "%-36s %5.1f%% in forced collections%s%n",
                loop, percent, percent < TARGET_PERCENT ? "" : "  MISSES ITS TARGET");
    }

    private static long repeat(IntConsumer step, long nanos) {
        long start = System.nanoTime();
        for (int i = 0; System.nanoTime() - start < nanos; i++) {
            step.accept(i);
        }
        return System.nanoTime() - start;
    }
}
