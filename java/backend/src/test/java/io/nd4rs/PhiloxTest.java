package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the other generator's tests again with Philox. The statistical ones are in Rust. */
class PhiloxTest {
    @BeforeAll
    static void choosePhilox() {
        Native.setUsesPhilox(true);
    }

    @AfterAll
    static void chooseTheDefault() {
        Native.setUsesPhilox(false);
    }

    @Nested
    class Ops extends RandomOpsTest {}

    @Nested
    class Generator extends GeneratorTest {}

    @Nested
    class Distributions extends DistributionsTest {}

    @Test
    void thePropertyChoosesIt() throws Exception {
        ChildJvm.run(Chosen.class, "-Dnd4rs.random=philox");
    }

    @Test
    void anUnknownGeneratorIsNamed() throws Exception {
        String message = ChildJvm.run(Unknown.class, "-Dnd4rs.random=mersenne");
        assertTrue(message.contains("nd4rs.random must be nd4j or philox, but is \"mersenne\""), message);
    }

    /** With a key and a counter of zero, the published answer begins 6627e8d5 e169c58d. */
    static final class Chosen {
        private Chosen() {}

        public static void main(String[] arguments) {
            Nd4j.getRandom().setStates(0, 0);
            assertEquals(0x6627e8d5e169c58dL >>> 1, Nd4j.getRandom().nextLong());
            Nd4j.getRandom().setStates(0, 0);
            assertEquals(0x6627e8 / 0x1p24, Nd4j.rand(DataType.FLOAT, 1).getDouble(0));
        }
    }

    static final class Unknown {
        private Unknown() {}

        public static void main(String[] arguments) {
            assertThrows(Throwable.class, () -> Nd4j.rand(1)).printStackTrace();
        }
    }
}
