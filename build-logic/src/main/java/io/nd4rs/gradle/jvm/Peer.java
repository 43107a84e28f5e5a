package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Catalog;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.artifacts.ModuleDependency;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.file.FileCollection;

/** nd4j-native, as an oracle and a benchmark peer. It runs only in child JVMs, and never shares a class path with us. */
public final class Peer {
    private final Project module;
    private final Catalog catalog;

    Peer(Project module) {
        this.module = module;
        this.catalog = new Catalog(module);
    }

    /** Keeps deeplearning4j-nlp from bringing hundreds of MB of native libraries that word vectors never load. */
    public static void textOnly(ModuleDependency nlp) {
        nlp.exclude(Map.of("module", "deeplearning4j-core"));
        nlp.exclude(Map.of("module", "jfasttext"));
    }

    /** Returns the suffix of nd4j-native's best build for this processor. */
    public String bestSimd() {
        File cpuInfo = new File("/proc/cpuinfo");
        if (!Host.isLinuxX64() || !cpuInfo.exists()) {
            return "";
        }
        List<String> flags = List.of(Text.read(cpuInfo).split("\\s+", -1));
        if (flags.contains("avx512vl")) {
            return "-avx512";
        }
        return flags.contains("avx2") ? "-avx2" : "";
    }

    /**
     * Makes a configuration of this name, and returns the class path of a child JVM that runs this module's classes on
     * one build of nd4j-native.
     */
    public FileCollection classpath(String name, String classifierSuffix) {
        Configuration peer = module.getConfigurations().create(name);
        // Its POM picks native jars through Maven profiles, which Gradle ignores, so they are named here.
        addJar(peer, "nd4j-native", "");
        addJar(peer, "nd4j-native", ":" + Host.platform() + classifierSuffix);
        addJar(peer, "nd4j-native-preset", "");
        addJar(peer, "nd4j-presets-common", "");
        addJar(peer, "openblas", "");
        addJar(peer, "openblas", ":" + Host.platform());
        addJar(peer, "javacpp", ":" + Host.platform());

        DependencyHandler dependencies = module.getDependencies();
        dependencies.add(name, catalog.library("dl4j-nn"));
        dependencies.addProvider(name, catalog.library("dl4j-nlp"), Peer::textOnly);
        dependencies.add(name, catalog.library("slf4j-nop"));
        addAlone(peer, dependencies.project(Map.of("path", ":examples")));
        return JavaModulePlugin.sources(module, "main").getOutput().plus(peer);
    }

    private void addJar(Configuration peer, String alias, String classifier) {
        addAlone(peer, module.getDependencies().create(catalog.library(alias).get() + classifier));
    }

    private static void addAlone(Configuration peer, Dependency dependency) {
        peer.getDependencies().add(((ModuleDependency) dependency).setTransitive(false));
    }
}
