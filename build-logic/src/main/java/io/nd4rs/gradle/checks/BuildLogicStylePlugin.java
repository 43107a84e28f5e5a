package io.nd4rs.gradle.checks;

import io.nd4rs.gradle.common.Catalog;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.QuickSteps;
import io.nd4rs.gradle.jvm.JavaStylePlugin;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.compile.JavaCompile;

/**
 * Formats and lints these plugins as the modules are. The root project compiles them once more for that, so that no
 * other command waits for the linter.
 */
public final class BuildLogicStylePlugin implements Plugin<Project> {
    private static final String SOURCES = "build-logic/src/main/java";

    @Override
    public void apply(Project root) {
        root.getPluginManager().apply(JavaStylePlugin.class);
        JavaStylePlugin.formatFolders(root, SOURCES);

        SourceSet sources =
                root.getExtensions().getByType(SourceSetContainer.class).create("buildLogic");
        sources.getJava().setSrcDirs(List.of(SOURCES));
        DependencyHandler dependencies = root.getDependencies();
        dependencies.add(sources.getCompileOnlyConfigurationName(), dependencies.gradleApi());
        dependencies.add(sources.getCompileOnlyConfigurationName(), new Catalog(root).bundle("build-logic"));

        String lint = sources.getCompileJavaTaskName();
        root.getTasks().named(lint, JavaCompile.class, task -> task.getOptions()
                .getRelease()
                .set(17));
        LifecyclePlugin.include(root, "check", lint);
        QuickSteps.forJava(root, root.file("build-logic"), lint);
    }
}
