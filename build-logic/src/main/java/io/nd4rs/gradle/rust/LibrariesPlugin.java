package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import java.io.File;
import java.util.Map;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Every build of the Rust library, each offered as an {@link Artifact#library}, and Android's type check. */
public final class LibrariesPlugin implements Plugin<Project> {
    private static final String CRATE = "nd4rs-jni";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(LifecyclePlugin.class);

        hostLibrary(root, "cargoBuild", "host", "release");
        hostLibrary(root, "cargoBuildQuick", "quick", "dev");
        hostLibrary(root, "cargoBuildSampling", "sampling", "dev", "samples");

        portableLibraries(root);
        LifecyclePlugin.include(root, "check", typeCheck(root, "android-arm64", "aarch64-linux-android"));
    }

    private static void portableLibraries(Project root) {
        GlibcLinker arm = GlibcLinker.of(root, "aarch64", "aarch64");
        MingwLinker mingw = MingwLinker.of(root);
        Linker zig = ZigLinker.of(root);
        Map<PortableLibrary, Linker> linkers = Map.of(
                PortableLibrary.LINUX, GlibcLinker.of(root, "x86_64", "64"),
                PortableLibrary.ARM, arm,
                PortableLibrary.MUSL, zig,
                PortableLibrary.WINDOWS, mingw,
                PortableLibrary.MAC, zig,
                PortableLibrary.INTEL_MAC, zig);
        for (PortableLibrary library : PortableLibrary.ALL) {
            LifecyclePlugin.include(root, "checkAll", library.register(root, CRATE, linkers.get(library)));
        }
        ForeignKernelTests.onArm(root, arm);
        ForeignKernelTests.onMusl(root);
        ForeignKernelTests.onWindows(root, mingw);
    }

    /** Registers a build for this machine, with a cargo profile and features of the library's crate. */
    private static void hostLibrary(Project root, String name, String variant, String profile, String... features) {
        boolean isDev = profile.equals("dev");
        String fileName = System.mapLibraryName("nd4rs");
        File built = root.file("target/" + (isDev ? "debug" : profile) + "/" + fileName);
        // Builds with one profile overwrite each other's file, so all but the shipped one keep a copy.
        boolean isShipped = profile.equals("release") && features.length == 0;
        File library = isShipped ? built : Folders.inBuild(root, "native/" + variant + "/" + fileName);

        TaskProvider<Exec> build = Cargo.task(root, name, "Builds the " + variant + " library.", "build");
        build.configure(task -> {
            task.args("--profile", profile, "--locked", "--target-dir", "target");
            if (isDev) {
                // Naming the whole workspace lets it share what the Rust tests compile.
                task.args("--workspace", "--lib");
                task.args("--config", "profile.dev.package." + CRATE + ".strip='debuginfo'");
            } else {
                task.args("-p", CRATE);
            }
            for (String feature : features) {
                task.args("--features", CRATE + "/" + feature);
            }
            // Otherwise Rust links musl statically, and makes no shared library.
            if (Host.isMusl()) {
                task.environment("RUSTFLAGS", "-C target-feature=-crt-static");
            }
            task.getOutputs().file(library);
            task.getOutputs().upToDateWhen(unused -> false);
            if (!isShipped) {
                task.doLast(unused -> Folders.copy(built, library));
            }
        });
        Artifact.library(variant).offer(root, library, build);
    }

    private static TaskProvider<Exec> typeCheck(Project root, String platform, String target) {
        TaskProvider<Exec> installTarget = Cargo.installTarget(root, target);
        TaskProvider<Exec> check =
                Cargo.task(root, "cargoCheck-" + platform, "Type-checks the library for " + platform + ".", "check");
        check.configure(task -> {
            task.dependsOn(installTarget);
            task.args("--quiet", "--locked", "--target", target, "-p", CRATE, "--features", "logcat");
        });
        return check;
    }
}
