package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Host;
import java.io.File;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Zig, which has stubs of musl and of macOS's system library, so that no SDK is needed. Its makers put it on PyPI. */
record ZigLinker(TaskProvider<Exec> install, File folder) implements Linker {
    static ZigLinker of(Project root) {
        CondaTools python = CondaTools.ofPackage(root, "python", "3.12");
        File folder = Host.cached("zig-0.15.2-zigbuild-0.24.1");
        TaskProvider<Exec> install = root.getTasks().register("installZig", Exec.class, task -> {
            task.dependsOn(python.install());
            task.onlyIf(unused -> !new File(folder, "installed").exists());
            String script = "\"$0\" -m venv \"$1\"; \"$1/bin/pip\" install --quiet \"${@:2}\"; touch \"$1/installed\"";
            task.commandLine("bash", "-ec", script, python.program("python"), folder);
            task.args("ziglang==0.15.2", "cargo-zigbuild==0.24.1");
        });
        return new ZigLinker(install, folder);
    }

    @Override
    public void link(Exec task, File library) {
        task.dependsOn(install);
        task.executable(new File(folder, "bin/cargo-zigbuild"));
        task.environment("CARGO_ZIGBUILD_PYTHON_PATH", new File(folder, "bin/python"));
        // Otherwise Rust links musl statically, and makes no shared library.
        task.environment(PortableLibrary.MUSL.variable("RUSTFLAGS"), "-C target-feature=-crt-static");
    }
}
