package io.nd4rs.conformance;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.internal.jni.Native;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every case on the GPU, and in a child JVM on our CPU path, which {@link ConformanceTest} holds to nd4j-native.
 * That also gives values for the cases in which nd4j-native has none.
 */
@Tag("gpu")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GpuConformanceTest {
    private static final GpuStatistics AT_START = Nd4jRust.gpuStatistics();

    @Test
    @Order(2)
    void theLegacyOpsStayedOnTheGpu() {
        assumeTrue(System.getProperty(Suite.FILTER, "").isEmpty(), "Only some cases ran");
        Set<String> fallbacks =
                Nd4jRust.gpuStatistics().since(AT_START).cpuFallbacks().keySet();
        Stream<String[]> rows = Native.opTable().lines().map(row -> row.split(" ", 0));
        // Two are busy loops that no class sends, and two sample with a Rust library.
        assertEquals(
                Set.of("benchmark_mean", "benchmark_sum", "distribution_gamma", "distribution_poisson"),
                rows.filter(row -> row[1].equals("legacy"))
                        .map(row -> row[0])
                        .filter(fallbacks::contains)
                        .collect(toSet()));
    }

    @TestFactory
    @Order(1)
    Stream<DynamicTest> everySubject(@TempDir Path folder) throws Exception {
        assertTrue(Nd4jRust.gpuCount() > 0);
        Map<String, Outcome> onCpu =
                Oracle.outcomes(Oracle.Cases.SUITE, "RustBackend", System.getProperty("java.class.path"), folder);
        return new Suite()
                .cases().stream()
                        .collect(groupingBy(next -> next.subject, LinkedHashMap::new, toList()))
                        .entrySet()
                        .stream()
                        .map(subject ->
                                DynamicTest.dynamicTest(subject.getKey(), () -> compare(subject.getValue(), onCpu)));
    }

    private static void compare(List<Case> subject, Map<String, Outcome> onCpu) {
        for (Case next : subject) {
            // A GPU's logarithm and exponential are not the C library's, to which nd4j-native's draws hold the CPU.
            boolean isThroughLibm = next.subject.contains("lognormal") && next.tolerance == 0;
            double tolerance = isThroughLibm ? RandomCases.ULPS * Math.ulp(1f) : next.tolerance;
            assertEquals(null, next.run().differenceFrom(onCpu.get(next.name()), tolerance), next::name);
        }
    }
}
