package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs the suite on an older release, where each case must end as it must on M2.1. The exceptions are a case whose own
 * code names what the release lacks, and a {@link ReleaseDifference}.
 */
@Tag("older")
class OlderNd4jConformanceTest {
    /** So that no fault in a class that many cases share can pass for a small release. */
    private static final double MOST_ABSENT = 0.04;

    private final Suite suite = new Suite();
    private final List<ReleaseDifference> differences = ReleaseDifference.here();
    private final Map<ReleaseDifference, Map<String, Outcome>> olderPeer = new HashMap<>();

    @TempDir
    Path folder;

    @Test
    void everyCaseThatAppliesConforms() throws Exception {
        assertEquals("RustBackend", Nd4j.getBackend().getClass().getSimpleName());
        Map<String, Outcome> peer = OracleCache.suiteOutcomes(folder);
        List<ReleaseDifference> idle = new ArrayList<>(differences);
        List<String> faults = new ArrayList<>();
        Map<String, Integer> counts = new TreeMap<>();
        int absent = 0;
        for (Case next : suite.cases()) {
            Outcome ours = next.run();
            if (!ours.succeeded() && ours.failure.kind == Failure.Kind.ABSENT) {
                counts.merge(ours.failure.toString(), 1, Integer::sum);
                absent++;
                continue;
            }
            String fault = new Verdict(next, suite.judgeOf(next), ours, peer).fault;
            Optional<ReleaseDifference> difference =
                    differences.stream().filter(known -> known.covers(next)).findFirst();
            String judge = "as on M2.1";
            if (fault != null && difference.isPresent()) {
                idle.remove(difference.get());
                judge = "by " + difference.get().judge;
                fault = faultIn(next, ours, difference.get(), peer.get(next.name()));
            }
            counts.merge("Judged " + judge, 1, Integer::sum);
            if (fault != null) {
                faults.add(next.name() + ": " + fault);
            }
        }
        counts.forEach((kind, count) -> System.out.println(count + " cases: " + kind));
        assertTrue(faults.isEmpty(), () -> "\n" + String.join("\n", faults));
        if (System.getProperty(Suite.FILTER, "").isEmpty()) {
            assertEquals(List.of(), idle, "These differences are not real");
            assertTrue(absent < MOST_ABSENT * suite.cases().size(), counts::toString);
        }
    }

    private String faultIn(Case judged, Outcome ours, ReleaseDifference difference, Outcome onCurrent)
            throws Exception {
        Map<String, Outcome> older = olderOutcomes(difference);
        if (difference.judge == ReleaseDifference.Judge.OLDER_PEER) {
            return new Verdict(judged, KnownDifference.AS_THE_PEER, ours, older).fault;
        }
        return older.get(judged.name()).succeeded()
                ? "this release's nd4j-native has an answer, which must be the judge"
                : ours.withoutValues().differenceFrom(onCurrent.withoutValues(), 0);
    }

    /** Runs only the subjects of one difference. */
    private Map<String, Outcome> olderOutcomes(ReleaseDifference difference) throws Exception {
        if (!olderPeer.containsKey(difference)) {
            olderPeer.put(
                    difference,
                    Oracle.outcomes(
                            Oracle.Cases.SUITE,
                            difference.subjects,
                            Oracle.PEER_BACKEND,
                            System.getProperty("olderOracle.classpath"),
                            Files.createTempDirectory(folder, "older")));
        }
        return olderPeer.get(difference);
    }
}
