package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import io.nd4rs.internal.buffer.Placement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.regularization.L1Regularization;
import org.nd4j.linalg.learning.regularization.L2Regularization;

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

    private static double penalty(INDArray weights) {
        return new L1Regularization(1).score(weights, 0, 0) + new L2Regularization(1).score(weights, 0, 0);
    }

    private static double[] penalties(List<INDArray> layers) {
        return layers.stream().mapToDouble(WaitsTest::penalty).toArray();
    }

    @Test
    void theNormsOfANetworksPenaltiesComeBackTogetherAndAreNeverStale() {
        // The zeros give them a storage of their own.
        INDArray parameters =
                Nd4j.hstack(Nd4j.createFromArray(new float[][] {{3, -4}, {6, 8}, {0, 1}}), Nd4j.zeros(3, 100));
        List<INDArray> layers = List.of(parameters.getRow(0), parameters.getRow(1), parameters.getRow(2));
        assertArrayEquals(new double[] {19.5, 64, 1.5}, penalties(layers));
        parameters.muli(2);
        assertTrue(waitsDuring(() -> assertArrayEquals(new double[] {64, 228, 4}, penalties(layers))) <= 1);

        assertEquals(64, penalty(layers.get(0)));
        layers.get(1).putScalar(0, 0);
        assertEquals(144, penalty(layers.get(1)));
        assertArrayEquals(new double[] {64, 4, 144}, penalties(List.of(layers.get(0), layers.get(2), layers.get(1))));
    }
}
