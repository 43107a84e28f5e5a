package io.nd4rs.gradle.jvm;

import io.nd4rs.gradle.common.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.file.FileCollection;

/** JUnit's own launcher, for a JVM that Gradle cannot start. */
public final class JunitConsole {
    private static final String CONFIGURATION = "junitConsole";

    private JunitConsole() {}

    /** Returns the module's tests with the launcher. */
    public static FileCollection classpath(Project module) {
        Configuration console = module.getConfigurations().findByName(CONFIGURATION);
        if (console == null) {
            console = module.getConfigurations().create(CONFIGURATION);
            Catalog catalog = new Catalog(module);
            DependencyHandler dependencies = module.getDependencies();
            dependencies.add(CONFIGURATION, dependencies.platform(catalog.library("junit-bom")));
            dependencies.add(CONFIGURATION, catalog.library("junit-console"));
        }
        return JavaModulePlugin.sources(module, "test").getRuntimeClasspath().plus(console);
    }

    /** Returns the main class and the options that run ordinary tests. A selection must follow. */
    public static List<String> arguments() {
        List<String> arguments = new ArrayList<>();
        Collections.addAll(arguments, "org.junit.platform.console.ConsoleLauncher", "execute");
        Collections.addAll(arguments, "--details=summary", "--disable-banner", "--fail-if-no-tests");
        JavaModulePlugin.SPECIAL_TAGS.forEach(tag -> arguments.add("--exclude-tag=" + tag));
        return arguments;
    }
}
