package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "os.arch", matches = "aarch64")
class NeonTest {
    @Test
    void theKernelsUseNeonAndKeepTheirBounds() {
        assertTrue(Nd4jRust.banner().contains("NEON"), Nd4jRust.banner());
        for (VectorisedFunction function : VectorisedFunction.values()) {
            function.checkFloats(40_009);
            function.checkDoubles(20_000);
        }
    }
}
