package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Text;
import java.io.File;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Fuzzes the decoders and the readers of files. It needs rustup and a C++ compiler, so it is not part of `check`. */
public final class FuzzPlugin implements Plugin<Project> {
    private static final String TOOLS = "target/tools";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(RustPlugin.class);
        // Cargo does nothing if this version is there. A debug build is quicker to make, and only starts other
        // programs.
        root.getTasks().register("installCargoFuzz", Exec.class, task -> {
            task.commandLine("cargo", "install", "cargo-fuzz", "--version", "0.13.2", "--locked", "--debug");
            task.args("--root", root.file(TOOLS));
        });
        root.getTasks().register("fuzz", task -> {
            task.setGroup("verification");
            task.setDescription("Fuzzes each decoder and reader for 20 seconds, or for -PfuzzSeconds.");
        });
        for (File source : root.fileTree("rust", files -> files.include("*/fuzz/fuzz_targets/*.rs"))) {
            LifecyclePlugin.include(root, "fuzz", registerTarget(root, source));
        }
    }

    private static TaskProvider<Exec> registerTarget(Project root, File source) {
        String target = source.getName().replace(".rs", "");
        File crate = source.getParentFile().getParentFile().getParentFile();
        File corpus = new File(crate, "fuzz/corpus/" + target);
        File seeds = new File(crate, "tests/fixtures");
        String seconds = root.getProviders().gradleProperty("fuzzSeconds").getOrElse("20");
        return root.getTasks().register("fuzz" + Text.capitalised(target), Exec.class, task -> {
            task.dependsOn("installNightlyRust", "installCargoFuzz");
            task.workingDir(crate);
            task.doFirst(unused -> corpus.mkdirs());
            // The fuzzer adds to the first folder, and only starts from the second.
            task.commandLine("rustup", "run", "nightly", root.file(TOOLS + "/bin/cargo-fuzz"), "run", target, corpus);
            if (seeds.exists()) {
                task.args(seeds);
            }
            // Value profiles let the fuzzer find the words that a header must have.
            task.args("--", "-max_total_time=" + seconds, "-use_value_profile=1");
            task.args("-verbosity=0", "-print_funcs=0", "-print_final_stats=1");
        });
    }
}
