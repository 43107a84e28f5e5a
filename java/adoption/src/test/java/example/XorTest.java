package example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;

class XorTest {
    @Test
    void theNetworkLearnsOnNd4jRust() {
        assertArrayEquals(new int[] {0, 1, 1, 0}, Xor.learn());
        assertEquals("io.nd4rs.RustBackend", Nd4j.getBackend().getClass().getName());
    }

    @Test
    void theLargeNativeLibrariesAreLeftOut() {
        for (String library : new String[] {"opencv", "openblas", "hdf5"}) {
            assertNull(ClassLoader.getSystemResource("org/bytedeco/" + library));
        }
    }
}
