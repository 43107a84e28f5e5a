package io.nd4rs.conformance;

import static io.nd4rs.conformance.GraphExchange.OURS;
import static io.nd4rs.conformance.GraphExchange.THEIRS;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.conformance.GraphExchange.Graph;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class GraphExchangeTest {
    @Test
    void eachBackendRunsTheOthersSavedGraphs(@TempDir Path folder) throws Exception {
        for (Graph graph : Graph.values()) {
            graph.save(folder, OURS);
        }
        Peer.run(GraphExchange.class, folder);
        for (Graph graph : Graph.values()) {
            compare(graph.file(folder, OURS, "expected"), Nd4j.readBinary(graph.file(folder, OURS, "loaded")));
            compare(graph.file(folder, THEIRS, "expected"), graph.outputsOfSaved(folder, THEIRS));
        }
    }

    private static void compare(File beforeSaving, INDArray afterLoading) throws IOException {
        INDArray expected = Nd4j.readBinary(beforeSaving);
        assertTrue(expected.stdNumber().doubleValue() > 0.05, beforeSaving.getName());
        assertNull(new Snapshot(afterLoading).differenceFrom(new Snapshot(expected), 1e-5), beforeSaving.getName());
    }
}
