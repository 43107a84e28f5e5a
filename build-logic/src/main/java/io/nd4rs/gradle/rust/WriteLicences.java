package io.nd4rs.gradle.rust;

import io.nd4rs.gradle.common.Text;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;

/** Writes a line for each linked crate, and then each distinct licence text. It fails on one that is not permissive. */
public abstract class WriteLicences extends DefaultTask {
    private static final Set<String> PERMISSIVE =
            Set.of("MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "Zlib", "Unicode-3.0");

    private static final String NOTICE_FILES = "(LICEN|licen|COPYING|COPYRIGHT|NOTICE).*";

    @InputFile
    public abstract RegularFileProperty getLockFile();

    @OutputFile
    public abstract RegularFileProperty getNotices();

    @Inject
    protected abstract ProviderFactory getProviders();

    @TaskAction
    public void write() {
        StringBuilder notices = new StringBuilder(
                "The library holds Rust's standard library, under MIT OR Apache-2.0, and these crates.\n\n");
        Map<String, Set<String>> cratesByText = new LinkedHashMap<>();
        for (Cargo.Crate crate : linkedCrates()) {
            requirePermissive(crate);
            notices.append(summary(crate));
            for (String text : noticesOf(crate)) {
                cratesByText
                        .computeIfAbsent(text, unused -> new LinkedHashSet<>())
                        .add(crate.name());
            }
        }
        cratesByText.forEach((text, names) ->
                notices.append("\n" + "=".repeat(100) + "\n" + String.join(", ", names) + "\n\n" + text + "\n"));
        Text.write(getNotices().get().getAsFile(), notices.toString());
    }

    private List<Cargo.Crate> linkedCrates() {
        File root = getLockFile().get().getAsFile().getParentFile();
        Object[] listLinked = {
            "cargo",
            "tree",
            "--locked",
            "--quiet",
            "--all-features",
            "--package=nd4rs-jni",
            "--target=all",
            "--edges=normal,no-proc-macro",
            "--prefix=none"
        };
        // A line is a name, a version and perhaps remarks in brackets.
        Set<String> linked = Text.outputOf(getProviders(), root, listLinked)
                .lines()
                .map(line -> line.replaceFirst(" \\(.*", ""))
                .collect(Collectors.toSet());
        return Cargo.metadata(getProviders(), root, "--all-features").packages().stream()
                .filter(crate -> crate.source() != null && linked.contains(crate.name() + " v" + crate.version()))
                .toList();
    }

    private static void requirePermissive(Cargo.Crate crate) {
        for (String choices : crate.license().split(" AND ", -1)) {
            if (Stream.of(choices.split("[^\\w.-]+", -1)).noneMatch(PERMISSIVE::contains)) {
                throw new GradleException(crate.name() + " is under " + crate.license() + ", which is not permissive");
            }
        }
    }

    private static String summary(Cargo.Crate crate) {
        String credits = Stream.concat(crate.authors().stream(), Stream.ofNullable(crate.repository()))
                .filter(credit -> !credit.isEmpty())
                .collect(Collectors.joining(", "));
        return crate.name() + " " + crate.version() + ", under " + crate.license() + ". " + credits + "\n";
    }

    private static List<String> noticesOf(Cargo.Crate crate) {
        return Stream.of(crate.folder().listFiles())
                .filter(file -> file.isFile() && file.getName().matches(NOTICE_FILES))
                .sorted()
                .map(file -> Text.read(file).strip())
                .toList();
    }
}
