package io.nd4rs.gradle.quick;

import io.nd4rs.gradle.common.Changes;
import java.io.File;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.gradle.api.Project;

/** The test classes of a module that `quick` runs: all but the classes named, or only those. */
record TestChoice(boolean isAllBut, Set<String> classes) {
    private static final Pattern TEST_CLASS = Pattern.compile(".*/src/test/java/.*/(\\w+Test)\\.java");

    static TestChoice of(Project module, QuickTestsPlugin.Settings settings, Changes changes) {
        List<String> own = changes.within(module.getProjectDir());
        boolean watchedChanged = settings.getWatched().get().stream()
                .anyMatch(path -> changes.affect(new File(module.getRootDir(), path)));
        if (!changes.affectEverything() && !watchedChanged && own.stream().allMatch(TEST_CLASS.asMatchPredicate())) {
            Stream<String> edited =
                    own.stream().map(path -> TEST_CLASS.matcher(path).replaceFirst("$1"));
            return new TestChoice(false, edited.collect(Collectors.toCollection(TreeSet::new)));
        }
        Set<String> leftOut = new TreeSet<>();
        settings.getLengthy().get().forEach((test, area) -> {
            if (changes.files().stream()
                    .noneMatch(Pattern.compile(test + "|" + area).asPredicate())) {
                leftOut.add(test);
            }
        });
        return new TestChoice(true, leftOut);
    }

    boolean isEmpty() {
        return !isAllBut && classes.isEmpty();
    }

    boolean includes(String classFile) {
        String outerClass = classFile.replaceFirst("[$.].*", "");
        return classes.contains(outerClass) != isAllBut;
    }

    void report(String module, Changes changes) {
        String names = String.join(", ", classes);
        if (isAllBut && classes.isEmpty()) {
            changes.reportRan(module + ": the tests");
        } else if (isAllBut) {
            changes.reportRan(module + ": the tests, but for the lengthy ones");
            changes.reportLeft(module + ": " + names);
        } else if (!isEmpty()) {
            changes.reportRan(module + ": " + names);
        }
    }
}
