package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What the pool costs the process, as the system counts it. */
@EnabledOnOs(OS.LINUX)
class PoolTest {
    private static final long MB = 1 << 20;

    /** All growth of the process is then native. */
    private static final String[] FIXED_HEAP = {"-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"};

    @Test
    void holesBetweenArraysTakeNoMappings() throws Exception {
        ChildJvm.run(Holes.class, "-Dnd4rs.maxBytes=12g");
    }

    static final class Holes {
        public static void main(String[] args) {
            List<INDArray> arrays = new ArrayList<>();
            for (int i = 0; i < 140_000; i++) {
                arrays.add(Nd4j.create(DataType.FLOAT, 128, 128));
            }
            for (int i = 0; i < arrays.size(); i += 2) {
                arrays.set(i, null).close();
            }
            System.gc();
            Nd4j.getMemoryManager().purgeCaches();
            assertTrue(Processes.mappings() < 1000, Processes.mappings() + " mappings");
            assertEquals(128.0 * 128, arrays.get(777).addi(1).sumNumber());
        }
    }

    @Test
    void aSteadyLoopStopsFaultingAndAnIdleProcessGivesAllBack() throws Exception {
        ChildJvm.run(LoopsAndRests.class, FIXED_HEAP);
    }

    static final class LoopsAndRests {
        /** About 600 MB, in many sizes. */
        private static void step() {
            Random random = new Random(1);
            List<INDArray> activations = new ArrayList<>();
            for (int i = 0; i < 400; i++) {
                activations.add(Nd4j.ones(DataType.FLOAT, 1 + random.nextInt(i % 8 == 0 ? 4_000_000 : 300_000)));
            }
            activations.forEach(INDArray::close);
        }

        public static void main(String[] args) {
            Nd4j.ones(1).addi(1);
            long before = Processes.residentBytes();
            for (int i = 0; i < 5; i++) {
                step();
            }
            long faults = Processes.pageFaults();
            for (int i = 0; i < 5; i++) {
                step();
            }
            // A step touches 50,000 ordinary pages. The compiler's own faults are in the count too.
            long faultsPerStep = (Processes.pageFaults() - faults) / 5;
            assertTrue(faultsPerStep < 2000, faultsPerStep + " faults a step");
            assertTrue(Native.bytesPooled() > 400 * MB);
            assertTrue(Nd4j.getMemoryManager().allocatedMemory(0) < 20 * MB, "pooled bytes count as allocated");

            for (int i = 0; i < 25; i++) {
                Nd4j.ones(DataType.FLOAT, MB);
            }
            Processes.await(
                    () -> Native.bytesInUse() + Native.bytesPooled() < 20 * MB
                            && Processes.residentBytes() < before + 100 * MB,
                    "the pool or the last garbage stays");
        }
    }

    @Test
    void arraysThatKeepGrowingDoNotPileUp() throws Exception {
        ChildJvm.run(Grows.class, FIXED_HEAP);
    }

    static final class Grows {
        public static void main(String[] args) {
            Nd4j.ones(1).addi(1);
            long before = Processes.residentBytes();
            INDArray last = Nd4j.ones(DataType.INT8, MB);
            while (last.length() < 100 * MB) {
                INDArray next = Nd4j.ones(DataType.INT8, last.length() + 3 * MB);
                last.close();
                last = next;
            }
            long growth = Processes.peakResidentBytes() - before;
            assertTrue(growth < 450 * MB, growth + " bytes for 200 MB of arrays");
        }
    }
}
