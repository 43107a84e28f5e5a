package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.CondaTools;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Text;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;

/** Formats, lints and tests the Rust workspace. */
public final class RustPlugin implements Plugin<Project> {
    /** The SIMD levels below a modern processor's best, at which `check` has run. */
    public static final List<String> LOWER_SIMD_LEVELS = List.of("avx2", "baseline");

    /** What Miri runs: for each task, the arguments of `cargo miri test`. */
    private static final Map<String, List<String>> MIRI_RUNS = Map.of(
            "miri",
            List.of("-p", "nd4rs-core"),
            "miriKernels",
            List.of("-p", "nd4rs-host", "-p", "nd4rs-cpu", "--lib"));

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(LifecyclePlugin.class);
        registerChecks(root);
        registerTools(root);
        registerOldestRust(root);
        registerNightly(root);
        registerMiri(root);
        registerSimdLevels(root);
    }

    private static void registerChecks(Project root) {
        Cargo.task(root, "cargoFmt", "Formats the Rust code.", "fmt", "--all");
        Cargo.task(root, "cargoFmtCheck", "Checks the format of the Rust code.", "fmt", "--all", "--check");
        Cargo.task(root, "cargoClippy", "Lints the Rust code.", "clippy")
                .configure(task -> task.args(
                        "--workspace",
                        "--all-targets",
                        "--features=nd4rs-jni/samples",
                        "--locked",
                        "--",
                        "-D",
                        "warnings"));
        root.getTasks().register("cargoTest", CargoTest.class, task -> {
            task.setGroup("rust");
            task.setDescription("Runs the Rust tests.");
            task.getReport().set(Folders.inBuild(root, "test-results/cargo.txt"));
        });
        LifecyclePlugin.include(root, "format", "cargoFmt");
        LifecyclePlugin.include(root, "check", "cargoFmtCheck", "cargoClippy", "cargoTest");
    }

    private static void registerTools(Project root) {
        Cargo.task(root, "generateBindings", "Rewrites Native.java from the Rust definitions.", "test")
                .configure(task -> task.args("-p", "nd4rs-jni", "declarations").environment("ND4RS_GENERATE", "1"));
        Cargo.task(root, "generateOperatorList", "Rewrites the manual's list of ONNX operators.", "test")
                .configure(task ->
                        task.args("-p", "nd4rs-graph", "--test", "manual").environment("ND4RS_GENERATE", "1"));

        TaskProvider<Exec> limits =
                Cargo.task(root, "cargoLimits", "Builds the benchmark's measure of the machine.", "build");
        limits.configure(task -> task.args("--release", "--locked", "--target-dir", "target", "-p", "nd4rs-limits"));
        Artifact.LIMITS.offer(root, root.file("target/release/nd4rs-limits"), limits);
    }

    private static void registerOldestRust(Project root) {
        Matcher oldest = Pattern.compile("rust-version = \"(.*)\"").matcher(Text.read(root.file("Cargo.toml")));
        if (!oldest.find()) {
            throw new GradleException("Cargo.toml names no rust-version");
        }
        CondaTools rust = CondaTools.ofPackage(root, "rust", oldest.group(1));
        root.getTasks().register("cargoCheckOldest", Exec.class, task -> {
            task.setDescription("Compiles the Rust code with the oldest compiler that Cargo.toml allows.");
            task.dependsOn(rust.install());
            task.environment("RUSTC", rust.program("rustc"));
            task.commandLine(
                    rust.program("cargo"), "check", "--workspace", "--locked", "--target-dir", "target/oldest");
        });
        LifecyclePlugin.include(root, "checkAll", "cargoCheckOldest");
    }

    private static void registerNightly(Project root) {
        Supplier<String> toolchains =
                () -> Text.outputOf(root.getProviders(), root.getRootDir(), "rustup", "toolchain", "list");
        root.getTasks().register("installNightlyRust", Exec.class, task -> {
            task.onlyIf(unused -> toolchains.get().lines().noneMatch(line -> line.matches("nightly-\\D.*")));
            task.commandLine("rustup", "toolchain", "install", "nightly", "--profile", "minimal");
        });
    }

    private static void registerMiri(Project root) {
        root.getTasks().register("installMiri", Exec.class, task -> {
            task.dependsOn("installNightlyRust");
            task.commandLine("rustup", "component", "add", "--toolchain", "nightly", "miri", "rust-src");
        });
        MIRI_RUNS.forEach((name, selection) -> {
            root.getTasks().register(name, Exec.class, task -> {
                task.dependsOn("installMiri");
                task.commandLine("rustup", "run", "nightly", "cargo", "miri", "test");
                task.args("--locked", "--target-dir", "target/miri").args(selection);
                if (!name.equals("miri")) {
                    // The pool's threads outlive the tests.
                    task.environment("MIRIFLAGS", "-Zmiri-ignore-leaks");
                }
            });
            LifecyclePlugin.include(root, "soak", name);
        });
    }

    private static void registerSimdLevels(Project root) {
        for (String level : LOWER_SIMD_LEVELS) {
            String name = "cargoTest" + Text.capitalised(level);
            Cargo.task(root, name, "Runs the kernels' tests at one SIMD level.", "test")
                    .configure(task -> {
                        task.mustRunAfter("cargoTest");
                        task.environment("ND4RS_SIMD", level);
                        task.args("--workspace", "--locked", "--lib", "--quiet", "--", "--format", "terse");
                    });
            LifecyclePlugin.include(root, "soak", name);
        }
    }
}
