package io.nd4rs.sparse;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.internal.jni.Native;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class SparseMemoryTest {
    private static final int ROWS = 100_000;
    private static final int COLUMNS = 1_000_000;
    private static final int ENTRIES = 1_000_000;

    /** In a JVM of its own, where no other test's arrays are freed meanwhile. */
    @Test
    void memoryFollowsTheEntriesAndComesBack() throws Exception {
        System.out.println(ChildJvm.run(SparseMemoryTest.class));
    }

    /** Counts the heap too, but not the blocks that wait in the pool for any array. */
    private static long bytesInUse() {
        System.gc();
        return Native.bytesInUse()
                + Runtime.getRuntime().totalMemory()
                - Runtime.getRuntime().freeMemory();
    }

    private static void assertSmall(Supplier<SparseArray> maker) {
        long before = bytesInUse();
        try (SparseArray array = maker.get()) {
            long bytes = bytesInUse() - before;
            System.out.println(array + " takes " + bytes + " bytes");
            assertEquals(ENTRIES, array.nnz());
            assertTrue(bytes > 6L * ENTRIES && bytes < 25_000_000, bytes + " bytes");
        }
        assertTrue(bytesInUse() - before < 2_000_000, "close() freed too little");
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long[] coordinates = new long[2 * ENTRIES];
        // Each entry has a column of its own.
        Arrays.setAll(coordinates, i -> i % 2 == 0 ? random.nextInt(ROWS) : i / 2);
        INDArray indices = Nd4j.createFromArray(coordinates).reshape(ENTRIES, 2);
        INDArray values = Nd4j.ones(DataType.DOUBLE, ENTRIES);
        SparseArray coo = Sparse.createSparseCOO(values, indices, ROWS, COLUMNS);
        SparseArray floats = coo.castTo(DataType.FLOAT);
        assertSmall(() -> Sparse.createSparseCOO(values, indices, ROWS, COLUMNS));
        assertSmall(coo::toCsr);
        assertSmall(floats::toCsr);
        assertSmall(() -> {
            SparseArray array = Sparse.zeros(DataType.DOUBLE, ROWS, COLUMNS);
            for (int i = 0; i < coordinates.length; i += 2) {
                array.putScalar(coordinates[i], coordinates[i + 1], 1);
            }
            return array;
        });

        // Together, these copies would take 600 MB.
        for (int copy = 0; copy < 50; copy++) {
            assertEquals(ENTRIES, floats.dup().nnz());
            assertTrue(Native.bytesInUse() < 350_000_000, "arrays that were not closed are not collected");
        }
        Reference.reachabilityFence(new Object[] {coordinates, indices, values, coo});
    }
}
