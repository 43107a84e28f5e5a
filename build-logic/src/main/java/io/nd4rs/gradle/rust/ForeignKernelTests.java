package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Wine;
import java.io.File;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** In `checkAll`, runs the Rust tests of memory and of the kernels on each other platform that Linux can run. */
final class ForeignKernelTests {
    private static final List<String> CRATES = List.of("nd4rs-core", "nd4rs-host", "nd4rs-cpu");

    private ForeignKernelTests() {}

    /** Rust links these tests statically, so they run on any Linux. */
    static void onMusl(Project root) {
        register(root, PortableLibrary.MUSL, "", task -> {});
    }

    static void onArm(Project root, GlibcLinker linker) {
        CondaTools qemu = CondaTools.qemu(root);
        Action<Exec> emulate = task -> {
            task.dependsOn(linker.compiler().install(), qemu.install());
            task.environment(PortableLibrary.ARM.variable("LINKER"), linker.program("gcc"));
            task.environment("QEMU_LD_PREFIX", linker.systemRoot());
            task.environment("QEMU_SET_ENV", "LD_LIBRARY_PATH=" + linker.supportLibraries());
            runWith(task, PortableLibrary.ARM, qemu.program("qemu-execve-aarch64"));
        };
        register(root, PortableLibrary.ARM, "", emulate);
        register(root, PortableLibrary.ARM, "-without-sdot", task -> {
            emulate.execute(task);
            task.environment("QEMU_CPU", "cortex-a72").args("gemm");
        });
    }

    static void onWindows(Project root, MingwLinker linker) {
        File folder = Folders.inBuild(root, "wine-libraries");
        TaskProvider<Exec> standIn = root.getTasks().register("buildWineLibraries", Exec.class, task -> {
            File source = root.file("gradle/bcryptprimitives.c");
            task.dependsOn(linker.compiler().install());
            task.getInputs().file(source);
            task.getOutputs().dir(folder);
            task.commandLine(linker.gcc(), "-shared", "-Wall", "-Werror", source);
            task.args("-o", new File(folder, "bcryptprimitives.dll"));
        });
        Artifact.WINE_LIBRARIES.offer(root, folder, standIn);
        register(root, PortableLibrary.WINDOWS, "", task -> {
            linker.offerTo(task);
            Wine.prepare(task, root.files(standIn));
            runWith(task, PortableLibrary.WINDOWS, Wine.PROGRAM);
        });
    }

    /** Cargo would split its variable for this at a space. */
    private static void runWith(Exec task, PortableLibrary library, Object runner) {
        task.args("--config", "target." + library.target() + ".runner=['" + runner + "']");
    }

    private static void register(Project root, PortableLibrary library, String suffix, Action<Exec> setUp) {
        String name = "cargoTest-" + library.platform() + suffix;
        Cargo.task(root, name, "Runs the kernels' tests for " + library.platform() + ".", "test")
                .configure(task -> {
                    task.dependsOn("installRust-" + library.target());
                    // An emulator would take too long over unoptimised kernels.
                    task.args("--release", "--config", "profile.release.lto=false", "--locked", "--lib", "--quiet");
                    task.args("--target-dir", "target/foreign", "--target", library.target());
                    CRATES.forEach(crate -> task.args("-p", crate));
                    setUp.execute(task);
                });
        LifecyclePlugin.include(root, "checkAll", name);
    }
}
