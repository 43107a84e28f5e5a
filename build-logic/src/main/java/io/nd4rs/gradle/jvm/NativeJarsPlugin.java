package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Artifact;
import io.nd4rs.gradle.common.Folders;
import io.nd4rs.gradle.common.Host;
import io.nd4rs.gradle.common.LifecyclePlugin;
import io.nd4rs.gradle.rust.PortableLibrary;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.bundling.Jar;
import org.gradle.language.jvm.tasks.ProcessResources;

/** Puts Rust libraries into the backend's jar, and publishes a jar for each of their platforms. */
public final class NativeJarsPlugin implements Plugin<Project> {
    private static final String LIBRARIES = "io/nd4rs/internal/jni/";
    private static final int LIMIT_MB = 10;

    @Override
    public void apply(Project backend) {
        backend.getPluginManager().apply(PublishedPlugin.class);
        Map<String, FileCollection> libraries = chosenLibraries(backend);
        backend.getTasks().named("processResources", ProcessResources.class, task -> {
            libraries.forEach((platform, library) -> task.from(library, copy -> copy.into(LIBRARIES + platform)));
            task.from(Artifact.LICENCES.neededBy(backend), copy -> copy.into("META-INF"));
            fillInVersion(task);
        });
        libraries.keySet().forEach(platform -> registerJar(backend, platform, libraries.keySet()));
        offerQuickResources(backend);
    }

    /**
     * `release` and its tests take all that this host can build portably. -Pplatforms names some, and -Plibraries a folder that has
     * a folder for each platform, with a library that was built elsewhere.
     */
    private static Map<String, FileCollection> chosenLibraries(Project backend) {
        Map<String, FileCollection> libraries = new LinkedHashMap<>();
        for (String platform : portablePlatforms(backend)) {
            libraries.put(platform, Artifact.library(platform).neededBy(backend));
        }
        if (libraries.isEmpty()) {
            libraries.put(Host.platform(), Artifact.library("host").neededBy(backend));
        }
        String prebuilt = backend.getProviders().gradleProperty("libraries").getOrNull();
        if (prebuilt != null) {
            File[] folders =
                    backend.getRootDir().toPath().resolve(prebuilt).toFile().listFiles(File::isDirectory);
            if (folders == null) {
                throw new GradleException("-Plibraries takes a folder, but names " + prebuilt);
            }
            Stream.of(folders).sorted().forEach(folder -> libraries.put(folder.getName(), backend.files(folder)));
        }
        return libraries;
    }

    private static List<String> portablePlatforms(Project backend) {
        List<String> known =
                PortableLibrary.ALL.stream().map(PortableLibrary::platform).toList();
        String named = backend.getProviders().gradleProperty("platforms").getOrNull();
        if (named == null) {
            List<String> requested = backend.getGradle().getStartParameter().getTaskNames();
            boolean isRelease =
                    requested.stream().anyMatch(task -> task.matches("(.*:)?(release|releaseTest|checkAll)"));
            return isRelease && Host.isLinuxX64() ? known : List.of();
        }
        List<String> asked =
                Stream.of(named.split(",", -1)).filter(name -> !name.isEmpty()).toList();
        if (!known.containsAll(asked)) {
            throw new GradleException("-Pplatforms takes " + String.join(", ", known) + ", but names " + named);
        }
        return asked;
    }

    private static void fillInVersion(ProcessResources task) {
        Map<String, Object> version = Map.of("version", task.getProject().getVersion());
        task.getInputs().properties(version);
        task.filesMatching("nd4j-rust.properties", file -> file.expand(version));
    }

    /** Each has all the classes, so that it stands in for the default jar. */
    private static void registerJar(Project backend, String platform, Set<String> platforms) {
        List<String> others = platforms.stream()
                .filter(other -> !other.equals(platform))
                .map(other -> LIBRARIES + other)
                .toList();
        TaskProvider<Jar> jar = backend.getTasks().register("jar-" + platform, Jar.class, task -> {
            task.getArchiveClassifier().set(platform);
            task.from(JavaModulePlugin.sources(backend, "main").getOutput(), copy -> copy.exclude(others));
            task.doLast(unused -> checkSize(task.getArchiveFile().get().getAsFile()));
        });
        PublishedPlugin.publication(backend).artifact(jar);
        LifecyclePlugin.include(backend, "check", jar);
    }

    private static void checkSize(File jar) {
        double megabytes = jar.length() / 1e6;
        if (megabytes >= LIMIT_MB) {
            throw new GradleException(jar.getName() + " has " + megabytes + " MB, and must stay under " + LIMIT_MB);
        }
    }

    /** The unoptimised library has resources of its own, so that it can never get into a jar. */
    private static void offerQuickResources(Project backend) {
        File folder = Folders.inBuild(backend, "resources/quick");
        TaskProvider<ProcessResources> resources = backend.getTasks()
                .register("processQuickResources", ProcessResources.class, task -> {
                    task.into(folder);
                    task.from(JavaModulePlugin.sources(backend, "main").getResources());
                    FileCollection library = Artifact.library("quick").neededBy(backend);
                    task.from(library, copy -> copy.into(LIBRARIES + Host.platform()));
                    fillInVersion(task);
                });
        Artifact.QUICK_RESOURCES.offer(backend, folder, resources);
    }
}
