package io.nd4rs.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** A {@link Worker} on one backend in one configuration. It sleeps while the others run. */
final class Contender implements AutoCloseable {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    final String name;

    private final Process process;
    private final PrintStream requests;
    private final BufferedReader replies;

    Contender(String name, String classPath, boolean oneThread, Work work) throws IOException {
        this(name, oneThread, new ProcessBuilder(JAVA, "-cp", classPath, Worker.class.getName(), work.name()));
    }

    /** Starts any program that answers as a {@link Worker} does. */
    Contender(String name, boolean oneThread, ProcessBuilder builder) throws IOException {
        this.name = name + (oneThread ? ", 1 thread" : "");
        builder.environment().compute("OMP_NUM_THREADS", (key, old) -> oneThread ? "1" : null);
        process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        requests = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        replies = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    /** Repeats the work for at least this long, and returns nanoseconds a call. */
    double time(long millis) throws IOException {
        requests.println(millis);
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            if (line.startsWith(Worker.REPLY)) {
                return Double.parseDouble(line.substring(Worker.REPLY.length()));
            }
        }
        throw new IOException("The process of " + name + " died");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
