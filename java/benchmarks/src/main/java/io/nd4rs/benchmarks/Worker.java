package io.nd4rs.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.nd4j.linalg.factory.Nd4j;

/** Times one kind of work in a JVM of its own. For each number of milliseconds that it reads, it prints ns a call. */
public final class Worker {
    /** Marks our lines among whatever a backend prints. */
    static final String REPLY = "nanoseconds ";

    /** Calls between two looks at the clock double until they take this long. */
    private static final long CHUNK_NANOS = 5_000_000;

    /** Takes every result, so that the compiler cannot drop the work. */
    static Object sink;

    private Worker() {}

    public static void main(String[] args) throws IOException {
        Nd4j.getRandom().setSeed(1);
        serve(Work.valueOf(args[0]).setUp.get());
    }

    static void serve(Supplier<?> call) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String millis = requests.readLine(); millis != null; millis = requests.readLine()) {
            System.out.println(REPLY + nanosPerCall(call, Long.parseLong(millis) * 1_000_000));
        }
        System.exit(0);
    }

    static double nanosPerCall(Supplier<?> call, long budgetNanos) {
        long start = System.nanoTime();
        long calls = 0;
        long elapsed = 0;
        for (int chunk = 1; elapsed < budgetNanos; ) {
            for (int i = 0; i < chunk; i++) {
                sink = call.get();
            }
            calls += chunk;
            long before = elapsed;
            elapsed = System.nanoTime() - start;
            chunk *= elapsed - before < CHUNK_NANOS ? 2 : 1;
        }
        return (double) elapsed / calls;
    }
}
