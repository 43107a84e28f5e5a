package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.file.FileTree;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** A library for Linux that needs only an old glibc. Linux x86-64 links it, with a compiler from conda-forge. */
public record PortableLibrary(String platform, String processor, String condaProcessor) {
    public static final List<PortableLibrary> ALL = List.of(
            new PortableLibrary("linux-x86_64", "x86_64", "64"),
            new PortableLibrary("linux-arm64", "aarch64", "aarch64"));

    private static final int GLIBC_MINOR = 17;
    private static final String GLIBC = "2." + GLIBC_MINOR;

    TaskProvider<Exec> register(Project root, String crate) {
        String target = processor + "-unknown-linux-gnu";
        CondaTools compiler = CondaTools.of(
                root,
                "linker-" + condaProcessor,
                "gcc_impl_linux-" + condaProcessor + "=15.2.0",
                "sysroot_linux-" + condaProcessor + "=" + GLIBC);
        File gcc = compiler.program(processor + "-conda-linux-gnu-gcc");
        File readelf = compiler.program(processor + "-conda-linux-gnu-readelf");
        FileTree specs = root.fileTree(compiler.prefix(), files -> files.include("lib/gcc/*/*/specs"));
        File library = root.file("target/" + target + "/release/libnd4rs.so");
        TaskProvider<Exec> installTarget = Cargo.installTarget(root, target);

        String description = "Builds the library for " + platform + " with glibc " + GLIBC + ".";
        TaskProvider<Exec> build = Cargo.task(root, "cargoBuild-" + platform, description, "rustc");
        build.configure(task -> {
            task.dependsOn(compiler.install(), installTarget);
            task.args("--release", "--locked", "--target-dir", "target", "--target", target, "-p", crate);
            // Naming the linker for the last crate alone leaves build scripts to the host's.
            task.args("--", "-C", "linker=" + gcc, "-C", "link-arg=-Wl,--no-undefined");
            task.getOutputs().file(library);
            task.getOutputs().upToDateWhen(unused -> false);
            task.doFirst(unused -> specs.forEach(PortableLibrary::dropSearchPath));
            task.doLast(unused -> checkNeeds(Text.outputOf(
                    root.getProviders(), root.getRootDir(), readelf, "--version-info", "--dynamic", library)));
        });
        Artifact.library(platform).offer(root, library, build);
        return build;
    }

    /** conda's compiler would name its own folder in the library, as a place to look for others. */
    private static void dropSearchPath(File specs) {
        Text.write(specs, Text.read(specs).replaceFirst("%\\{!static:-rpath [^}]*}", ""));
    }

    private void checkNeeds(String listing) {
        int newest = Pattern.compile("GLIBC_2\\.(\\d+)")
                .matcher(listing)
                .results()
                .mapToInt(version -> Integer.parseInt(version.group(1)))
                .max()
                .orElseThrow();
        if (newest > GLIBC_MINOR) {
            throw new GradleException("The library for " + platform + " needs glibc 2." + newest + ", not " + GLIBC);
        }
        if (listing.contains("RPATH") || listing.contains("RUNPATH")) {
            throw new GradleException("The library for " + platform + " names a folder to search:\n" + listing);
        }
    }
}
