package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Catalog;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.gradle.api.Action;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.ModuleDependency;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.testing.Test;

/** Runs a module's classes, compiled as they are shipped, with an older release of ND4J and DL4J on the class path. */
public final class OlderNd4j {
    /** The versions of JavaCPP and OpenBLAS are those of the release's nd4j-native, whose other jars follow them. */
    private record Release(String name, String javacpp, String openblas, List<String> presets) {
        String version() {
            return "1.0.0-" + name;
        }

        String suffix() {
            return "Nd4j" + Character.toUpperCase(name.charAt(0))
                    + name.substring(1).replace('.', '_');
        }
    }

    private static final List<Release> RELEASES = List.of(
            new Release("beta7", "1.5.3", "0.3.9-1", List.of()),
            new Release("M1.1", "1.5.5", "0.3.13", List.of("nd4j-native-preset")),
            new Release("M2", "1.5.7", "0.3.19", List.of("nd4j-native-preset", "nd4j-presets-common")));

    private final Project module;

    OlderNd4j(Project module) {
        this.module = module;
    }

    public List<String> getReleases() {
        return RELEASES.stream().map(Release::name).toList();
    }

    /** Registers a task such as testOnNd4jM1_1. Its tests find the version in the property nd4j.version. */
    public void test(String name, Action<Test> configure) {
        Release release = named(name);
        SourceSet tests = JavaModulePlugin.sources(module, "test");
        Configuration current = module.getConfigurations().getByName(tests.getRuntimeClasspathConfigurationName());
        Configuration older = pinned("testOn" + release.suffix(), release);
        older.setExtendsFrom(current.getExtendsFrom());
        older.getAttributes().addAllLater(current.getAttributes());
        if (name.equals("M1.1")) {
            // It was not released.
            older.exclude(Map.of("module", "nd4j-arrow"));
        }

        module.getTasks().register(older.getName(), Test.class, test -> {
            test.setDescription("Runs tests on ND4J and DL4J " + release.version() + ".");
            test.setClasspath(module.files(
                    tests.getOutput(), JavaModulePlugin.sources(module, "main").getOutput(), older));
            test.systemProperty("nd4j.version", release.version());
            configure.execute(test);
        });
        LifecyclePlugin.include(module, OlderNd4jPlugin.ALL_RELEASES, older.getName());
    }

    /** As {@link Peer#classpath}, for the generic build of a release's own nd4j-native. */
    public FileCollection peer(String name) {
        Release release = named(name);
        Configuration peer = pinned("peerOf" + release.suffix(), release);
        String backend = "org.nd4j:nd4j-native:" + release.version();
        String openblas = "org.bytedeco:openblas:" + release.openblas() + "-" + release.javacpp();
        String platform = ":" + Host.platform();
        List<String> jars = new ArrayList<>(List.of(backend, backend + platform, openblas, openblas + platform));
        jars.add("org.bytedeco:javacpp:" + release.javacpp() + platform);
        release.presets().forEach(preset -> jars.add("org.nd4j:" + preset + ":" + release.version()));

        DependencyHandler dependencies = module.getDependencies();
        jars.forEach(jar -> ((ModuleDependency) dependencies.add(peer.getName(), jar)).setTransitive(false));
        Catalog catalog = new Catalog(module);
        dependencies.add(peer.getName(), catalog.library("dl4j-nn"));
        dependencies.addProvider(peer.getName(), catalog.library("dl4j-nlp"), Peer::textOnly);
        dependencies.add(peer.getName(), catalog.library("slf4j-nop"));
        return JavaModulePlugin.sources(module, "main").getOutput().plus(peer);
    }

    private Configuration pinned(String name, Release release) {
        Configuration configuration = module.getConfigurations().create(name);
        configuration.setCanBeConsumed(false);
        configuration.getResolutionStrategy().eachDependency(dependency -> {
            if (List.of("org.nd4j", "org.deeplearning4j")
                    .contains(dependency.getRequested().getGroup())) {
                dependency.useVersion(release.version());
            }
        });
        return configuration;
    }

    private static Release named(String name) {
        return RELEASES.stream()
                .filter(release -> release.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
