package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Folders;
import java.io.File;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.process.ExecOperations;

/** Builds the Rust tests, and puts one target's program at a fixed path. */
@UntrackedTask(because = "Cargo knows what is out of date")
public abstract class CopyTestProgram extends DefaultTask {
    @Input
    public abstract Property<String> getTarget();

    @OutputFile
    public abstract RegularFileProperty getProgram();

    @Inject
    protected abstract ExecOperations getProcesses();

    @TaskAction
    public void copy() {
        String target = getTarget().get();
        Cargo.Built tests = Cargo.buildTests(getProcesses()).stream()
                .filter(built -> built.target().name().equals(target))
                .findFirst()
                .orElseThrow(() -> new GradleException("Cargo built no test program for " + target));
        Folders.copy(new File(tests.executable()), getProgram().get().getAsFile());
    }
}
