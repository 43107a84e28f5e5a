package io.nd4rs.gradle.common;

import java.io.File;
import java.util.stream.Collectors;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.Exec;

/** Runs Windows programs with the system's wine, in a Windows folder of the project's own. */
public final class Wine {
    public static final String PROGRAM = "wine";

    private Wine() {}

    /** The libraries are {@link Artifact#WINE_LIBRARIES}. */
    public static void prepare(Exec task, FileCollection libraries) {
        Needs.program(task, PROGRAM);
        task.dependsOn(libraries);
        task.environment("WINEPREFIX", Host.cached("wine")).environment("WINEDEBUG", "-all");
        // Or wine would offer to download .NET and a browser.
        task.environment("WINEDLLOVERRIDES", "mscoree,mshtml=");
        task.environment("LC_ALL", "C.UTF-8");
        task.doFirst(unused -> task.environment("WINEPATH", paths(libraries)));
    }

    /** Wine shows the host's files on drive Z. */
    public static String path(File file) {
        return "Z:" + file.getAbsolutePath();
    }

    public static String paths(FileCollection files) {
        return files.getFiles().stream().map(Wine::path).collect(Collectors.joining(";"));
    }
}
