package io.nd4rs.conformance;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saved graphs name their ops by hash, and SameDiff sizes its calls by the counts. */
class OpListTest {
    /** nd4j-native's self-tests, and control flow that has no hash. */
    private static final String LEFT_OUT = "(?i)test.*|firas_sparse|while|cond|conditional|scope|return";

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
    void everyOpIsThereWithTheListedCountsAndHash() throws Exception {
        List<String> expected = checkedIn().stream()
                .filter(row -> !row.startsWith("#") && !row.split("\t", 2)[0].matches(LEFT_OUT))
                // SameDiff runs no op with fewer arguments than are listed, and sends this one a single factor.
                .map(row -> row.replaceFirst("^(upsampling(2d)?\t1\t1\t0)\t2", "$1\t1"))
                .collect(toList());
        assertIterableEquals(expected, OpList.rows().values());
    }
}
