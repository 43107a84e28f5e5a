package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Which collections are asked for, and that one always comes before an {@link OutOfMemoryError}. */
class CollectionsTest {
    private static final long MB = 1 << 20;

    private static long collections(String collector) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(bean -> bean.getName().equals(collector))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .findAny()
                .orElseThrow();
    }

    @Test
    void aHeapThatHasGrownIsNotCollectedWhole() throws Exception {
        ChildJvm.run(GrownHeap.class, "-XX:+UseG1GC", "-Xmx1g", "-Dnd4rs.maxBytes=1g");
    }

    static final class GrownHeap {
        public static void main(String[] args) {
            INDArray ones = Nd4j.ones(DataType.FLOAT, MB);
            Object[] live =
                    IntStream.range(0, 3_000_000).mapToObj(i -> new long[8]).toArray();
            long wholeBefore = collections("G1 Old Generation");
            // Three times the limit, of which a product now and then leaves the collector time to keep up.
            INDArray square = Nd4j.ones(DataType.FLOAT, 256, 256);
            for (int i = 0; i < 768; i++) {
                assertEquals(i + 1, ones.add(i).getDouble(5));
                square.mmul(square).close();
            }
            assertEquals(wholeBefore, collections("G1 Old Generation"));
            Reference.reachabilityFence(live);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseG1GC", "-XX:+UseParallelGC"})
    void oldGarbageMakesWayForAKernelOnAnInterruptedThreadWithRequestsIgnored(String collector) throws Exception {
        ChildJvm.run(
                OldGarbage.class,
                collector,
                "-Xmx256m",
                "-XX:+DisableExplicitGC",
                "-XX:MaxTenuringThreshold=0",
                "-Dnd4rs.maxBytes=100m");
    }

    static final class OldGarbage {
        static Object ballast;

        private static void leaveOldGarbage() {
            List<INDArray> kept = new ArrayList<>();
            for (int i = 0; i < 15; i++) {
                kept.add(Nd4j.ones(DataType.FLOAT, MB));
            }
            for (int i = 0; i < 10_000; i++) {
                ballast = new byte[64 << 10];
            }
            Reference.reachabilityFence(kept);
        }

        public static void main(String[] args) {
            INDArray square = Nd4j.ones(DataType.FLOAT, 2800, 2800);
            leaveOldGarbage();
            Thread.currentThread().interrupt();
            // Java allocates nothing here: the kernel copies the operand that its output overlaps.
            assertEquals(2, square.addi(square.transpose()).getDouble(5));
            assertTrue(Thread.interrupted());

            leaveOldGarbage();
            assertEquals(3, square.add(1).getDouble(5));
        }
    }

    @Test
    void threadsThatShareATightLimitAreNeverRefused() throws Exception {
        ChildJvm.run(Crowd.class, "-Xmx256m", "-Dnd4rs.maxBytes=100m");
    }

    static final class Crowd {
        public static void main(String[] args) throws Exception {
            INDArray ones = Nd4j.ones(DataType.FLOAT, MB);
            Churn.onThreads(8, thread -> {
                for (int i = 0; i < 100; i++) {
                    assertEquals(i + 2, ones.add(i).add(1).getDouble(5));
                }
            });
        }
    }
}
