package io.nd4rs.gradle.common;

import java.io.File;
import java.util.Map;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.TaskProvider;

/**
 * A file or folder that one project makes and another uses. It passes through a configuration of this name, so that
 * neither reaches into the other's tasks.
 */
public record Artifact(String producer, String name) {
    public static final Artifact LICENCES = new Artifact(":", "licences");
    public static final Artifact LIMITS = new Artifact(":", "limits");
    public static final Artifact SIMULATOR = new Artifact(":", "simulator");
    public static final Artifact WINE_LIBRARIES = new Artifact(":", "wineLibraries");
    public static final Artifact SOUND_CALLS = new Artifact(":conformance", "soundCalls");
    public static final Artifact QUICK_RESOURCES = new Artifact(":backend", "quickResources");

    /** One build of the Rust library. */
    public static Artifact library(String variant) {
        return new Artifact(":", "library-" + variant);
    }

    /** Called by the producer. */
    public void offer(Project project, File file, TaskProvider<?> maker) {
        project.getConfigurations()
                .consumable(name, offered -> offered.getOutgoing().artifact(file, artifact -> artifact.builtBy(maker)));
    }

    /** Returns the one file, in a collection that a task can depend on. */
    public FileCollection neededBy(Project consumer) {
        Dependency offered = consumer.getDependencies().project(Map.of("path", producer, "configuration", name));
        return consumer.getConfigurations().detachedConfiguration(offered);
    }
}
