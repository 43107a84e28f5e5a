package io.nd4rs.gradle.common;

import org.gradle.api.Project;
import org.gradle.api.artifacts.MinimalExternalModuleDependency;
import org.gradle.api.artifacts.VersionCatalog;
import org.gradle.api.artifacts.VersionCatalogsExtension;
import org.gradle.api.provider.Provider;

/** Reads gradle/libs.versions.toml. */
public final class Catalog {
    private final VersionCatalog libs;

    public Catalog(Project project) {
        libs = project.getExtensions().getByType(VersionCatalogsExtension.class).named("libs");
    }

    public Provider<MinimalExternalModuleDependency> library(String alias) {
        return libs.findLibrary(alias).orElseThrow();
    }

    public Provider<?> bundle(String alias) {
        return libs.findBundle(alias).orElseThrow();
    }

    public String version(String alias) {
        return libs.findVersion(alias).orElseThrow().getRequiredVersion();
    }
}
