package io.nd4rs.gradle.gpu;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Folders;
import java.io.File;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DuplicatesStrategy;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Sync;
import org.gradle.api.tasks.TaskProvider;

/** Lays out a module's part of the GPU bundle: the class path that the module puts in {@code gpuBundleClasspath}. */
public final class GpuBundlePartPlugin implements Plugin<Project> {
    /** Other platforms, a second logger, and what only other benchmarks use. */
    private static final List<String> NEEDLESS_JARS = List.of(
            "*-macosx-*",
            "*-windows-*",
            "*-arm64*",
            "*-android-*",
            "*-ios-*",
            "*-ppc64le*",
            "*-armhf*",
            "slf4j-nop-*",
            "ejml-*");

    @Override
    public void apply(Project module) {
        ConfigurableFileCollection classpath = module.files();
        module.getExtensions().add(ConfigurableFileCollection.class, "gpuBundleClasspath", classpath);
        File folder = Folders.inBuild(module, "gpu-bundle-part");
        TaskProvider<Sync> stage = module.getTasks().register("stageGpuBundlePart", Sync.class, task -> {
            task.into(folder);
            task.setDuplicatesStrategy(DuplicatesStrategy.EXCLUDE);
            task.from(classpath.filter(File::isDirectory), classes -> classes.into("classes"));
            FileCollection jars = classpath.filter(file -> file.getName().endsWith(".jar"));
            task.from(jars, lib -> lib.into("lib").exclude(NEEDLESS_JARS));
        });
        partOf(module.getPath()).offer(module, folder, stage);
    }

    static Artifact partOf(String module) {
        return new Artifact(module, "gpuBundlePart");
    }
}
