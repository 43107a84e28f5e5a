package io.nd4rs.gradle.common;

import java.io.File;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.inject.Inject;
import org.gradle.api.Project;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.logging.Logging;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;

/** The files that `quick` is about, as paths from the root. It also gathers the report, and prints it at the end. */
public abstract class Changes implements BuildService<Changes.Parameters>, AutoCloseable {
    /** The files that the plugins have rules for. Any other, such as Cargo.lock or a plugin, affects everything. */
    private static final Pattern MAPPED =
            Pattern.compile("(rust|java|kernels|docs|\\.ci|\\.github)/.*|.*\\.(md|sh)|dev|LICENSE");

    private final String base;
    private final Set<String> files = new TreeSet<>();
    private final Set<String> ran = Collections.synchronizedSet(new TreeSet<>());
    private final Set<String> left = Collections.synchronizedSet(new TreeSet<>());

    public interface Parameters extends BuildServiceParameters {
        DirectoryProperty getRoot();

        Property<String> getBase();
    }

    @Inject
    public Changes(ProviderFactory providers) {
        Parameters parameters = getParameters();
        Git git = new Git(providers, parameters.getRoot().get().getAsFile());
        base = parameters.getBase().isPresent() ? parameters.getBase().get() : git.upstreamOrHead();
        files.addAll(git.changedSince(base));
    }

    /** Git is asked once a build, when the first task needs to know. */
    public static Provider<Changes> of(Project project) {
        return project.getGradle().getSharedServices().registerIfAbsent("changes", Changes.class, service -> {
            service.getParameters().getRoot().set(project.getRootDir());
            service.getParameters().getBase().set(project.getProviders().gradleProperty("base"));
        });
    }

    public Set<String> files() {
        return Collections.unmodifiableSet(files);
    }

    public boolean affectEverything() {
        return !files.stream().allMatch(MAPPED.asMatchPredicate());
    }

    /** Returns whether this file, or anything in this folder, is affected. */
    public boolean affect(File place) {
        return affectEverything() || !within(place).isEmpty();
    }

    public List<String> within(File place) {
        Path root = getParameters().getRoot().get().getAsFile().toPath();
        return files.stream()
                .filter(file -> root.resolve(file).startsWith(place.toPath()))
                .toList();
    }

    public void reportRan(String what) {
        ran.add(what);
    }

    public void reportLeft(String what) {
        left.add(what);
    }

    @Override
    public void close() {
        StringBuilder report = new StringBuilder("\nFiles that differ from " + base + ": " + files.size() + "\n");
        if (!ran.isEmpty()) {
            report.append("Passed:\n");
            ran.forEach(line -> report.append("  " + line + "\n"));
        }
        report.append("Left for ./dev check:\n");
        left.forEach(line -> report.append("  " + line + "\n"));
        report.append("  all that is not named above, and the optimised library");
        Logging.getLogger(Changes.class).lifecycle(report.toString());
    }
}
