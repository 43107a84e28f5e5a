package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every public method of the array API gives nd4j-native's results, changes its arguments alike, and throws what the same
 * catch clause takes. Both backends run in child JVMs, as the calls write files.
 */
class ApiWalkTest {
    private static final List<Case> CALLS = ApiWalk.cases();
    private static final WalkDifferences DIFFERENCES = new WalkDifferences();

    /** The walk compares only the refusals of these methods. */
    private static final List<String> UNSUITED = List.of(
            // No made-up arguments suit them. The suite's cases or the backend's tests have some that do.
            "INDArray.getString.*|NDArrayFactory\\.(convertDataEx|sortCooIndices).*",
            "\\w+\\.(pullRows|pad)\\(INDArray,INDArray.*|Nd4j.scatterUpdate.*",
            // None suit these either, and nd4j-api builds them on other methods.
            "INDArray.dimShuffle.*|NDArrayFactory.bilinearProducts.*|Nd4j.createArrayFromShapeBuffer\\(DataBuffer,DataBuffer.",
            "Nd4j.create\\(float\\[],int\\[],int\\[],long.",
            // They always fail on nd4j-native.
            "NDArrayFactory.create\\((double|float)\\[],long\\[],char.",
            "\\w+\\.(create|zeros)\\((int,int|long,long),int\\[],long.",
            // nd4j-api trips over every boxed array of three or four axes.
            "Nd4j.createFromArray\\([A-Z]\\w+(\\[]){3,4}.");

    private static Map<String, Outcome> peer;
    private static Map<String, Outcome> ours;

    @BeforeAll
    static void walk(@TempDir Path peerFolder, @TempDir Path ourFolder) throws Exception {
        peer = Oracle.outcomes(Oracle.Cases.API_WALK_FOR_PEER, peerFolder);
        ours = Oracle.outcomes(Oracle.Cases.API_WALK, "RustBackend", System.getProperty("java.class.path"), ourFolder);
    }

    @Test
    void everyCallAgrees() {
        List<String> faults = new ArrayList<>();
        for (Case call : CALLS) {
            WalkRule rule = DIFFERENCES.ruleFor(call.subject);
            String fault = rule.fault(ours.get(call.name()), peer.get(call.name()), call.tolerance);
            if (fault != null) {
                faults.add(call.subject + ": " + fault);
            }
        }
        assertTrue(faults.isEmpty(), () -> "\n" + String.join("\n", faults));
    }

    /** So no rule can hide a whole method. */
    @Test
    void everyMethodHasAResultThatWasCompared() {
        Set<String> unchecked = new TreeSet<>();
        CALLS.forEach(call -> unchecked.add(methodOf(call)));
        for (Case call : CALLS) {
            if (ours.get(call.name()).succeeded()
                    && DIFFERENCES.ruleFor(call.subject).hasOracle(peer.get(call.name()))) {
                unchecked.remove(methodOf(call));
            }
        }
        unchecked.removeIf(method -> UNSUITED.stream().anyMatch(method::matches));
        assertEquals(Set.of(), unchecked);
    }

    private static String methodOf(Case call) {
        return call.subject.substring(0, call.subject.indexOf(' '));
    }

    @Test
    void everyRuleJudgesACall() {
        List<WalkRule> idle = new ArrayList<>(DIFFERENCES.rules());
        CALLS.forEach(call -> idle.remove(DIFFERENCES.ruleFor(call.subject)));
        assertEquals(List.of(), idle);
    }
}
