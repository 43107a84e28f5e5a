package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import java.io.File;
import java.util.List;
import java.util.Locale;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** The library for one platform, which Linux x86-64 builds. The target is Rust's name for it. */
public record PortableLibrary(String platform, String target, String fileName) {
    static final PortableLibrary LINUX = new PortableLibrary("linux-x86_64", "x86_64-unknown-linux-gnu", "libnd4rs.so");
    static final PortableLibrary ARM = new PortableLibrary("linux-arm64", "aarch64-unknown-linux-gnu", "libnd4rs.so");
    static final PortableLibrary MUSL =
            new PortableLibrary("linux-musl-x86_64", "x86_64-unknown-linux-musl", "libnd4rs.so");
    static final PortableLibrary WINDOWS = new PortableLibrary("windows-x86_64", "x86_64-pc-windows-gnu", "nd4rs.dll");
    static final PortableLibrary MAC = new PortableLibrary("macosx-arm64", "aarch64-apple-darwin", "libnd4rs.dylib");
    static final PortableLibrary INTEL_MAC =
            new PortableLibrary("macosx-x86_64", "x86_64-apple-darwin", "libnd4rs.dylib");

    public static final List<PortableLibrary> ALL = List.of(LINUX, ARM, MUSL, WINDOWS, MAC, INTEL_MAC);

    TaskProvider<Exec> register(Project root, String crate, Linker linker) {
        File library = root.file("target/" + target + "/release/" + fileName);
        TaskProvider<Exec> installTarget = Cargo.installTarget(root, target);
        TaskProvider<Exec> build =
                Cargo.task(root, "cargoBuild-" + platform, "Builds the library for " + platform + ".", "rustc");
        build.configure(task -> {
            task.dependsOn(installTarget);
            task.args("--release", "--locked", "--target-dir", "target", "--target", target, "-p", crate);
            task.getOutputs().file(library);
            task.getOutputs().upToDateWhen(unused -> false);
            linker.link(task, library);
        });
        Artifact.library(platform).offer(root, library, build);
        return build;
    }

    /** Returns the name of cargo's variable for a setting of this target, such as its LINKER. */
    String variable(String setting) {
        return "CARGO_TARGET_" + target.toUpperCase(Locale.ROOT).replace('-', '_') + "_" + setting;
    }
}
