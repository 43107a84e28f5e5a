package io.nd4rs.gradle.gpu;

import io.nd4rs.gradle.common.Folders;
import java.io.File;
import java.util.List;
import java.util.Locale;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.DuplicatesStrategy;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.Sync;

/** `gpuBundle`: the GPU's tests and benchmark in one archive, for a Linux host that has no network and no JDK. */
public final class GpuBundlePlugin implements Plugin<Project> {
    private static final int LIMIT_MIB = 55;
    private static final List<String> PARTS = List.of(":backend", ":compat", ":conformance", ":onnx", ":benchmarks");
    private static final String JDK_MODULES =
            "java.base,java.desktop,java.logging,java.management,java.naming,java.sql,java.xml,jdk.unsupported";

    /** Adds a Java runtime and the twin tests. Jars that are stored, not deflated, shrink to half under xz. */
    private static final String FILL =
            """
            "$0/bin/jlink" --add-modules "$1" --strip-java-debug-attributes --no-header-files --no-man-pages \\
                --output "$2/linked"
            # Staging cannot clear a folder whose links it has begun to break.
            cp -RL "$2/linked" "$2/jre" && rm -rf "$2/linked"
            strip -o "$2/twin-tests" "$3"
            for jar in "$2"/lib/*.jar; do
                folder=$(mktemp -d)
                (cd "$folder" && "$0/bin/jar" xf "$jar" && "$0/bin/jar" cf0M "$jar" .)
                rm -r "$folder"
            done""";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(CudaPlugin.class);
        File staging = Folders.inBuild(root, "gpu-bundle/nd4j-rust-gpu");
        File archive = Folders.inBuild(root, "nd4j-rust-gpu.tar.xz");
        root.getTasks().register("stageGpuBundle", Sync.class, task -> {
            task.into(staging);
            task.setDuplicatesStrategy(DuplicatesStrategy.EXCLUDE);
            task.from("gradle/gpuBundle.sh", script -> script.rename(name -> "run"));
            task.from("java/benchmarks/src/main/python", workers -> workers.into("python"));
            PARTS.forEach(module -> task.from(GpuBundlePartPlugin.partOf(module).neededBy(root)));
        });
        root.getTasks().register("fillGpuBundle", Exec.class, task -> {
            task.dependsOn("stageGpuBundle", "cargoTwinTests");
            task.commandLine("bash", "-ec", FILL);
            task.args(System.getProperty("java.home"), JDK_MODULES, staging, CudaPlugin.twinTests(root));
        });
        root.getTasks().register("gpuBundle", Exec.class, task -> {
            task.setGroup("distribution");
            task.setDescription("Packs the GPU's tests and benchmark, with a Java runtime, into one archive.");
            task.dependsOn("fillGpuBundle");
            task.environment("XZ_OPT", "--threads=0");
            task.commandLine("tar", "--create", "--xz", "--file", archive);
            task.args("--directory", staging.getParent(), staging.getName());
            task.doLast(done -> checkSize(done, archive));
        });
    }

    private static void checkSize(Task task, File archive) {
        double mebibytes = archive.length() / (double) (1 << 20);
        task.getLogger().lifecycle(String.format(Locale.ROOT, "%s has %.1f MiB", archive, mebibytes));
        if (mebibytes >= LIMIT_MIB) {
            throw new GradleException("The bundle must be under " + LIMIT_MIB + " MiB");
        }
    }
}
