package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecResult;

/** Runs the Rust tests into a report, which CI counts. It shows a line for each program, or all if one failed. */
@UntrackedTask(because = "Cargo knows what is out of date")
public abstract class CargoTest extends DefaultTask {
    @OutputFile
    public abstract RegularFileProperty getReport();

    @Inject
    protected abstract ExecOperations getProcesses();

    @TaskAction
    public void run() throws IOException {
        File report = getReport().get().getAsFile();
        ExecResult result;
        try (OutputStream output = new FileOutputStream(report)) {
            result = getProcesses().exec(spec -> {
                spec.commandLine("cargo", "test", "--workspace", "--locked", "--no-fail-fast");
                spec.setStandardOutput(output);
                spec.setIgnoreExitValue(true);
            });
        }
        boolean failed = result.getExitValue() != 0;
        Text.read(report)
                .lines()
                .filter(line -> failed || line.matches("test result: ok\\. [1-9].*"))
                .forEach(getLogger()::lifecycle);
        result.assertNormalExitValue();
    }
}
