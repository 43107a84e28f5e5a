package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.LifecyclePlugin;
import java.io.File;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Exec;

/** Calls every op with spoiled arguments: in `check` with overflow checks on, and in `soak` under a sanitizer. */
public final class HostileCallsPlugin implements Plugin<Project> {
    private static final String PROGRAM = "nd4rs-hostile";
    private static final String SANITIZER_TARGET = "x86_64-unknown-linux-gnu";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(RustPlugin.class);
        FileCollection soundCalls = Artifact.SOUND_CALLS.neededBy(root);
        registerPlain(root, soundCalls);
        registerSanitized(root, soundCalls);
    }

    private static void registerPlain(Project root, FileCollection soundCalls) {
        // Naming the whole workspace lets it share what the Rust tests compile.
        Cargo.task(root, "buildHostile", "Builds the maker of hostile calls.", "build")
                .configure(task -> task.args("--workspace", "--locked", "--target-dir", "target", "--bin", PROGRAM));
        root.getTasks().register("hostileCalls", Exec.class, task -> {
            task.setDescription("Calls every op with spoiled arguments, with overflow checks on.");
            task.dependsOn("buildHostile", soundCalls);
            task.executable(root.file("target/debug/" + PROGRAM));
            task.getArgumentProviders().add(() -> List.of(soundCalls.getAsPath(), "100000"));
        });
        LifecyclePlugin.include(root, "check", "hostileCalls");
    }

    private static void registerSanitized(Project root, FileCollection soundCalls) {
        File program = root.file("target/sanitized/" + SANITIZER_TARGET + "/debug/" + PROGRAM);
        String seed = root.getProviders().gradleProperty("seed").getOrElse("1");
        root.getTasks().register("buildSanitized", Exec.class, task -> {
            task.dependsOn("installNightlyRust");
            task.environment("RUSTFLAGS", "-Zsanitizer=address");
            task.environment("CARGO_PROFILE_DEV_OPT_LEVEL", "1");
            task.environment("CARGO_INCREMENTAL", "0");
            task.commandLine("rustup", "run", "nightly", "cargo", "build", "--locked", "--target", SANITIZER_TARGET);
            task.args("--target-dir", "target/sanitized", "-p", PROGRAM, "--features", "exact-memory");
        });
        root.getTasks().register("sanitizerSeesAnOverrun", Exec.class, task -> {
            task.dependsOn("buildSanitized");
            String script = "\"$0\" --overrun 2>&1 | grep 'ERROR: AddressSanitizer: heap-buffer-overflow'";
            task.commandLine("bash", "-c", script, program);
        });
        root.getTasks().register("sanitizedCalls", Exec.class, task -> {
            task.dependsOn("buildSanitized", soundCalls);
            task.executable(program);
            task.getArgumentProviders().add(() -> List.of(soundCalls.getAsPath(), "1000000", seed));
        });
        LifecyclePlugin.include(root, "soak", "sanitizerSeesAnOverrun", "sanitizedCalls");
    }
}
