package io.nd4rs.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Where helper threads could cost more than they save. The peer is this backend on one thread. */
final class ThreadWork {
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    private static final int CALLS_A_BATCH = 50;
    private static final long BUSY_AFTER_CALL_NANOS = 20_000_000;

    private ThreadWork() {}

    static List<Work> all() {
        return List.of(
                of("add-45K", () -> add(45_000)),
                of("add-100K", () -> add(100_000)),
                of("add-300K", () -> add(300_000)),
                of("gemm-96", () -> product(96)),
                of("gemm-160", () -> product(160)),
                of("add-callers", () -> fromSeveralCallers(() -> add(300_000))),
                of("gemm-callers", () -> fromSeveralCallers(() -> product(160))),
                of("add-busy", () -> onABusyMachine(add(300_000))),
                of("gemm-busy", () -> onABusyMachine(product(160))));
    }

    private static Work of(String name, Supplier<Supplier<?>> setUp) {
        return new Work(Group.THREADS, name, setUp);
    }

    private static Supplier<?> add(int length) {
        INDArray x = Nd4j.rand(DataType.FLOAT, length);
        INDArray y = x.dup();
        INDArray z = x.dup();
        return () -> x.addi(y, z);
    }

    private static Supplier<?> product(int side) {
        INDArray x = Nd4j.rand(DataType.FLOAT, side, side);
        INDArray z = x.dup('f');
        return () -> x.mmuli(x, z);
    }

    /** Two Java threads for each processor make a batch of calls each, on operands of their own. */
    private static Supplier<?> fromSeveralCallers(Supplier<Supplier<?>> setUp) {
        List<Supplier<?>> calls = Stream.generate(setUp).limit(2L * PROCESSORS).collect(Collectors.toList());
        ExecutorService callers = Executors.newFixedThreadPool(calls.size());
        return () -> CompletableFuture.allOf(calls.stream()
                        .map(call -> CompletableFuture.runAsync(
                                () -> Stream.generate(call)
                                        .limit(CALLS_A_BATCH)
                                        .forEach(result -> Worker.sink = result),
                                callers))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** A thread spins on each processor for as long as calls keep coming. */
    private static Supplier<?> onABusyMachine(Supplier<?> call) {
        AtomicLong lastCall = new AtomicLong();
        for (int i = 0; i < PROCESSORS; i++) {
            new Thread(() -> spinAfter(lastCall)).start();
        }
        return () -> {
            lastCall.lazySet(System.nanoTime());
            return call.get();
        };
    }

    private static void spinAfter(AtomicLong lastCall) {
        while (true) {
            if (System.nanoTime() - lastCall.get() > BUSY_AFTER_CALL_NANOS) {
                LockSupport.parkNanos(BUSY_AFTER_CALL_NANOS / 4);
            }
        }
    }
}
