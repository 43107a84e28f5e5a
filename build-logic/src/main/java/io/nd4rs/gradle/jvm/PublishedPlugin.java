package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.LifecyclePlugin;
import java.io.File;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.plugins.BasePluginExtension;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Property;
import org.gradle.api.publish.PublishingExtension;
import org.gradle.api.publish.maven.MavenPom;
import org.gradle.api.publish.maven.MavenPublication;
import org.gradle.api.publish.maven.plugins.MavenPublishPlugin;
import org.gradle.api.publish.tasks.GenerateModuleMetadata;
import org.gradle.api.tasks.bundling.Jar;
import org.gradle.api.tasks.javadoc.Javadoc;
import org.gradle.external.javadoc.CoreJavadocOptions;
import org.gradle.language.jvm.tasks.ProcessResources;

/** Publishes a module with its description, under the names in its {@code published} block. */
public final class PublishedPlugin implements Plugin<Project> {
    /** The {@code published} block. */
    public interface Names {
        Property<String> getArtifactId();

        /** The name for Java's module system. */
        Property<String> getModuleName();
    }

    @Override
    public void apply(Project module) {
        module.getPluginManager().apply(JavaModulePlugin.class);
        module.getPluginManager().apply(MavenPublishPlugin.class);
        Names names = module.getExtensions().create("published", Names.class);
        configureJars(module, names);
        configureJavadoc(module);
        configurePublication(module, names);
        module.getTasks().register("release", task -> {
            task.setGroup("publishing");
            task.setDescription("Writes a Maven repository to build/release, for each platform that builds here.");
            task.dependsOn("publishAllPublicationsToReleaseRepository");
        });
    }

    static MavenPublication publication(Project module) {
        PublishingExtension publishing = module.getExtensions().getByType(PublishingExtension.class);
        return publishing.getPublications().maybeCreate("maven", MavenPublication.class);
    }

    private static void configureJars(Project module, Names names) {
        module.getExtensions()
                .getByType(BasePluginExtension.class)
                .getArchivesName()
                .set(names.getArtifactId());
        JavaPluginExtension java = module.getExtensions().getByType(JavaPluginExtension.class);
        java.withSourcesJar();
        java.withJavadocJar();

        File licence = new File(module.getRootDir(), "LICENSE");
        module.getTasks()
                .named("processResources", ProcessResources.class)
                .configure(task -> task.from(licence, copy -> copy.into("META-INF")));
        module.getTasks()
                .withType(Jar.class)
                .named(name -> name.startsWith("jar"))
                .configureEach(jar -> {
                    jar.getManifest().getAttributes().put("Automatic-Module-Name", names.getModuleName());
                    jar.getManifest().getAttributes().put("Implementation-Version", module.getVersion());
                });
    }

    private static void configureJavadoc(Project module) {
        FileCollection classes =
                JavaModulePlugin.sources(module, "main").getOutput().getClassesDirs();
        module.getTasks().named("javadoc", Javadoc.class, task -> {
            task.exclude("io/nd4rs/internal/**");
            task.setClasspath(task.getClasspath().plus(classes));
            CoreJavadocOptions options = (CoreJavadocOptions) task.getOptions();
            options.setEncoding("UTF-8");
            options.addBooleanOption("Xdoclint:all,-missing", true);
            options.addBooleanOption("Werror", true);
        });
        LifecyclePlugin.include(module, "check", "javadoc");
    }

    private static void configurePublication(Project module, Names names) {
        MavenPublication publication = publication(module);
        publication.from(module.getComponents().getByName("java"));
        // A publication's id cannot be set lazily.
        module.afterEvaluate(
                unused -> publication.setArtifactId(names.getArtifactId().get()));
        describe(publication.getPom(), module, names);

        module.getExtensions()
                .getByType(PublishingExtension.class)
                .getRepositories()
                .maven(repository -> {
                    repository.setName("release");
                    repository.setUrl(new File(module.getRootDir(), "build/release"));
                });
        // With the POM as the only description, Maven and Gradle users get the same dependencies.
        module.getTasks().withType(GenerateModuleMetadata.class).configureEach(task -> task.setEnabled(false));
    }

    private static void describe(MavenPom pom, Project module, Names names) {
        pom.getName().set(names.getArtifactId());
        pom.getDescription().set(module.provider(module::getDescription));
        pom.licenses(licences -> licences.license(licence -> {
            licence.getName().set("Apache-2.0");
            licence.getUrl().set("https://www.apache.org/licenses/LICENSE-2.0");
        }));
        pom.developers(all -> all.developer(developer -> developer.getName().set("The nd4j-rust contributors")));

        // The address of the git repository that the release is made from.
        String home = module.getProviders().gradleProperty("projectUrl").getOrNull();
        if (home != null) {
            pom.getUrl().set(home);
            pom.scm(scm -> {
                scm.getUrl().set(home);
                scm.getConnection().set("scm:git:" + home + ".git");
            });
        }
    }
}
