package io.nd4rs.gradle.common;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.process.ExecOutput;

/** Text from files and programs, without checked exceptions, which a task's action cannot throw. */
public final class Text {
    private Text() {}

    public static String read(File file) {
        try {
            return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the file's folder if need be. */
    public static void write(File file, String text) {
        try {
            Files.createDirectories(file.toPath().getParent());
            Files.writeString(file.toPath(), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a program in a folder, and returns what it printed. It must succeed. */
    public static String outputOf(ProviderFactory providers, File folder, Object... command) {
        ExecOutput output = providers.exec(spec -> spec.commandLine(command).workingDir(folder));
        return new String(output.getStandardOutput().getAsBytes().get(), StandardCharsets.UTF_8);
    }

    public static String capitalised(String word) {
        return Character.toUpperCase(word.charAt(0)) + word.substring(1);
    }
}
