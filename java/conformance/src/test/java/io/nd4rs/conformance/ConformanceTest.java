package io.nd4rs.conformance;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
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
        peer = OracleCache.suiteOutcomes(folder);
    }

    @TestFactory
    @Order(1)
    Stream<DynamicTest> everySubject() {
        return cases.stream()
                .collect(groupingBy(next -> next.subject, LinkedHashMap::new, toList()))
                .entrySet()
                .stream()
                .map(subject -> DynamicTest.dynamicTest(subject.getKey(), () -> compare(subject.getValue())));
    }

    private static void compare(List<Case> subject) {
        List<String> faults = new ArrayList<>();
        BitSet checkedOps = new BitSet();
        boolean anyAnswered = false;
        for (Case next : subject) {
            BitSet ops = new BitSet();
            Outcome ours = COVERAGE.run(next, ops);
            Verdict verdict = new Verdict(next, suite.judgeOf(next), ours, peer);
            if (verdict.fault != null) {
                faults.add(next.name() + ": " + verdict.fault);
            } else if (verdict.checkedValues) {
                checkedOps.or(ops);
            }
            anyAnswered |= ours.succeeded();
        }
        assertTrue(faults.isEmpty(), () -> "\n" + String.join("\n", faults));
        Case first = subject.get(0);
        assertEquals(!first.subject.startsWith(Suite.REFUSAL), anyAnswered, () -> "Both backends gave " + first.run());
        COVERAGE.credit(checkedOps);
    }

    @Test
    @Order(2)
    void everyOpHasACheckedValueAndTheManualSaysSo() throws IOException {
        assumeTrue(System.getProperty(Suite.FILTER, "").isEmpty(), "Only some cases ran");
        assertEquals(List.of(), COVERAGE.opsWithoutCases());
        COVERAGE.compareWithManual();
    }

    @Test
    void everyKnownDifferenceIsReal() {
        assumeTrue(System.getProperty(Suite.FILTER, "").isEmpty(), "Only some cases ran");
        List<KnownDifference> idle = new ArrayList<>(suite.differences());
        idle.removeIf(known -> cases.stream()
                .filter(known::covers)
                .anyMatch(next -> next.run().differenceFrom(peer.get(next.name()), next.tolerance) != null));
        assertEquals(List.of(), idle);
    }
}
