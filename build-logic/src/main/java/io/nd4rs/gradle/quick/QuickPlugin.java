package io.nd4rs.gradle.quick;

import io.nd4rs.gradle.common.Changes;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.QuickSteps;
import io.nd4rs.gradle.rust.RustPlugin;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;

/** The root project's part of `quick`: Rust, the CUDA kernels and the scripts. */
public final class QuickPlugin implements Plugin<Project> {
    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(RustPlugin.class);
        Provider<Changes> changes = Changes.of(root);
        root.getTasks().register("cargoTestAffected", AffectedCargoTests.class, task -> {
            task.usesService(changes);
            task.getChanges().set(changes);
        });
        // Clippy is given the whole workspace, as in `check`, and itself skips the crates that are unaffected.
        List<String> rustTasks = List.of("cargoFmt", "cargoClippy", "cargoTestAffected");
        QuickSteps.add(root, "Rust: format and lint", changed -> changed.affect(root.file("rust")), rustTasks);
        for (String builder : List.of("cargoBuildQuick", "cargoClippy", "cargoTestAffected")) {
            root.getTasks().named(builder, task -> task.mustRunAfter("cargoFmt"));
        }

        step(root, "Python: format and lint", ".*\\.py", "ruffFormat", "ruffCheck", "mypy");
        step(root, "scripts and workflow: lint", "dev|\\.ci/.*|\\.github/.*|.*\\.sh", "shellcheck", "actionlint");
        step(root, "the chart is current", "docs/(performance\\.md|speed-ups\\.svg)", "checkChart");
        if (Host.isLinuxX64()) {
            step(root, "CUDA: the PTX is current", "kernels/.*|rust/.*/(formulas|ptx)/.*", "checkPtx");
            step(root, "CUDA: the twin tests", "kernels/.*|rust/(cuda|dispatch)/.*", "twinTestOnSimulator");
        }
    }

    private static void step(Project root, String name, String paths, String... tasks) {
        Predicate<String> matches = Pattern.compile(paths).asMatchPredicate();
        QuickSteps.add(root, name, changes -> changes.files().stream().anyMatch(matches), List.of(tasks));
    }
}
