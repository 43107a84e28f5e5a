package io.nd4rs.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A process that answers as a {@link Worker} does. It sleeps while the others run. */
final class Contender implements AutoCloseable {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** Longer than the tick by which a system counts processor time. */
    private static final Duration LOOK = Duration.ofMillis(25);

    private static final int MOST_LOOKS = 100;

    final String name;

    private final Process process;
    private final PrintStream requests;
    private final BufferedReader replies;

    Contender(String name, boolean oneThread, ProcessBuilder builder) throws IOException {
        this.name = name + (oneThread ? ", 1 thread" : "");
        builder.environment().compute("OMP_NUM_THREADS", (key, old) -> oneThread ? "1" : null);
        process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        requests = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        replies = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    double[] ask(String request) throws IOException {
        requests.println(request);
        double[] reply = reply();
        awaitQuiet();
        return reply;
    }

    /** Returns the median call's nanoseconds, and leaves no rest, in which a GPU would lower its clock. */
    double medianAtOnce(long millis) throws IOException {
        requests.println("median " + millis);
        return reply()[0];
    }

    /** Spinning threads, collectors and compilers go on after a call, and would slow whoever comes next. */
    private void awaitQuiet() {
        Optional<Duration> before;
        int looks = 0;
        do {
            before = process.info().totalCpuDuration();
            LockSupport.parkNanos(LOOK.toNanos());
        } while (!process.info().totalCpuDuration().equals(before) && ++looks < MOST_LOOKS);
    }

    double[] reply() throws IOException {
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            if (line.startsWith(Worker.REPLY)) {
                return Arrays.stream(line.substring(Worker.REPLY.length()).split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray();
            }
        }
        throw new IOException("The process of " + name + " died");
    }

    /** Sets up the work, and returns whether this contender has it. */
    boolean takes(String label) throws IOException {
        return ask("work " + label)[0] == 1;
    }

    /** Repeats the work for at least this long, and returns nanoseconds a call. */
    double time(long millis) throws IOException {
        return ask("time " + millis)[0];
    }

    /** Lets the process delete its files, if it is quick. */
    @Override
    public void close() {
        requests.close();
        process.onExit().completeOnTimeout(process, 2, TimeUnit.SECONDS).join();
        process.destroyForcibly().onExit().join();
    }
}
