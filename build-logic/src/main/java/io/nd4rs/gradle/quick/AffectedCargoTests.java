package io.nd4rs.gradle.quick;

import io.nd4rs.gradle.common.Changes;
import io.nd4rs.gradle.rust.Cargo;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecResult;

/**
 * Runs the tests of the changed crates and of all that depend on them. It starts the test programs itself, because
 * naming crates to cargo would change their dependencies' features, and compile those again.
 */
@UntrackedTask(because = "Git and cargo know what is out of date")
public abstract class AffectedCargoTests extends DefaultTask {
    @Internal
    public abstract Property<Changes> getChanges();

    @Inject
    protected abstract ExecOperations getProcesses();

    @Inject
    protected abstract ProviderFactory getProviders();

    @Inject
    protected abstract ProjectLayout getLayout();

    @TaskAction
    public void run() {
        File root = getLayout().getProjectDirectory().getAsFile();
        List<Cargo.Crate> crates =
                Cargo.metadata(getProviders(), root, "--no-deps").packages();
        Set<String> affected = withDependents(changedCrates(crates, root), crates);

        List<Cargo.Built> programs = Cargo.buildTests(getProcesses());
        for (Cargo.Crate crate : crates) {
            if (affected.contains(crate.name())) {
                programs.stream()
                        .filter(program -> program.manifestPath().equals(crate.manifestPath()))
                        .forEach(program -> runTests(program, crate));
            }
        }
        getChanges().get().reportRan("Rust: the tests of " + String.join(", ", affected));
    }

    /** A file under rust/ that is in no crate counts for all. */
    private Set<String> changedCrates(List<Cargo.Crate> crates, File root) {
        Changes changes = getChanges().get();
        Set<String> strays = new HashSet<>(changes.within(new File(root, "rust")));
        crates.forEach(crate -> changes.within(crate.folder()).forEach(strays::remove));
        return crates.stream()
                .filter(crate -> !strays.isEmpty() || changes.affect(crate.folder()))
                .map(Cargo.Crate::name)
                .collect(Collectors.toSet());
    }

    private static Set<String> withDependents(Set<String> changed, List<Cargo.Crate> crates) {
        Set<String> affected = new TreeSet<>(changed);
        int before;
        do {
            before = affected.size();
            for (Cargo.Crate crate : crates) {
                if (crate.dependencies().stream().map(Cargo.Named::name).anyMatch(affected::contains)) {
                    affected.add(crate.name());
                }
            }
        } while (affected.size() > before);
        return affected;
    }

    private void runTests(Cargo.Built program, Cargo.Crate crate) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ExecResult result = getProcesses().exec(spec -> {
            spec.commandLine(program.executable()).workingDir(crate.folder());
            spec.setStandardOutput(output);
            spec.setIgnoreExitValue(true);
        });
        if (result.getExitValue() != 0) {
            getLogger().error(output.toString(StandardCharsets.UTF_8));
            throw new GradleException("The tests of " + crate.name() + " failed");
        }
    }
}
