package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import io.nd4rs.gradle.jvm.JunitConsole;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Exec;

/** Runs the library for Linux on Arm under qemu, as part of `checkAll`. It needs apt and Linux x86-64. */
public final class ArmTestsPlugin implements Plugin<Project> {
    /** These reach each kind of kernel. They start no other JVM, which qemu could not do, and hold no huge array. */
    private static final List<String> CLASSES = List.of(
            "BufferTest",
            "EmbeddingOpsTest",
            "ErrorsTest",
            "FormulaTest",
            "GradientMessageTest",
            "MathOpsTest",
            "MovementTest",
            "RandomOpsTest",
            "RightResultsTest",
            "ShapeOpsTest",
            "NeonTest",
            "linalg.BlasTest",
            "linalg.LapackTest",
            "linalg.MatrixOpsTest",
            "linalg.ProductsTest",
            "sparse.SparseBlasTest");

    @Override
    public void apply(Project backend) {
        backend.getPluginManager().apply(JavaModulePlugin.class);
        CondaTools qemu = CondaTools.qemu(backend);
        File armRoot = Host.cached("debian-arm64");
        backend.getTasks().register("installArmJava", Exec.class, task -> {
            task.onlyIf(unused -> !new File(armRoot, "complete").exists());
            task.commandLine(new File(backend.getRootDir(), "gradle/armRoot.sh"), armRoot);
        });

        FileCollection library = Artifact.library("linux-arm64").neededBy(backend);
        FileCollection classpath = JunitConsole.classpath(backend);
        backend.getTasks().register("testOnArm", Exec.class, task -> {
            task.dependsOn(qemu.install(), "installArmJava", library, classpath);
            task.workingDir(backend.getRootDir());
            task.commandLine(qemu.program("qemu-execve-aarch64"), "-L", armRoot);
            task.args(new File(armRoot, "usr/lib/jvm/default-java/bin/java"));
            task.args("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
            task.getArgumentProviders().add(() -> launcherArguments(library, classpath));
        });
        LifecyclePlugin.include(backend, "checkAll", "testOnArm");
    }

    private static List<String> launcherArguments(FileCollection library, FileCollection classpath) {
        List<String> arguments = new ArrayList<>();
        Collections.addAll(arguments, "-Dnd4rs.library=" + library.getAsPath(), "-cp", classpath.getAsPath());
        arguments.addAll(JunitConsole.arguments());
        CLASSES.forEach(name -> arguments.add("--select-class=io.nd4rs." + name));
        return arguments;
    }
}
