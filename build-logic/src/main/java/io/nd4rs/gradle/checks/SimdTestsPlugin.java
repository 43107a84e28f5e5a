package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.Text;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import io.nd4rs.gradle.rust.RustPlugin;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.tasks.testing.Test;

/** In `soak`, runs a module's tests at each lower SIMD level. */
public final class SimdTestsPlugin implements Plugin<Project> {
    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        for (String level : RustPlugin.LOWER_SIMD_LEVELS) {
            String name = "test" + Text.capitalised(level);
            module.getTasks().register(name, Test.class, test -> {
                JavaModulePlugin.runOrdinaryTests(test);
                test.environment("ND4RS_SIMD", level);
            });
            LifecyclePlugin.include(module, "soak", name);
        }
    }
}
