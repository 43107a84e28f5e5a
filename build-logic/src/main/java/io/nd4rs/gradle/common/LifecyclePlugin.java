package io.nd4rs.gradle.common;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.plugins.BasePlugin;

/**
 * The commands that span projects. Each project has its own task of each name, as with {@code check}, and Gradle runs
 * them all.
 */
public final class LifecyclePlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(BasePlugin.class);
        register(project, "format", "Formats the code.");
        register(project, "quick", "Formats, lints and tests what differs from the upstream branch, or from -Pbase.");
        register(project, "checkAll", "Runs every check, the slow ones too.");
        register(project, "gpuCheck", "Runs the CUDA path's tests on a real GPU, and fails if there is none.");
        register(project, "soak", "Runs the sanitizer, Miri, the JNI checker, each SIMD level and the long tests.");
        include(project, "checkAll", "check");
    }

    /** Makes tasks part of a command. */
    public static void include(Project project, String command, Object... tasks) {
        project.getTasks().named(command, task -> task.dependsOn(tasks));
    }

    private static void register(Project project, String name, String description) {
        project.getTasks().register(name, task -> {
            task.setGroup("verification");
            task.setDescription(description);
        });
    }
}
