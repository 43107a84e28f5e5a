package io.nd4rs;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that the README and the users' pages show in code spans and blocks. */
final class Manual {
    private static final String FOR_CONTRIBUTORS = "architecture.md";
    private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`]+`");

    /** Of each page, with the backticks. */
    private final List<String> code = new ArrayList<>();

    Manual(Path root) throws IOException {
        read(root.resolve("README.md"));
        try (DirectoryStream<Path> pages = Files.newDirectoryStream(root.resolve("docs"), "*.md")) {
            for (Path page : pages) {
                if (!page.endsWith(FOR_CONTRIBUTORS)) {
                    read(page);
                }
            }
        }
    }

    private void read(Path page) throws IOException {
        code.add(CODE.matcher(Files.readString(page))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining("\n")));
    }

    boolean shows(Class<?> type) {
        return pagesNaming(type).findAny().isPresent();
    }

    /** A member counts on a page that names its class, as a call or as a span of its own. An argument's name does not. */
    boolean shows(Class<?> type, String member) {
        Pattern use = Pattern.compile("[.`]" + member + "\\b|\\b" + member + "\\(");
        return pagesNaming(type).anyMatch(page -> use.matcher(page).find());
    }

    /** Returns each member that is written after its class's name and a dot. */
    Stream<String> qualifiedMembersOf(Class<?> type) {
        return find("\\b" + type.getSimpleName() + "\\.(\\w+)");
    }

    /** Returns the first group of each match. */
    Stream<String> find(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return code.stream().flatMap(page -> pattern.matcher(page).results()).map(match -> match.group(1));
    }

    private Stream<String> pagesNaming(Class<?> type) {
        Pattern name = Pattern.compile("\\b" + type.getSimpleName() + "\\b");
        return code.stream().filter(page -> name.matcher(page).find());
    }
}
