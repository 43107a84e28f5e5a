package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.internal.jni.Native;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("gpu")
class PrecisionTest {
    private static final int FIRST_GENERATION_WITH_TF32 = 8;

    static final class ProductWithIdentity {
        public static void main(String[] args) {
            // TF32 has no room for the last of these bits.
            INDArray x = Nd4j.valueArrayOf(new long[] {256, 256}, 1 + 0x1p-15, DataType.FLOAT);
            INDArray product = x.mmul(Nd4j.eye(256).castTo(DataType.FLOAT));
            System.out.println("excess " + (product.getDouble(5, 7) - 1) * 0x1p15);
        }
    }

    private static void assertExcess(String expected, String... flags) throws Exception {
        String output = ChildJvm.run(Map.of(), ProductWithIdentity.class, flags);
        assertTrue(output.contains("excess " + expected), output);
    }

    @Test
    void floatProductsKeepEveryBitByDefault() throws Exception {
        assertExcess("1.0", "-Dnd4rs.device=cuda");
    }

    @Test
    void tf32RoundsTheFactors() throws Exception {
        assumeTrue(Native.gpuGeneration(0, true) >= FIRST_GENERATION_WITH_TF32);
        assertExcess("0.0", "-Dnd4rs.device=cuda", "-Dnd4rs.tf32=true");
    }
}
