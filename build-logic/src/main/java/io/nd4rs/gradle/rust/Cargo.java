package io.nd4rs.gradle.rust;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.nd4rs.gradle.common.Text;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.api.Project;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.Exec;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.process.ExecOperations;

/** Gradle drives cargo. Cargo knows best what is out of date, so these tasks always ask it. */
public final class Cargo {
    private static final Gson JSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .create();

    private Cargo() {}

    /** What `cargo metadata` says. */
    public record Metadata(List<Crate> packages) {}

    /** The source is null for our own crates. */
    public record Crate(
            String name,
            String version,
            String source,
            String license,
            List<String> authors,
            String repository,
            String manifestPath,
            List<Named> dependencies) {
        public File folder() {
            return new File(manifestPath).getParentFile();
        }
    }

    public record Named(String name) {}

    /** What cargo says of a target that it has built. The executable may be null. */
    public record Built(Named target, Profile profile, String manifestPath, String executable) {}

    public record Profile(boolean test) {}

    /** Registers a task that runs cargo with these arguments, to which more may be added. */
    public static TaskProvider<Exec> task(Project root, String name, String description, String... arguments) {
        return root.getTasks().register(name, Exec.class, task -> {
            task.setGroup("rust");
            task.setDescription(description);
            task.executable("cargo");
            task.args(List.of(arguments));
        });
    }

    static TaskProvider<Exec> installTarget(Project root, String target) {
        Action<Exec> install = task -> task.commandLine("rustup", "--quiet", "target", "add", target);
        return root.getTasks().register("installRust-" + target, Exec.class, install);
    }

    public static Metadata metadata(ProviderFactory providers, File root, String option) {
        String json = Text.outputOf(
                providers, root, "cargo", "metadata", "--format-version=1", "--locked", "--quiet", option);
        return JSON.fromJson(json, Metadata.class);
    }

    /** Builds every test program, and returns them. With the flags of `cargoTest`, nothing is compiled twice. */
    public static List<Built> buildTests(ExecOperations processes) {
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        processes.exec(spec -> {
            spec.commandLine("cargo", "test", "--workspace", "--locked", "--no-run");
            spec.args("--message-format=json-render-diagnostics");
            spec.setStandardOutput(messages);
        });
        return messages.toString(StandardCharsets.UTF_8)
                .lines()
                .map(line -> JSON.fromJson(line, Built.class))
                .filter(built -> built.executable() != null && built.profile().test())
                .toList();
    }
}
