package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a test's {@code main} in a JVM of its own, for what needs flags or a fresh process. */
public final class ChildJvm {
    private ChildJvm() {}

    /** Returns what the program printed, after checking that it succeeded. */
    public static String run(Class<?> main, String... flags) throws IOException, InterruptedException {
        return runOn(System.getProperty("java.class.path"), main, flags);
    }

    /** As {@link #run(Class, String...)}, with these variables added to the environment. */
    public static String run(Map<String, String> environment, Class<?> main, String... flags)
            throws IOException, InterruptedException {
        return runWith(environment, System.getProperty("java.class.path"), main, flags);
    }

    static String runOn(String classPath, Class<?> main, String... flags) throws IOException, InterruptedException {
        return runWith(Map.of(), classPath, main, flags);
    }

    /** Returns what the program printed, after checking that it ended with status 1. */
    static String fail(Class<?> main, String... flags) throws IOException, InterruptedException {
        return outputOf(new ProcessBuilder(command(System.getProperty("java.class.path"), main, flags)), 1);
    }

    private static String runWith(Map<String, String> environment, String classPath, Class<?> main, String... flags)
            throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command(classPath, main, flags));
        builder.environment().putAll(environment);
        return outputOf(builder, 0);
    }

    static List<String> command(String classPath, Class<?> main, String... flags) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", classPath, main.getName()));
        return command;
    }

    static String outputOf(ProcessBuilder builder, int status) throws IOException, InterruptedException {
        Process child = builder.redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(status, child.waitFor(), output);
        return output;
    }
}
