package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OracleCacheTest {
    @Test
    void outcomesLastUntilAClassChanges(@TempDir Path classes, @TempDir Path folder)
            throws IOException, ClassNotFoundException {
        Path cache = folder.resolve("outcomes");
        Path cases = Files.writeString(classes.resolve("Cases.class"), "one case");
        String before = OracleCache.fingerprint(classes.toString());
        assertNull(OracleCache.read(cache, before));

        OracleCache.write(cache, before, Map.of("a case", Outcome.CRASH));
        Map<String, Outcome> kept = OracleCache.read(cache, OracleCache.fingerprint(classes.toString()));
        assertEquals(Failure.Kind.CRASH, kept.get("a case").failure.kind);

        Files.writeString(cases, "one case more");
        assertNull(OracleCache.read(cache, OracleCache.fingerprint(classes.toString())));
    }
}
