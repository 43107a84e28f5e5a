package io.nd4rs.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs work in a JVM of its own. It answers each line that it reads with a line of numbers.
 *
 * <ul>
 *   <li>{@code work LABEL} sets that work up, and gives 1. A worker that lacks the work gives 0.
 *   <li>{@code time MILLIS} repeats it for that long, and gives nanoseconds a call.
 *   <li>{@code median MILLIS} does the same but times each call, and gives their median.
 *   <li>{@code memory} gives the resident bytes from before the work was set up, and their peak.
 *   <li>{@code job} runs a program's job, and gives its loss and the peak resident bytes.
 *   <li>{@code profile MILLIS} repeats it for that long, and gives the {@link Shares} of the time.
 * </ul>
 */
public final class Worker {
    /** Marks our lines among whatever a backend prints. */
    static final String REPLY = "reply ";

    /** Calls between two looks at the clock double until they take this long. */
    private static final long CHUNK_NANOS = 5_000_000;

    private static final long STACK_BYTES = 16 << 20;

    /** Takes every result, so that the compiler cannot drop the work. */
    static Object sink;

    /** Sets up the work that has a label. */
    private final Function<String, Supplier<?>> setUps;

    private Supplier<?> call;
    private double idleBytes = Double.NaN;

    private Worker(Supplier<?> call, Function<String, Supplier<?>> setUps) {
        this.call = call;
        this.setUps = setUps;
    }

    public static void main(String[] args) {
        // On a thread's default stack, nd4j-native's getrf crashes.
        Thread server = new Thread(null, Worker::serveWithoutWork, "worker", STACK_BYTES);
        server.start();
    }

    private static void serveWithoutWork() {
        try {
            serve(null);
        } catch (IOException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    /** Answers until its input ends, starting with this work. */
    static void serve(Supplier<?> call) throws IOException {
        serve(call, label -> Work.labelled(label).setUp.get());
    }

    static void serve(Supplier<?> call, Function<String, Supplier<?>> setUps) throws IOException {
        Worker worker = new Worker(call, setUps);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            String[] words = request.split(" ", 2);
            reply(worker.answer(words[0], words[words.length - 1]));
        }
        System.exit(0);
    }

    static void reply(double... numbers) {
        System.out.println(
                REPLY + Arrays.stream(numbers).mapToObj(Double::toString).collect(Collectors.joining(" ")));
    }

    private double[] answer(String verb, String argument) throws IOException {
        switch (verb) {
            case "work":
                Nd4j.getRandom().setSeed(1);
                idleBytes = statusBytes("VmRSS");
                call = setUps.apply(argument);
                return new double[] {1};
            case "time":
                return new double[] {nanosPerCall(call, Long.parseLong(argument) * 1_000_000)};
            case "median":
                return new double[] {medianNanos(call, Long.parseLong(argument) * 1_000_000)};
            case "memory":
                return new double[] {idleBytes, statusBytes("VmHWM")};
            case "job":
                return new double[] {((Program) call).runJob(), statusBytes("VmHWM")};
            case "profile":
                return Shares.during(() -> nanosPerCall(call, Long.parseLong(argument) * 1_000_000));
            default:
                throw new IllegalArgumentException("No such request: " + verb);
        }
    }

    /** Returns one of the sizes that Linux gives for this process, or elsewhere NaN. */
    static double statusBytes(String name) throws IOException {
        Path status = Path.of("/proc/self/status");
        if (!Files.exists(status)) {
            return Double.NaN;
        }
        return 1024 * Double.parseDouble(Files.readString(status).replaceAll("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
    }

    static double medianNanos(Supplier<?> call, long budgetNanos) {
        DoubleStream.Builder times = DoubleStream.builder();
        long start = System.nanoTime();
        for (long before = start; before - start < budgetNanos; ) {
            sink = call.get();
            long after = System.nanoTime();
            times.add((double) (after - before));
            before = after;
        }
        return Race.median(times.build().toArray());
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
