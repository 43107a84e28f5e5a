package io.nd4rs.gradle.common;

import java.io.File;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.gradle.api.GradleException;
import org.gradle.api.Task;

/** A program that a task needs, and that cannot come from Maven, crates.io or rustup. */
public record Needs(String program, BooleanSupplier isMet) {
    private static final String EXTENSION = "needs";

    /** Without the program, the task fails with its name, unless the build leaves it out. */
    public static void program(Task task, String program) {
        programUnless(task, program, () -> false);
    }

    static void programUnless(Task task, String program, BooleanSupplier isDone) {
        Needs needs = new Needs(program, () -> isDone.getAsBoolean() || isOnPath(program));
        task.getExtensions().add(EXTENSION, needs);
        task.doFirst(unused -> {
            if (!needs.isMet().getAsBoolean()) {
                throw new GradleException(task.getPath() + " needs " + program + ", which is not on PATH");
            }
        });
    }

    /** Returns the program that this task lacks. */
    public static Optional<String> unmetOf(Task task) {
        return Optional.ofNullable(task.getExtensions().findByType(Needs.class))
                .filter(needs -> !needs.isMet().getAsBoolean())
                .map(Needs::program);
    }

    /** Windows's programs end in .exe, and so are never found. The tasks' commands are Unix's. */
    private static boolean isOnPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> new File(folder, program).canExecute());
    }
}
