package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.internal.exec.Caller;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.nd4j.shade.guava.graph.GraphBuilder;
import org.nd4j.shade.guava.graph.Graphs;
import org.nd4j.shade.guava.graph.MutableGraph;

/** Holds the backend's packages to their floors, by what jdeps finds in the class files. */
class FloorsTest {
    private static final String INTERNAL = "io.nd4rs.internal.";

    /** Where DL4J looks for its helpers. */
    private static final Set<String> HELPER_NAMES = Stream.of(
                    "convolution", "convolution.subsampling", "dropout", "normalization", "recurrent")
            .map("org.deeplearning4j.cuda."::concat)
            .collect(Collectors.toSet());

    /** From the top down. A package may use those below it and, short of a cycle, those beside it. */
    private static final List<Set<String>> FLOORS = List.of(
            Set.of("io.nd4rs", "io.nd4rs.sparse"),
            HELPER_NAMES,
            internal("doctor"),
            internal("profile"),
            internal("runtime"),
            internal("dl4j"),
            internal("samediff"),
            internal("array", "blas", "random", "codec", "files"),
            internal("exec"),
            internal("buffer", "shape", "cache"),
            internal("memory"),
            internal("jni"),
            internal("unbuilt"));

    private static final Pattern JDEPS_LINE = Pattern.compile("(?m)^ +(\\S+) +-> +(\\S+)");

    private static List<Dependency> dependencies;

    private static Set<String> internal(String... names) {
        return Stream.of(names).map(INTERNAL::concat).collect(Collectors.toSet());
    }

    @BeforeAll
    static void readClassFiles() throws URISyntaxException {
        Path classes = Path.of(Nd4jRust.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        StringWriter report = new StringWriter();
        PrintWriter out = new PrintWriter(report);
        int status = ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, "-verbose:class", classes.toString());
        assertEquals(0, status, report::toString);
        dependencies = JDEPS_LINE
                .matcher(report.toString())
                .results()
                .map(line -> new Dependency(line.group(1), line.group(2)))
                .filter(dependency -> !dependency.user.endsWith(".package-info"))
                .collect(Collectors.toList());
    }

    private static void assertNone(Predicate<Dependency> isForbidden) {
        assertEquals(List.of(), dependencies.stream().filter(isForbidden).collect(Collectors.toList()));
    }

    /** Counts from the top, and is -1 for a package that has no floor. */
    private static int depth(String packageName) {
        return IntStream.range(0, FLOORS.size())
                .filter(floor -> FLOORS.get(floor).contains(packageName))
                .findFirst()
                .orElse(-1);
    }

    @Test
    void everyPackageHasAFloor() {
        assertNone(dependency -> depth(dependency.from()) < 0);
    }

    @Test
    void noDependencyPointsUp() {
        assertNone(dependency -> dependency.isOnOurs() && depth(dependency.to()) < depth(dependency.from()));
    }

    @Test
    void noPackageIsInACycle() {
        MutableGraph<String> packages = GraphBuilder.directed().build();
        dependencies.forEach(dependency -> packages.putEdge(dependency.from(), dependency.to()));
        assertNone(
                dependency -> Graphs.reachableNodes(packages, dependency.to()).contains(dependency.from()));
    }

    @Test
    void onlyTheHelpersMayNeedDl4j() {
        assertNone(dependency -> dependency.used.startsWith("org.deeplearning4j.")
                && !dependency.user.equals(RustBackend.FoundByName.class.getName())
                && !dependency.from().equals(INTERNAL + "dl4j")
                && !HELPER_NAMES.contains(dependency.from()));
    }

    @Test
    void oneClassLooksAtTheStack() {
        Set<String> lookers = dependencies.stream()
                .filter(dependency -> dependency.used.matches("java\\.lang\\.Stack(Walker|TraceElement).*"))
                .map(dependency -> dependency.user)
                .collect(Collectors.toSet());
        assertEquals(Set.of(Caller.class.getName()), lookers);
    }

    /** One class's use of a class in another package. */
    private static final class Dependency {
        final String user;
        final String used;

        Dependency(String user, String used) {
            this.user = user;
            this.used = used;
        }

        String from() {
            return packageOf(user);
        }

        String to() {
            return packageOf(used);
        }

        boolean isOnOurs() {
            return used.startsWith("io.nd4rs.") || HELPER_NAMES.contains(to());
        }

        private static String packageOf(String className) {
            return className.substring(0, className.lastIndexOf('.'));
        }

        @Override
        public String toString() {
            return user + " -> " + used;
        }
    }
}
