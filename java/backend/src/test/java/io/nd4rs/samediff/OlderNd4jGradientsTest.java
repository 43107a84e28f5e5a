package io.nd4rs.samediff;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sweep, on an older release whose SameDiff lets this backend build the gradients. */
@Tag("older")
class OlderNd4jGradientsTest {
    private static final String ABSENT = "ABSENT";

    @Test
    void noGradientIsWrong() {
        List<Trial> trials = Sweep.ofAllCases().trials;
        Map<String, List<String>> byVerdict = new TreeMap<>();
        PrintStream out = System.out;
        // SameDiff prints a line for each op that it differentiates.
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            for (Trial trial : trials) {
                byVerdict
                        .computeIfAbsent(verdictOf(trial), verdict -> new ArrayList<>())
                        .add(trial.toString());
            }
        } finally {
            System.setOut(out);
        }
        byVerdict.forEach((verdict, ended) -> System.out.println(ended.size() + " trials: " + verdict));
        assertEquals("", String.join("\n", byVerdict.getOrDefault(Trial.Verdict.WRONG.name(), List.of())));
        assertTrue(byVerdict.get(Trial.Verdict.TRUE.name()).size() > 0.9 * trials.size(), byVerdict::toString);
    }

    /** A trial does not apply if its own code names what the release lacks. */
    private static String verdictOf(Trial trial) {
        try {
            trial.run(false);
            return trial.verdict.name();
        } catch (LinkageError error) {
            if (!error.getStackTrace()[0].getClassName().startsWith(Trial.class.getPackageName())) {
                throw error;
            }
            return ABSENT;
        }
    }
}
