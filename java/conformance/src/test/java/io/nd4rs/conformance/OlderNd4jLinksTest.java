package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.RustBackend;
import io.nd4rs.internal.doctor.Examination;
import io.nd4rs.internal.exec.Nd4jRelease;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The backend's jar uses nothing that an older release lacks, except behind a guard that is listed here. */
@Tag("older")
class OlderNd4jLinksTest {
    private static final String INTERNAL = "io/nd4rs/internal/";
    private static final String SAMEDIFF = INTERNAL + "samediff/";

    /** Classes that load only from a release on. So does whatever only they lead to in their package. */
    private static final Map<String, Nd4jRelease> GATES = Map.of(
            SAMEDIFF + "WatchingFactory", Nd4jRelease.M2,
            SAMEDIFF + "OpClasses", Nd4jRelease.M2,
            SAMEDIFF + "Schedule", Nd4jRelease.M2_1,
            SAMEDIFF + "Session", Nd4jRelease.M2_1);

    /** Patterns of the links that are followed only from a release on. */
    private static final Map<String, Nd4jRelease> GUARDED = Map.of(
            "exec/ArgumentRepairs.wasRead needs .*isOwnNameSetWithDefault.*",
            Nd4jRelease.M1_1,
            "exec/ConditionModes.of needs .*ConditionMode.*",
            Nd4jRelease.M2,
            "exec/Masks.setValue needs .*Condition.setValue.*",
            Nd4jRelease.M2,
            "exec/WindowRepairs.paddingModeOf needs .*PaddingMode.*",
            Nd4jRelease.M2,
            "dl4j/HelperLookup.findsOurClasses needs .*DL4JClassLoading",
            Nd4jRelease.M2,
            "exec/PassingResults.note needs .*getVariablesArrays.*",
            Nd4jRelease.M2_1,
            "samediff/OpClasses.register needs .*CreateView",
            Nd4jRelease.M2_1,
            // Of its 250 methods, ND4J and DL4J call few. These seven were only for nd4j-native's own use.
            "runtime/RustNativeOps must implement .*\\.(deleteShapeBuffer|getConstantDataBufferSizeOf|shapeBuffer"
                    + "|getNpyArrayNameFromMap|run(Full|Light)BenchmarkSuit|sortCooIndices)\\(.*",
            Nd4jRelease.M1_1);

    private final ClassLoader loader = getClass().getClassLoader();
    private final BrokenLinks links = new BrokenLinks(loader);

    @Test
    void theReleaseIsRecognisedAndTheDoctorAcceptsIt() {
        assertEquals(System.getProperty("nd4j.version"), Nd4jRelease.FOUND.version);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        boolean passes = new Examination(new PrintStream(bytes, true, StandardCharsets.UTF_8)).passes();
        String report = bytes.toString(StandardCharsets.UTF_8);
        assertTrue(passes && report.contains(Nd4jRelease.FOUND.version) && !report.contains("Warning"), report);
    }

    @Test
    void everyBrokenLinkIsGuarded() throws Exception {
        List<String> broken = new ArrayList<>();
        reachableClasses().forEach(name -> broken.addAll(links.of(name)));
        // Each older release lacks something, so an empty list would show that the search is blind.
        assertTrue(broken.size() > 0);
        GUARDED.forEach(
                (pattern, from) -> broken.removeIf(link -> !from.isReached() && link.matches(INTERNAL + pattern)));
        assertTrue(broken.isEmpty(), () -> "\n" + String.join("\n", broken));
    }

    /** The verifier loads more classes than a method names, and does so whether or not the method runs. */
    @Test
    void everyClassPassesTheVerifier() throws Exception {
        List<String> errors = new ArrayList<>();
        for (String name : reachableClasses()) {
            try {
                // Reflection links a class.
                var unused =
                        Class.forName(name.replace('/', '.'), false, loader).getConstructors();
            } catch (LinkageError error) {
                errors.add(name + ": " + error);
            }
        }
        assertEquals(List.of(), errors);
    }

    private Set<String> reachableClasses() throws IOException, URISyntaxException {
        List<String> ours = classesInJar();
        Deque<String> waiting = new ArrayDeque<>(ours);
        waiting.removeIf(name -> name.startsWith(SAMEDIFF));
        Set<String> reached = new TreeSet<>();
        while (!waiting.isEmpty()) {
            String name = waiting.remove();
            if (GATES.getOrDefault(name, Nd4jRelease.BETA7).isReached() && reached.add(name)) {
                links.namedBy(name).stream().filter(ours::contains).forEach(waiting::add);
            }
        }
        return reached;
    }

    private static List<String> classesInJar() throws IOException, URISyntaxException {
        File file = new File(RustBackend.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (ZipFile jar = new ZipFile(file)) {
            return jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.substring(0, name.lastIndexOf('.')))
                    .collect(Collectors.toList());
        }
    }
}
