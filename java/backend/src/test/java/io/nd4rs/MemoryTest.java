package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class MemoryTest {
    private static final long MB = 1 << 20;

    private static long nativeBytes() {
        return Nd4j.getMemoryManager().allocatedMemory(0);
    }

    @Test
    void tenMillionSmallArraysOfWhichOneIn200IsKeptStayUnder300Megabytes() throws Exception {
        // A fixed heap, touched in advance, makes all growth of the process native. A large one collects seldom by
        // itself.
        System.out.println(ChildJvm.run(SmallArrays.class, "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"));
        System.out.println(ChildJvm.run(SmallArrays.class, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
    }

    static final class SmallArrays {
        public static void main(String[] args) {
            INDArray ones = Nd4j.ones(3, 7);
            List<INDArray> kept = new ArrayList<>();
            long before = Processes.residentBytes();
            long peak = 0;
            for (int i = 0; i < 10_000_000; i++) {
                INDArray array = ones.mul(i);
                if (i % 200 == 0) {
                    kept.add(array);
                }
                if (i % 10_000 == 0) {
                    peak = Math.max(peak, Math.max(nativeBytes(), Processes.residentBytes() - before));
                }
            }
            System.out.println("Peak native memory: " + peak / MB + " MB");
            assertTrue(peak < 300_000_000, peak + " bytes");
            for (int i = 0; i < kept.size(); i++) {
                assertEquals(200.0 * i, kept.get(i).getDouble(2, 6));
            }
        }
    }

    @Test
    void unclosedTemporariesAreCollected() {
        INDArray ones = Nd4j.ones(1 << 20);
        long before = nativeBytes();
        for (int i = 0; i < 1000; i++) {
            assertEquals(i + 1, ones.add(i).getDouble(5));
            assertTrue(nativeBytes() - before < 1000 * MB, "4 GB of temporaries are piling up");
        }
    }

    @Test
    void closeGivesTheMemoryBackAtOnce() {
        INDArray large = Nd4j.ones(100 * MB);
        long before = nativeBytes();
        large.close();
        assertTrue(before - nativeBytes() >= 400 * MB);
        large.close();
        large.data().close();
    }

    @Test
    void closingAGigabyteReturnsItToTheSystem() {
        Nd4j.getMemoryManager().purgeCaches();
        INDArray large = Nd4j.ones(DataType.FLOAT, 256 * MB);
        long before = Processes.residentBytes();
        large.close();
        assertTrue(before - Processes.residentBytes() > 1000 * MB);
    }

    @Test
    void aClosedArrayAndItsViewsRefuseEveryUse() {
        for (long columns : new long[] {4, 1 << 20}) {
            INDArray parent = Nd4j.ones(2, columns);
            INDArray row = parent.getRow(1);
            parent.close();
            assertTrue(row.wasClosed());
            assertThrows(IllegalStateException.class, () -> row.getDouble(3));
            assertThrows(IllegalStateException.class, () -> row.putScalar(3, 2));
            assertThrows(IllegalStateException.class, row::sumNumber);
            assertThrows(IllegalStateException.class, () -> Nd4j.ones(columns).addi(row));
            assertThrows(IllegalStateException.class, () -> parent.data().pointer());
        }
    }

    @Test
    void closingDuringAnOpGivesTheRightSumOrAnException() {
        for (int round = 0; round < 40; round++) {
            INDArray ones = Nd4j.ones(DataType.DOUBLE, 1 << 22);
            CompletableFuture<Number> sum = CompletableFuture.supplyAsync(ones::sumNumber);
            long closeAt = System.nanoTime() + round * 50_000L;
            while (System.nanoTime() < closeAt) {
                Thread.onSpinWait();
            }
            ones.close();
            // This would take the closed block over, were it not pinned.
            Nd4j.zeros(DataType.DOUBLE, 1 << 22).close();
            assertTrue(sum.handle((value, failure) -> failure == null
                            ? value.equals(0x1p22)
                            : failure.getMessage().contains("closed"))
                    .join());
        }
    }

    @Test
    void elementAccessThatRacesWithACloseReachesNoOtherArray() {
        for (int round = 0; round < 3000; round++) {
            INDArray sevens = Nd4j.valueArrayOf(new long[] {round % 2 == 0 ? 1000 : 20_000}, 7f);
            long length = sevens.length();
            boolean writes = round % 3 > 0;
            AtomicBoolean hasStarted = new AtomicBoolean();
            CompletableFuture<Void> racer =
                    CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
                        while (true) {
                            if (writes) {
                                sevens.data().put(0, 7f);
                            } else {
                                assertEquals(7, sevens.data().getDouble(0));
                            }
                            hasStarted.lazySet(true);
                        }
                    }));
            while (!hasStarted.get() && !racer.isDone()) {
                LockSupport.parkNanos(1000);
            }
            sevens.close();
            try (INDArray zeros = Nd4j.create(DataType.FLOAT, length)) {
                racer.join();
                assertEquals(0, zeros.getDouble(0));
            }
        }
    }

    @Test
    void exportedPointersAndNioViewsKeepTheirMemory() {
        FloatPointer pointer = new FloatPointer(Nd4j.ones(1 << 20).data().addressPointer());
        FloatBuffer view = Nd4j.ones(1 << 20).data().asNioFloat();
        for (int i = 0; i < 3; i++) {
            System.gc();
            Nd4j.zeros(1 << 20);
            Nd4j.getMemoryManager().purgeCaches();
        }
        assertEquals(1 << 20, pointer.limit());
        assertEquals(1, pointer.get((1 << 20) - 1));
        assertEquals(1, view.get((1 << 20) - 1));
    }

    @Test
    void reusedMemoryIsZeroedForNewArrays() {
        for (long length : new long[] {100, 1000, 100_000}) {
            Nd4j.ones(length).close();
            assertEquals(0.0, Nd4j.zeros(length).sumNumber());
        }
    }

    @Test
    void elementsPastTwoToThe31AreReached() {
        try (INDArray huge = Nd4j.create(DataType.INT8, 3, 1L << 30)) {
            huge.putScalar(2, (1L << 30) - 1, 5);
            assertEquals(5, huge.getDouble(3 * (1L << 30) - 1));
            assertEquals(
                    5.0, huge.get(all(), interval((1L << 30) - 9, 1L << 30)).sumNumber());
        }
    }
}
