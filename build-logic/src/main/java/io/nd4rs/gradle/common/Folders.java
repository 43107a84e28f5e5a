package io.nd4rs.gradle.common;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.gradle.api.Project;

/** Files that the build makes. */
public final class Folders {
    private Folders() {}

    public static File inBuild(Project project, String path) {
        return project.getLayout().getBuildDirectory().file(path).get().getAsFile();
    }

    /** Keeps the permissions. The copy is a new file, so a process that has mapped the old one is not disturbed. */
    public static void copy(File from, File to) {
        try {
            Files.createDirectories(to.toPath().getParent());
            Files.deleteIfExists(to.toPath());
            Files.copy(from.toPath(), to.toPath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
