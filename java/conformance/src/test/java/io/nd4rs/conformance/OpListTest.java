package io.nd4rs.conformance;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saved graphs name their ops by hash, and SameDiff sizes its calls by the counts. */
class OpListTest {
    private static List<String> checkedIn() throws Exception {
        return Files.readAllLines(
                Path.of(OpListTest.class.getResource(OpList.FILE).toURI()));
    }

    @Test
    void theListIsThatOfNd4jNative(@TempDir Path folder) throws Exception {
        Peer.run(OpList.class, folder);
        assertEquals(checkedIn(), Files.readAllLines(folder.resolve(OpList.FILE)));
    }

    @Test
    void everyOpHasTheListedNameCountsAndHash() throws Exception {
        Set<String> listed = Set.copyOf(checkedIn());
        assertEquals(
                List.of(),
                OpList.rows().values().stream()
                        .filter(row -> !listed.contains(row))
                        .collect(toList()));
    }
}
