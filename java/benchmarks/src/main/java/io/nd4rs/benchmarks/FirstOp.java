package io.nd4rs.benchmarks;

import java.util.function.Supplier;
import org.nd4j.linalg.factory.Nd4j;

/** Times the first op of a fresh JVM, loading the backend included, and replies once. */
public final class FirstOp {
    static final Work WORK = new Work(Group.STARTUP, "first-op", () -> FirstOp::sum);

    private FirstOp() {}

    private static Number sum() {
        return Nd4j.ones(3, 7).addi(1).sumNumber();
    }

    public static void main(String[] args) {
        Supplier<?> call = WORK.setUp.get();
        long start = System.nanoTime();
        Worker.sink = call.get();
        Worker.reply((double) (System.nanoTime() - start));
        System.exit(0);
    }
}
