package io.nd4rs.gradle.common;

import java.io.File;
import java.util.List;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Tools from conda-forge: the task that installs them with micromamba, and the folder that they have to themselves. */
public record CondaTools(TaskProvider<Exec> install, File prefix) {
    public static final String WINDOWS_JAVA = "Library/lib/jvm/bin/java.exe";

    /** The name is that of the folder, so it must change whenever the arguments do. */
    public static CondaTools of(Project project, String name, String... arguments) {
        File prefix = Host.cached(name);
        TaskProvider<Exec> install = project.getTasks().register("install-" + name, Exec.class, task -> {
            File history = new File(prefix, "conda-meta/history");
            task.onlyIf(unused -> !history.exists());
            Needs.programUnless(task, "micromamba", history::exists);
            task.commandLine("micromamba", "create", "--yes", "--quiet", "--prefix", prefix);
            task.args("--override-channels", "--channel", "conda-forge");
            task.args(List.of(arguments));
        });
        return new CondaTools(install, prefix);
    }

    public static CondaTools ofPackage(Project project, String name, String version) {
        return of(project, name + "-" + version, name + "=" + version);
    }

    /** A Python that has SciPy, for the tests and the benchmark of sparse arrays. */
    public static CondaTools scipy(Project project) {
        return ofPackage(project, "scipy", "1.17.1");
    }

    public static CondaTools qemu(Project project) {
        return of(project, "qemu-10.2.2", "qemu-execve-aarch64=10.2.2");
    }

    /** Its program is {@link #WINDOWS_JAVA}. */
    public static CondaTools windowsJdk(Project project) {
        return of(project, "windows-jdk-17", "--platform", "win-64", "openjdk=17", "vc14_runtime");
    }

    public File program(String name) {
        return new File(prefix, "bin/" + name);
    }
}
