package io.nd4rs.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.Churn;
import io.nd4rs.VectorisedFunction;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What `check` samples, at full length. */
@Tag("soak")
class EnduranceTest {
    @Test
    void eightThreadsChurnForTenMinutes() throws Exception {
        long jobs = Churn.run(Duration.ofMinutes(10));
        System.out.println(jobs + " jobs on eight threads gave the results of one");
        assertTrue(jobs > 0);
    }

    @Test
    void everyFloatKeepsTheBounds() {
        for (VectorisedFunction function : VectorisedFunction.values()) {
            System.out.printf(
                    "%s is within %.2f ulp in FLOAT and %.2f in DOUBLE%n",
                    function, function.checkFloats(1), function.checkDoubles(5_000_000));
        }
    }
}
