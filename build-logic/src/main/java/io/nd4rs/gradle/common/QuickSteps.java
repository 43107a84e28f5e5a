package io.nd4rs.gradle.common;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;

/** Adds steps to a project's `quick`. */
public final class QuickSteps {
    private QuickSteps() {}

    /** Formats the Java in a folder, and compiles it with the linters, if it has changed. */
    public static void forJava(Project project, File folder, String... compileTasks) {
        List<String> tasks = new ArrayList<>(List.of("spotlessApply"));
        tasks.addAll(List.of(compileTasks));
        add(project, folder.getName() + ": format and lint", changes -> changes.affect(folder), tasks);
    }

    /** The tasks run if the condition holds, and the report then names the step. */
    public static void add(Project project, String step, Predicate<Changes> condition, List<String> tasks) {
        Provider<Changes> changes = Changes.of(project);
        project.getTasks().named("quick", quick -> {
            quick.usesService(changes);
            quick.dependsOn((Callable<List<String>>) () -> condition.test(changes.get()) ? tasks : List.of());
            quick.doLast(unused -> {
                if (condition.test(changes.get())) {
                    changes.get().reportRan(step);
                }
            });
        });
    }
}
