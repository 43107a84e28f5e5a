package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Settings;
import io.nd4rs.internal.runtime.BuildInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
    private static List<String> find(String page, String pattern) throws IOException {
        String text = Files.readString(Path.of(System.getProperty("manual"), page));
        return Pattern.compile(pattern)
                .matcher(text.replace("\r", ""))
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toList());
    }

    private static String firstBlock(String language, String start) throws IOException {
        return find("README.md", "(?s)```" + language + "\n(" + start + ".*?)```")
                .get(0);
    }

    @Test
    void theReadmesProgramPrintsWhatItSays(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Hello.java"), firstBlock("java", "import"));
        List<String> command = ChildJvm.command(System.getProperty("java.class.path"), Object.class);
        command.set(command.size() - 1, source.toString());
        String output = ChildJvm.outputOf(new ProcessBuilder(command), 0);
        assertTrue(output.replace("\r", "").endsWith(firstBlock("text", "")), output);
    }

    @Test
    void theReadmeNamesThisVersion() throws IOException {
        assertEquals(
                List.of(BuildInfo.version(), BuildInfo.version()),
                find("README.md", "(?:io.nd4rs:nd4j-rust:|<version>)([\\w.-]+)"));
    }

    @Test
    void everySettingIsInTheTable() throws IOException {
        assertEquals(Set.copyOf(Settings.ALL), Set.copyOf(find("docs/settings.md", "(?m)^\\| `(nd4rs\\.\\w+)`")));
    }
}
