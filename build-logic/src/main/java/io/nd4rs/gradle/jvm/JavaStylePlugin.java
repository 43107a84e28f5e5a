package io.nd4rs.gradle.jvm;

import com.diffplug.gradle.spotless.SpotlessExtension;
import com.diffplug.gradle.spotless.SpotlessPlugin;
import io.nd4rs.gradle.common.Catalog;
import io.nd4rs.gradle.common.LifecyclePlugin;
import java.util.Collection;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.FileTree;
import org.gradle.api.plugins.JavaBasePlugin;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.compile.CompileOptions;
import org.gradle.api.tasks.compile.JavaCompile;

/** What all Java code shares: the linters, the formatter and locked dependencies. */
public final class JavaStylePlugin implements Plugin<Project> {
    /** A fence that follows a native call holds its owner for the whole call, whether or not the call throws. */
    private static final String ERROR_PRONE =
            "-Xplugin:ErrorProne -XepExcludedPaths:.*/build/generated/.* -Xep:ReachabilityFenceUsage:OFF";

    /** Gradle makes the subclasses of its abstract types, and injects services into those. */
    private static final String GRADLE_INJECTS =
            " -Xep:JavaxInjectOnAbstractMethod:OFF -Xep:InjectOnConstructorOfAbstractClass:OFF";

    /** Error Prone runs inside javac, and needs these of its internals. */
    private static final List<String> JAVAC_PACKAGES =
            List.of("api", "code", "comp", "file", "main", "model", "parser", "processing", "tree", "util");

    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(LifecyclePlugin.class);
        project.getPluginManager().apply(JavaBasePlugin.class);
        Catalog catalog = new Catalog(project);
        lint(project, catalog);
        format(project, catalog);
        lock(project);
    }

    private static void lint(Project project, Catalog catalog) {
        Configuration errorProne = project.getConfigurations().create("errorProne");
        project.getDependencies().add("errorProne", catalog.library("error-prone"));
        project.getExtensions().getByType(SourceSetContainer.class).configureEach(sources -> {
            String processors = sources.getAnnotationProcessorConfigurationName();
            project.getConfigurations().getByName(processors).extendsFrom(errorProne);
        });
        project.getTasks().withType(JavaCompile.class).configureEach(task -> {
            CompileOptions options = task.getOptions();
            options.setEncoding("UTF-8");
            options.getCompilerArgs().addAll(List.of("-Xlint:all", "-Werror"));
            options.getCompilerArgs()
                    .addAll(List.of(
                            "-XDcompilePolicy=simple", "--should-stop=ifError=FLOW", ERROR_PRONE + GRADLE_INJECTS));
            options.setFork(true);
            options.getForkOptions()
                    .setJvmArgs(JAVAC_PACKAGES.stream()
                            .map(name -> "--add-opens=jdk.compiler/com.sun.tools.javac." + name + "=ALL-UNNAMED")
                            .toList());
            task.mustRunAfter("spotlessApply");
        });
    }

    private static void format(Project project, Catalog catalog) {
        project.getPluginManager().apply(SpotlessPlugin.class);
        project.getExtensions().getByType(SpotlessExtension.class).java(java -> {
            java.palantirJavaFormat(catalog.version("palantir-format"));
            java.removeUnusedImports();
        });
        LifecyclePlugin.include(project, "format", "spotlessApply");
    }

    /** Names the folders whose Java files are formatted. */
    public static void formatFolders(Project project, String... folders) {
        FileTree sources =
                project.files(List.of(folders)).getAsFileTree().matching(files -> files.include("**/*.java"));
        project.getExtensions().getByType(SpotlessExtension.class).java(java -> java.target(sources));
    }

    private static void lock(Project project) {
        project.getDependencyLocking().lockAllConfigurations();
        Collection<Configuration> configurations = project.getConfigurations();
        project.getTasks().register("lockDependencies", task -> {
            task.setDescription("With --write-locks, records the version of every dependency.");
            task.doLast(unused -> {
                for (Configuration configuration : List.copyOf(configurations)) {
                    if (configuration.isCanBeResolved()) {
                        configuration.getIncoming().getResolutionResult().getAllComponents();
                    }
                }
            });
        });
    }
}
