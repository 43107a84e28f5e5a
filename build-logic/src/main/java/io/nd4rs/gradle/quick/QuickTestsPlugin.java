package io.nd4rs.gradle.quick;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Changes;
import io.nd4rs.gradle.jvm.JavaModulePlugin;
import java.util.List;
import java.util.concurrent.Callable;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.attributes.LibraryElements;
import org.gradle.api.file.FileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.testing.Test;

/**
 * In `quick`, runs a module's tests on the unoptimised library. All of them run but the lengthy ones, and so does
 * every conformance case, so a new test or op needs no entry anywhere.
 */
public final class QuickTestsPlugin implements Plugin<Project> {
    /** The {@code quickTests} block. */
    public interface Settings {
        /** The files and folders outside the module, as paths from the root, whose change affects its tests. */
        ListProperty<String> getWatched();

        /** Lengthy test classes. Each runs only if it has changed, or a changed path has a match of its pattern. */
        MapProperty<String, String> getLengthy();
    }

    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        Settings settings = module.getExtensions().create("quickTests", Settings.class);
        Provider<Changes> changes = Changes.of(module);
        Property<TestChoice> choice = module.getObjects().property(TestChoice.class);
        choice.value(changes.map(changed -> TestChoice.of(module, settings, changed)))
                .finalizeValueOnRead();

        module.getTasks().register("quickTest", Test.class, test -> {
            test.usesService(changes);
            JavaModulePlugin.runOrdinaryTests(test);
            test.setClasspath(quickClasspath(module));
            // A short run gains less from the optimising compiler than that costs.
            test.jvmArgs("-XX:TieredStopAtLevel=1");
            test.getFailOnNoDiscoveredTests().set(false);
            test.exclude(file -> !file.isDirectory() && !choice.get().includes(file.getName()));
        });
        module.getTasks().named("quick", quick -> {
            quick.dependsOn((Callable<List<String>>) () -> choice.get().isEmpty() ? List.of() : List.of("quickTest"));
            quick.doLast(unused -> choice.get().report(module.getName(), changes.get()));
        });
    }

    /** Other modules come as classes, because the backend's jar would need the release library. */
    private static FileCollection quickClasspath(Project module) {
        LibraryElements classes = module.getObjects().named(LibraryElements.class, LibraryElements.CLASSES);
        FileCollection dependencies = module.getConfigurations()
                .getByName("testRuntimeClasspath")
                .getIncoming()
                .artifactView(
                        view -> view.getAttributes().attribute(LibraryElements.LIBRARY_ELEMENTS_ATTRIBUTE, classes))
                .getFiles();
        return module.files(
                JavaModulePlugin.sources(module, "test").getOutput(),
                JavaModulePlugin.sources(module, "main").getOutput().getClassesDirs(),
                Artifact.QUICK_RESOURCES.neededBy(module),
                dependencies);
    }
}
