package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Catalog;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.common.QuickSteps;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.plugins.JavaLibraryPlugin;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.logging.TestExceptionFormat;

/** What every Java module shares: the style, the bytecode level and JUnit. Any {@link Test} task runs its tests. */
public final class JavaModulePlugin implements Plugin<Project> {
    /** Tests with these tags run only in tasks of their own. */
    public static final List<String> SPECIAL_TAGS = List.of("slow", "soak", "gpu", "simulator", "older");

    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaLibraryPlugin.class);
        module.getPluginManager().apply(JavaStylePlugin.class);
        JavaStylePlugin.formatFolders(module, "src/main/java", "src/test/java");
        module.getTasks()
                .withType(JavaCompile.class)
                .configureEach(task -> task.getOptions().getRelease().set(11));
        addDependencies(module);
        configureTests(module);
        QuickSteps.forJava(module, module.getProjectDir(), "compileJava", "compileTestJava");
    }

    public static SourceSet sources(Project module, String name) {
        return module.getExtensions().getByType(SourceSetContainer.class).getByName(name);
    }

    /** Makes a task run the tests that `test` does. */
    public static void runOrdinaryTests(Test test) {
        test.useJUnitPlatform(options -> options.getExcludeTags().addAll(SPECIAL_TAGS));
    }

    private static void addDependencies(Project module) {
        Catalog catalog = new Catalog(module);
        DependencyHandler dependencies = module.getDependencies();
        dependencies.add("compileOnly", catalog.library("lombok"));
        dependencies.add("testCompileOnly", catalog.library("lombok"));
        dependencies.add("testImplementation", dependencies.platform(catalog.library("junit-bom")));
        dependencies.add("testImplementation", catalog.library("junit-jupiter"));
        dependencies.add("testRuntimeOnly", catalog.library("junit-launcher"));
    }

    private static void configureTests(Project module) {
        SourceSet tests = sources(module, "test");
        // Without the resources, so that compiling the backend's tests does not wait for the release library.
        tests.setCompileClasspath(module.files(
                sources(module, "main").getOutput().getClassesDirs(),
                module.getConfigurations().named("testCompileClasspath")));

        module.getTasks().withType(Test.class).configureEach(test -> {
            test.setTestClassesDirs(tests.getOutput().getClassesDirs());
            test.setClasspath(tests.getRuntimeClasspath());
            test.useJUnitPlatform();
            test.getTestLogging().events("failed");
            test.getTestLogging().setExceptionFormat(TestExceptionFormat.FULL);
        });
        module.getTasks().named("test", Test.class, JavaModulePlugin::runOrdinaryTests);
        module.getTasks().register("slowTest", Test.class, test -> {
            test.setDescription("Runs the tests that are tagged slow.");
            test.useJUnitPlatform(options -> options.includeTags("slow & !gpu"));
            test.getFailOnNoDiscoveredTests().set(false);
        });
        LifecyclePlugin.include(module, "checkAll", "slowTest");
    }
}
