package io.nd4rs.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.Nd4jRust;
import io.nd4rs.internal.buffer.Placement;
import io.nd4rs.internal.jni.Native;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What lies only on a GPU takes none of the host's memory, and is collected by the card's measure. */
@Tag("simulator")
class MemoryAccountTest {
    private static final int MB = 1 << 20;

    private static void runOnCardOf(int megabytes, Class<?> main) throws Exception {
        ChildJvm.run(
                Map.of("ND4RS_SIMULATED_BYTES", Long.toString((long) megabytes * MB)),
                main,
                "-Dnd4rs.device=cuda",
                "-Dnd4rs.maxBytes=" + 32 * MB);
    }

    private static INDArray zerosOnGpu(int bytes) {
        INDArray array = Nd4j.zeros(DataType.INT8, bytes);
        Placement placement = new Placement(array.data());
        placement.readOnDevice();
        placement.wroteOnDevice();
        return array;
    }

    static final class FillTheCard {
        public static void main(String[] args) {
            List<INDArray> kept = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                kept.add(zerosOnGpu(4 * MB));
            }
            assertEquals(240, Nd4j.getMemoryManager().allocatedMemory(0) / MB);
            assertEquals(0, Native.bytesInUse() / MB);

            new Placement(kept.get(0).data()).readOnHost();
            assertEquals(4, Native.bytesInUse() / MB);
            OutOfMemoryError refusal = assertThrows(
                    OutOfMemoryError.class, () -> kept.forEach(array -> new Placement(array.data()).readOnHost()));
            assertTrue(refusal.getMessage().contains("nd4rs.maxBytes"), refusal::getMessage);
            kept.subList(0, 59).forEach(INDArray::close);
            assertEquals(0, Native.bytesInUse() / MB);
            assertEquals(0, kept.get(59).getInt(4 * MB - 1));
        }
    }

    @Test
    void aSmallHostFillsALargeCard() throws Exception {
        runOnCardOf(256, FillTheCard.class);
    }

    static final class LargeWorkspace {
        public static void main(String[] args) {
            WorkspaceConfiguration settings =
                    WorkspaceConfiguration.builder().initialSize(150 * MB).build();
            try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(settings, "gpu")) {
                zerosOnGpu(100 * MB);
                INDArray small = Nd4j.createFromArray(1f, 2f).muli(3);
                assertEquals(workspace, small.data().getParentWorkspace());
                assertEquals(6, small.getFloat(1));
                assertEquals(2, Native.bytesInUse() / MB);
            }
        }
    }

    @Test
    void onlyThePartOfAWorkspaceThatTheHostUsesCounts() throws Exception {
        runOnCardOf(256, LargeWorkspace.class);
    }

    static final class KeepZeros {
        private static long residentMegabytes() throws Exception {
            return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]) * 4096 / MB;
        }

        public static void main(String[] args) throws Exception {
            float[] batch = new float[MB];
            List<INDArray> kept = new ArrayList<>();
            Nd4j.createFromArray(batch).close();
            long before = residentMegabytes();
            while (kept.size() < 100) {
                Nd4j.createFromArray(batch).close();
                kept.add(Nd4j.zeros(DataType.FLOAT, MB));
            }
            long growth = residentMegabytes() - before;
            assertTrue(growth < 100, growth + " MB for " + kept.size() + " unused arrays");
        }
    }

    @Test
    void unusedArraysDoNotKeepThePagesOfClosedOnes() throws Exception {
        runOnCardOf(256, KeepZeros.class);
    }

    static final class WriteThroughPointer {
        public static void main(String[] args) {
            Nd4j.createFromArray(new float[MB / 4]).close();
            INDArray array = Nd4j.zeros(DataType.FLOAT, MB / 4);
            Placement placement = new Placement(array.data());
            new FloatPointer(placement.hostPointer()).put(7f);
            placement.devicePointer();
            placement.wroteOnHost();
            assertEquals(7, array.getFloat(0));
        }
    }

    @Test
    void aWriteThroughTheHostPointerOutlastsTheFirstUseOfTheGpu() throws Exception {
        runOnCardOf(256, WriteThroughPointer.class);
    }

    static final class FewSurvivors {
        public static void main(String[] args) {
            List<INDArray> all = new ArrayList<>();
            while (all.size() < 900) {
                all.add(zerosOnGpu(MB));
            }
            for (int i = 0; i < all.size(); i++) {
                if (i % 16 != 0) {
                    all.get(i).close();
                }
            }
            Nd4j.getMemoryManager().purgeCaches();
            zerosOnGpu(200 * MB).close();
            String message = assertThrows(OutOfMemoryError.class, () -> zerosOnGpu(800 * MB))
                    .getMessage();
            Matcher figures = Pattern.compile("hold (\\d+) .* (\\d+) are stranded .* (\\d+) are free")
                    .matcher(message);
            assertTrue(figures.find(), message);
            long free = Long.parseLong(figures.group(3));
            assertTrue(free < 800 * MB, message);
            assertEquals(1024 * MB, Long.parseLong(figures.group(1)) + Long.parseLong(figures.group(2)) + free);
            all.forEach(INDArray::close);
        }
    }

    @Test
    void aFewSurvivorsLeaveRoomAndWhatTheyStrandIsNamed() throws Exception {
        runOnCardOf(1024, FewSurvivors.class);
    }

    static final class DropArrays {
        private static long collections() {
            return ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                    .sum();
        }

        public static void main(String[] args) {
            zerosOnGpu(MB);
            long before = collections();
            for (int i = 0; i < 1000; i++) {
                zerosOnGpu(MB + 4096 * (i % 256));
            }
            long collections = collections() - before;
            // That was 1,500 MB, which is six halves of the card.
            assertTrue(collections <= 8, collections + " collections");
            assertEquals(0, Nd4jRust.gpuStatistics().waits(), "The card became full");
        }
    }

    @Test
    void garbageIsCollectedSeldomAndBeforeTheCardIsFull() throws Exception {
        runOnCardOf(500, DropArrays.class);
    }
}
