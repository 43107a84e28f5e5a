package io.nd4rs.conformance;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;

/** Runs every case here and on nd4j-native. Each subject is one test. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConformanceTest {
    private static final Coverage COVERAGE = new Coverage();

    private static Suite suite;
    private static List<Case> cases;
    private static Map<String, Outcome> peer;

    @BeforeAll
    static void askTheOracle(@TempDir Path folder) throws Exception {
        assertEquals("RustBackend", Nd4j.getBackend().getClass().getSimpleName());
        suite = new Suite();
        cases = suite.cases();
        peer = Oracle.outcomes(Oracle.Cases.SUITE, folder);
        assertEquals(cases.size(), peer.size(), "Two cases have one name");
    }

    @TestFactory
    @Order(1)
    Stream<DynamicTest> everySubject() {
        return cases.stream()
                .collect(groupingBy(next -> next.subject, LinkedHashMap::new, toList()))
                .entrySet()
                .stream()
                .map(subject -> DynamicTest.dynamicTest(
                        subject.getKey(), () -> COVERAGE.record(() -> compare(subject.getValue()))));
    }

    private static void compare(List<Case> subject) {
        List<String> faults = new ArrayList<>();
        boolean anyAnswered = false;
        for (Case next : subject) {
            Outcome ours = next.run();
            KnownDifference known = suite.differenceIn(next).orElse(null);
            String fault = known == null
                    ? ours.differenceFrom(peer.get(next.name()), next.tolerance)
                    : known.judge.fault(next.name(), ours, next.tolerance, peer);
            if (fault != null) {
                faults.add(next.name() + ": " + fault);
            }
            anyAnswered |= ours.succeeded();
        }
        assertTrue(faults.isEmpty(), () -> "\n" + String.join("\n", faults));
        assertTrue(
                anyAnswered,
                () -> "Both backends refused every case: " + subject.get(0).run());
    }

    @Test
    @Order(2)
    void everyOpHasCasesThatPassAndTheManualSaysSo() throws IOException {
        assumeTrue(System.getProperty(Suite.FILTER, "").isEmpty(), "Only some cases ran");
        assertEquals(List.of(), COVERAGE.opsWithoutCases());
        COVERAGE.compareWithManual();
    }

    @Test
    void everyKnownDifferenceIsReal() {
        assumeTrue(System.getProperty(Suite.FILTER, "").isEmpty(), "Only some cases ran");
        for (KnownDifference known : suite.differences()) {
            assertTrue(
                    cases.stream()
                            .filter(known::covers)
                            .anyMatch(next -> next.run().differenceFrom(peer.get(next.name()), next.tolerance) != null),
                    known::toString);
        }
    }
}
