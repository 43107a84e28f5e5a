package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.LifecyclePlugin;
import java.io.File;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileTree;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Lints the shell scripts, the GitHub workflow, and the Python of the benchmarks' peers and the fixtures' makers. */
public final class ScriptLintersPlugin implements Plugin<Project> {
    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(LifecyclePlugin.class);
        lintPython(root);
        lintShell(root);
    }

    private static void lintPython(Project root) {
        CondaTools tools = CondaTools.of(root, "ruff-0.16.9-mypy-2.3.0", "ruff=0.16.9", "mypy=2.3.0");
        FileTree all = find(root, "java/*/src/**/*.py", "rust/**/tests/fixtures/*.py");
        String ruff = " --no-cache --line-length=120 --quiet";
        register(root, "ruffCheck", tools, "ruff check" + ruff, all);
        register(root, "ruffFormatCheck", tools, "ruff format --check" + ruff, all);
        register(root, "ruffFormat", tools, "ruff format" + ruff, all);
        String mypy = "mypy --strict --ignore-missing-imports --cache-dir=build/mypy --no-error-summary";
        register(root, "mypy", tools, mypy, find(root, "java/*/src/main/python/*.py"));
        LifecyclePlugin.include(root, "check", "ruffCheck", "ruffFormatCheck", "mypy");
        LifecyclePlugin.include(root, "format", "ruffFormat");
    }

    private static void lintShell(Project root) {
        CondaTools tools = CondaTools.of(root, "actionlint-1.7.12", "actionlint=1.7.12", "shellcheck=0.11.0");
        register(
                root,
                "shellcheck",
                tools,
                "shellcheck",
                find(root, "dev", ".ci/run", "gradle/*.sh", "gradle/mingw/*", "java/*/*.sh"));
        register(root, "actionlint", tools, "actionlint -pyflakes=", find(root, ".github/workflows/*"))
                .configure(task -> task.args("-shellcheck", tools.program("shellcheck")));
        LifecyclePlugin.include(root, "check", "shellcheck", "actionlint");
    }

    private static FileTree find(Project root, String... patterns) {
        return root.fileTree(root.getRootDir(), files -> files.include(patterns));
    }

    /** The command is a program and its options, with a space between them. The files follow. */
    private static TaskProvider<Exec> register(
            Project root, String name, CondaTools tools, String command, FileTree files) {
        List<String> words = List.of(command.split(" ", -1));
        return root.getTasks().register(name, Exec.class, task -> {
            task.dependsOn(tools.install());
            task.executable(tools.program(words.get(0)));
            task.args(words.subList(1, words.size()));
            task.getArgumentProviders()
                    .add(() -> files.getFiles().stream().map(File::getPath).toList());
        });
    }
}
