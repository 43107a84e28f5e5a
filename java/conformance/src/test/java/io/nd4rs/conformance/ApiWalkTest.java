package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No public method of the array API is missing. Both backends run in child JVMs, as the calls write files. */
class ApiWalkTest {
    /** nd4j-api passes these methods' elements on as a shape, from which nd4j-native makes a meaningless array. */
    private static final Set<String> BROKEN_IN_THE_API = Set.of("Nd4j.create(int[][][])", "Nd4j.create(int[][][][])");

    @Test
    void whatWorksOnThePeerWorksHere(@TempDir Path peerFolder, @TempDir Path ourFolder) throws Exception {
        Map<String, Outcome> peer = Oracle.outcomes(Oracle.Cases.API_WALK, peerFolder);
        Map<String, Outcome> ours =
                Oracle.outcomes(Oracle.Cases.API_WALK, "RustBackend", System.getProperty("java.class.path"), ourFolder);
        Map<String, String> missing = new TreeMap<>();
        Set<String> working = new HashSet<>();
        List<String> faults = new ArrayList<>();
        new TreeMap<>(ours).forEach((name, outcome) -> {
            String method = name.substring(0, name.indexOf(' '));
            boolean peerWorks = peer.get(name).succeeded();
            Failure.Kind kind = outcome.succeeded() ? null : outcome.failure.kind;
            if (kind == Failure.Kind.CRASH || (peerWorks && kind == Failure.Kind.UNBUILT)) {
                faults.add(name + ": " + outcome);
            }
            if (outcome.succeeded()) {
                working.add(method);
            } else if (peerWorks) {
                missing.put(method, outcome.toString());
            }
        });
        missing.keySet().removeAll(working);
        missing.keySet().removeAll(BROKEN_IN_THE_API);
        missing.forEach((method, failure) -> faults.add(method + ": " + failure));
        assertTrue(faults.isEmpty(), () -> "\n" + String.join("\n", faults));
        assertTrue(working.size() > 1000, "The made-up arguments suited only " + working.size() + " methods");
    }
}
