package io.nd4rs;

import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.OperatingSystemMXBean;
import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class LimitsTest {
    private static final long MB = 1 << 20;

    private static void assertPastTheLimit(long limit, Executable action) {
        String message = assertThrows(OutOfMemoryError.class, action).getMessage();
        assertTrue(message.matches(".*allocate \\d+ bytes: \\d+ are in use, and nd4rs.maxBytes is " + limit), message);
    }

    @Test
    void garbageMakesWayAndOnlyLiveArraysMeetTheLimit() throws Exception {
        ChildJvm.run(FillsTheLimit.class, "-Dnd4rs.maxBytes=100m", "-Dorg.bytedeco.javacpp.maxbytes=9g");
        ChildJvm.run(FillsTheLimit.class, "-Dorg.bytedeco.javacpp.maxbytes=100M", "-XX:+DisableExplicitGC", "-Xmx256m");
    }

    static final class FillsTheLimit {
        public static void main(String[] args) {
            INDArray ones = Nd4j.ones(DataType.FLOAT, 1024, 1024);
            for (int i = 0; i < 200; i++) {
                // Reading an operand that the output overlaps takes a temporary too.
                INDArray sum = ones.add(i);
                assertEquals(2.0 * i + 2, sum.addi(sum.transpose()).getDouble(5));
            }
            assertPastTheLimit(100 * MB, () -> Nd4j.create(DataType.INT8, 101 * MB));
            List<INDArray> kept = new ArrayList<>();
            assertPastTheLimit(100 * MB, () -> {
                while (kept.size() < 100) {
                    kept.add(ones.dup());
                }
            });
            assertTrue(kept.size() >= 22, kept.size() + " arrays of 4 MB");
            kept.forEach(INDArray::close);
            assertEquals(20.0 * MB, Nd4j.ones(DataType.FLOAT, 20 * MB).sumNumber());
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void theDefaultLeavesRoomForTheHeap() {
        long total =
                ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalPhysicalMemorySize();
        long expected = total - Math.min(total / 4, Runtime.getRuntime().maxMemory());
        assertPastTheLimit(expected, () -> Nd4j.create(DataType.INT8, total));
    }

    @Test
    void aRuntimeWithoutManagementBeansGetsThreeTimesItsHeap() throws Exception {
        String modules = "--limit-modules=java.base,java.logging,jdk.unsupported";
        ChildJvm.run(WithoutBeans.class, modules, "-XX:+UseG1GC", "-Xmx128m");
    }

    static final class WithoutBeans {
        public static void main(String[] args) {
            INDArray ones = Nd4j.ones(DataType.FLOAT, MB);
            for (int i = 0; i < 200; i++) {
                assertEquals(i + 1, ones.add(i).getDouble(5));
            }
            assertPastTheLimit(384 * MB, () -> Nd4j.create(DataType.INT8, 383 * MB));
        }
    }

    @Test
    void scratchMemoryFitsUnderTheLimit() throws Exception {
        ChildJvm.run(Scratch.class, "-Dnd4rs.maxBytes=256m", "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch");
    }

    static final class Scratch {
        public static void main(String[] args) {
            Nd4j.ones(1).addi(1);
            try (INDArray bytes = Nd4j.ones(DataType.UINT8, 2, 50_000_000);
                    INDArray largest = bytes.max(0)) {
                assertEquals(1, largest.getInt(49_999_999));
            }
            INDArray values = Nd4j.rand(DataType.FLOAT, 15_000_000);
            assertTrue(op("top_k", values).ints(5).run()[0].minNumber().doubleValue() > 0.999);
            values.muli(100).assign(values.castTo(DataType.INT8));
            assertEquals(100, op("unique", values).run()[0].length());
            assertTrue(Native.peakBytes() <= 257 * MB, Native.peakBytes() + " bytes at the peak");
        }
    }

    @Test
    void aLimitThatIsNoSizeIsNamed() {
        Refusals.assertRefused("nd4rs.maxBytes must be a size", () -> {
            System.setProperty("nd4rs.maxBytes", "lots");
            try {
                MemoryLimit.configured();
            } finally {
                System.clearProperty("nd4rs.maxBytes");
            }
        });
    }

    @Test
    void decompressionFilesAndArgumentsCannotPassTheLimit(@TempDir Path folder) {
        Path npy = folder.resolve("zeros.npy");
        Path npz = folder.resolve("zeros.npz");
        INDArray compressed;
        try (INDArray zeros = Nd4j.create(DataType.DOUBLE, 8 * MB)) {
            ArrayFiles.writeNpy(zeros, npy);
            ArrayFiles.writeNpz(Map.of("zeros", zeros), npz, true);
            compressed = Nd4j.getCompressor().compress(zeros, "GZIP");
        }
        Nd4j.getMemoryManager().invokeGc();
        Nd4j.getMemoryManager().purgeCaches();
        long limit = Nd4j.getMemoryManager().allocatedMemory(0) + 8 * MB;
        Nd4j.getEnvironment().setMaxPrimaryMemory(limit);
        try {
            assertPastTheLimit(limit, () -> Nd4j.createFromNpyFile(npy.toFile()));
            assertPastTheLimit(limit, () -> Nd4j.createFromNpzFile(npz.toFile()));
            assertPastTheLimit(limit, () -> Nd4j.getCompressor().decompress(compressed));
            assertPastTheLimit(
                    limit, () -> op("tile", Nd4j.ones(4)).ints(1L << 30).run());
        } finally {
            Nd4j.getEnvironment().setMaxPrimaryMemory(MemoryLimit.configured());
        }
        assertEquals(8 * MB, Nd4j.createFromNpyFile(npy.toFile()).length());
    }

    @Test
    void anArrayHasUpTo64Axes() {
        long[] shape = new long[65];
        Arrays.fill(shape, 1);
        shape[63] = 2;
        INDArray deep = Nd4j.ones(DataType.FLOAT, Arrays.copyOf(shape, 64));
        assertEquals(4, deep.add(deep).sum(63).getDouble(0));
        Refusals.assertRefused("65 axes, and the most is 64", () -> Nd4j.create(DataType.FLOAT, shape));
    }

    @Test
    void threadsFollowTheQuotaTheVariableAndTheEnvironment() throws Exception {
        // A container's quota reaches a program as this count of processors.
        String quota = "-XX:ActiveProcessorCount=5";
        assertTrue(ChildJvm.run(Map.of("OMP_NUM_THREADS", ""), CountsThreads.class, quota)
                .contains("threads 5 2"));
        assertTrue(ChildJvm.run(Map.of("OMP_NUM_THREADS", "3"), CountsThreads.class, quota)
                .contains("threads 3 2"));
    }

    static final class CountsThreads {
        public static void main(String[] args) {
            int first = Nd4j.getEnvironment().maxThreads();
            Nd4j.getEnvironment().setMaxThreads(2);
            System.out.println("threads " + first + " " + Nd4j.getEnvironment().maxThreads());
        }
    }
}
