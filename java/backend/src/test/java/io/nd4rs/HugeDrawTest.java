package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("slow")
class HugeDrawTest {
    private static final long EDGE = 1L << 31;
    private static final int BEYOND = 100_000;

    @Test
    void drawsReachTheEndOfAnArrayPastTheRangeOfAnInt() {
        Nd4j.getRandom().setSeed(42);
        try (INDArray huge = Nd4j.create(DataType.BFLOAT16, EDGE + BEYOND)) {
            INDArray tail = huge.get(interval(EDGE, EDGE + BEYOND));
            INDArray values = Nd4j.rand(huge).get(interval(0L, BEYOND)).castTo(DataType.DOUBLE);
            assertEquals(0.5, tail.castTo(DataType.DOUBLE).meanNumber().doubleValue(), 0.005);
            assertTrue(values.distance1(tail.castTo(DataType.DOUBLE)) > 0, "The end repeats the start");
            Nd4j.randn(huge);
            assertEquals(1, tail.castTo(DataType.DOUBLE).stdNumber().doubleValue(), 0.02);
        }
    }
}
