package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.LifecyclePlugin;
import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Gives a module the {@link OlderNd4j} extension, and a task that runs all that it registers. */
public final class OlderNd4jPlugin implements Plugin<Project> {
    static final String ALL_RELEASES = "testOnOlderNd4j";

    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        module.getTasks().register(ALL_RELEASES, task -> {
            task.setGroup("verification");
            task.setDescription("Runs tests on each older release of ND4J and DL4J.");
        });
        LifecyclePlugin.include(module, "checkAll", ALL_RELEASES);
        module.getExtensions().add("olderNd4j", new OlderNd4j(module));
    }
}
