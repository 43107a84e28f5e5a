package io.nd4rs.benchmarks;

import java.io.IOException;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A service that closes no array, beside a gigabyte of small live objects. It replies once, with the median and the 99th
 * percentile of its requests' nanoseconds, and the most that its resident bytes grew.
 */
public final class Service {
    private static final int THREADS = 16;
    private static final int REQUESTS_PER_SECOND = 200;
    private static final int SECONDS = 30;
    private static final double FEWEST_BYTES = 10e3;
    private static final double MOST_BYTES = 4e6;

    /** Each is 64 bytes, with the reference to it. */
    private static final int LIVE_OBJECTS = (1 << 30) / 64;

    private static final int OBJECTS_PER_TABLE = 1 << 12;

    private Service() {}

    /** Drops three arrays of this length. */
    private static double answer(int length) {
        INDArray input = Nd4j.ones(DataType.FLOAT, length);
        return input.mul(2).add(input).getDouble(length - 1L);
    }

    private static Object liveObjects() {
        int[][][] tables = new int[LIVE_OBJECTS / OBJECTS_PER_TABLE][OBJECTS_PER_TABLE][];
        for (int i = 0; i < LIVE_OBJECTS; i++) {
            tables[i / OBJECTS_PER_TABLE][i % OBJECTS_PER_TABLE] = new int[10 + i % 2];
        }
        return tables;
    }

    /** Sizes are even on a logarithmic scale. */
    private static int length(Random random) {
        return (int) (FEWEST_BYTES * Math.pow(MOST_BYTES / FEWEST_BYTES, random.nextDouble())) / Float.BYTES;
    }

    public static void main(String[] args) throws IOException, ExecutionException, InterruptedException {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            answer(100);
        }
        Object live = liveObjects();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        double[] nanos = new double[SECONDS * REQUESTS_PER_SECOND];
        Future<?>[] requests = new Future<?>[nanos.length];
        double before = Worker.statusBytes("VmRSS");
        double peak = before;
        long start = System.nanoTime();
        for (int i = 0; i < nanos.length; i++) {
            // A request counts from when it was due, so that a pause shows in every request that it delays.
            long due = start + i * 1_000_000_000L / REQUESTS_PER_SECOND;
            while (System.nanoTime() - due < 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            int number = i;
            int length = length(random);
            requests[i] = threads.submit(() -> {
                if (answer(length) != 3) {
                    throw new IllegalStateException("A request got a wrong answer");
                }
                nanos[number] = System.nanoTime() - due;
            });
            if (i % 10 == 0) {
                peak = Math.max(peak, Worker.statusBytes("VmRSS"));
            }
        }
        for (Future<?> request : requests) {
            request.get();
        }
        Reference.reachabilityFence(live);
        Arrays.sort(nanos);
        Worker.reply(nanos[nanos.length / 2], nanos[nanos.length * 99 / 100], peak - before);
        System.exit(0);
    }
}
