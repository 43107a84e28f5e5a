package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.internal.buffer.Placement;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The host waits for a GPU only when it needs a result. */
@Tag("gpu")
class WaitsTest {
    private static long waitsDuring(Runnable work) {
        GpuStatistics before = Nd4jRust.gpuStatistics();
        work.run();
        return Nd4jRust.gpuStatistics().since(before).waits();
    }

    /** Leaves the GPU with the only current copy. */
    private static void upload(INDArray array) {
        Placement placement = new Placement(array.data());
        placement.readOnDevice();
        placement.wroteOnDevice();
    }

    @Test
    void commitDoesNotWaitAndSynchronizeDoes() {
        INDArray array = Nd4j.zeros(DataType.FLOAT, 1000);
        assertEquals(0, waitsDuring(() -> {
            array.addi(1);
            Nd4j.getExecutioner().commit();
        }));
        assertEquals(1, waitsDuring(Nd4jRust::synchronize));
        assertEquals(1, array.getFloat(999));
    }

    @Test
    void aBatchOfImagesGoesUpWithoutWaitingAndComesDownInAPipeline() {
        int[] values = new Random(1).ints(64 * 3 * 224 * 224).toArray();
        INDArray batch = Nd4j.createFromArray(values);
        Nd4jRust.synchronize();
        Nd4j.zeros(DataType.FLOAT, 1000).addi(1);
        assertEquals(0, waitsDuring(() -> upload(batch)));
        long waits = waitsDuring(() -> assertArrayEquals(values, batch.data().asInt()));
        assertTrue(waits <= 5, waits + " waits for 19 pieces");
    }

    @Test
    void copiesLargerThanThePinnedMemoryArriveWhole() {
        int[] values = new Random(2).ints(40_000_001).toArray();
        INDArray array = Nd4j.createFromArray(values);
        Nd4jRust.synchronize();
        long waits = waitsDuring(() -> upload(array));
        assertTrue(waits <= 1, waits + " waits");
        assertArrayEquals(values, array.data().asInt());
    }
}
