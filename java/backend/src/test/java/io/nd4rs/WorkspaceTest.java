package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.ProfilerConfig;

@SuppressWarnings("try") // A scope is used by being open.
class WorkspaceTest {
    private static final WorkspaceConfiguration LEARNING = WorkspaceConfiguration.builder()
            .policyLearning(LearningPolicy.FIRST_LOOP)
            .policySpill(SpillPolicy.REALLOCATE)
            .build();

    private static MemoryWorkspace open(WorkspaceConfiguration configuration, String id) {
        return Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, id);
    }

    @AfterEach
    void destroyWorkspaces() {
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    @Test
    void aWorkspaceLearnsItsSizeAndThenReusesZeroedMemory() {
        Set<Long> addresses = new HashSet<>();
        for (int cycle = 0; cycle < 4; cycle++) {
            try (MemoryWorkspace scope = open(LEARNING, "learning")) {
                INDArray array = Nd4j.zeros(10_000);
                assertTrue(array.isAttached());
                assertEquals(10_000.0, array.addi(1).sumNumber());
                assertEquals(cycle > 0, scope.getCurrentSize() >= 40_000);
                if (cycle > 0) {
                    addresses.add(array.data().address());
                }
            }
        }
        assertEquals(1, addresses.size());
    }

    @Test
    void anArrayThatOutlivesItsScopeIsRefusedUnlessDetached() {
        WorkspaceConfiguration sized = WorkspaceConfiguration.builder()
                .initialSize(1 << 20)
                .policyLearning(LearningPolicy.NONE)
                .build();
        INDArray leaked;
        INDArray detached;
        try (MemoryWorkspace scope = open(sized, "sized")) {
            leaked = Nd4j.ones(3, 3).getRow(1);
            detached = leaked.detach();
        }
        assertTrue(assertThrows(ND4JIllegalStateException.class, () -> leaked.addi(1))
                .getMessage()
                .contains("leaked workspace pointer"));
        try (MemoryWorkspace scope = open(sized, "sized")) {
            assertTrue(assertThrows(ND4JIllegalStateException.class, leaked::sumNumber)
                    .getMessage()
                    .contains("outdated"));
        }
        long before = Native.bytesInUse();
        Nd4j.getWorkspaceManager().getWorkspaceForCurrentThread("sized").destroyWorkspace();
        assertTrue(before - Native.bytesInUse() >= 1 << 20);
        assertThrows(IllegalStateException.class, () -> leaked.getDouble(0));
        assertEquals(3.0, detached.sumNumber());
    }

    @Test
    void leverageKeepsTheType() {
        try (MemoryWorkspace outer = open(LEARNING, "outer")) {
            INDArray raised;
            try (MemoryWorkspace inner = open(LEARNING, "inner")) {
                raised = Nd4j.createFromArray(0.1, 0.2).leverage();
            }
            assertSame(outer, raised.data().getParentWorkspace());
            assertArrayEquals(new double[] {0.1, 0.2}, raised.toDoubleVector());
        }
    }

    @Test
    void anArrayThatDoesNotFitTheRestOfARingStartsItAgain() {
        try (MemoryWorkspace ring =
                open(fixed(1000).policyReset(ResetPolicy.ENDOFBUFFER_REACHED).build(), "wraps")) {
            long first = Nd4j.create(DataType.FLOAT, 150).data().address();
            INDArray second = Nd4j.create(DataType.FLOAT, 150).addi(2);
            assertEquals(first, second.data().address());
            assertEquals(2, second.getFloat(149));
            assertEquals(ring, second.data().getParentWorkspace());
        }
    }

    @Test
    void aCircularWorkspaceWrapsAndKeepsItsRecentArrays() {
        WorkspaceConfiguration ring = WorkspaceConfiguration.builder()
                .policyReset(ResetPolicy.ENDOFBUFFER_REACHED)
                .policyLearning(LearningPolicy.FIRST_LOOP)
                .policyAllocation(AllocationPolicy.OVERALLOCATE)
                .policySpill(SpillPolicy.REALLOCATE)
                .overallocationLimit(3)
                .build();
        INDArray previous = Nd4j.zeros(1);
        for (int cycle = 1; cycle < 60; cycle++) {
            INDArray next;
            try (MemoryWorkspace scope = open(ring, "ring")) {
                next = Nd4j.valueArrayOf(cycle < 20 ? 1000 : 5000, (double) cycle);
            }
            assertEquals(cycle - 1.0, previous.meanNumber());
            previous = next;
        }
        assertTrue(previous.data().getParentWorkspace().getCurrentSize() < 10 * 20_000);
    }

    @Test
    void aMappedWorkspaceWritesItsFile(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("mapped"), new byte[4096]);
        WorkspaceConfiguration mapped = WorkspaceConfiguration.builder()
                .policyLocation(LocationPolicy.MMAP)
                .policyLearning(LearningPolicy.NONE)
                .tempFilePath(file.toString())
                .build();
        try (MemoryWorkspace scope = open(mapped, "mapped")) {
            Nd4j.createFromArray(new byte[] {1, 2, 3});
        }
        assertArrayEquals(new byte[] {1, 2, 3, 0}, Arrays.copyOf(Files.readAllBytes(file), 4));
    }

    private static WorkspaceConfiguration.WorkspaceConfigurationBuilder fixed(long bytes) {
        return WorkspaceConfiguration.builder()
                .initialSize(bytes)
                .policyAllocation(AllocationPolicy.STRICT)
                .policyLearning(LearningPolicy.NONE);
    }

    @Test
    void aMappedFileIsThereForTheNextWorkspace(@TempDir Path folder) {
        String file = folder.resolve("mapped").toString();
        for (long initialSize : new long[] {1 << 16, 0}) {
            WorkspaceConfiguration mapped = fixed(initialSize)
                    .policyLocation(LocationPolicy.MMAP)
                    .tempFilePath(file)
                    .build();
            try (MemoryWorkspace scope = open(mapped, "mapped")) {
                INDArray array = Nd4j.createUninitialized(DataType.FLOAT, 1000).addi(1);
                assertEquals(initialSize > 0 ? 1000.0 : 2000.0, array.sumNumber());
            }
            destroyWorkspaces();
        }
    }

    @Test
    void aMappedFileKeepsItsContentsWhateverTheInitialSize(@TempDir Path folder) throws IOException {
        byte[] contents = new byte[4099];
        new Random(1).nextBytes(contents);
        for (int initialSize : new int[] {0, contents.length, contents.length + 1, 1 << 20}) {
            Path file = Files.write(folder.resolve("mapped" + initialSize), contents);
            WorkspaceConfiguration.WorkspaceConfigurationBuilder mapped =
                    fixed(initialSize).policyLocation(LocationPolicy.MMAP).tempFilePath(file.toString());
            try (MemoryWorkspace scope = open(mapped.build(), "mapped" + initialSize)) {
                INDArray array = Nd4j.createUninitialized(DataType.INT8, contents.length);
                assertArrayEquals(contents, array.data().asBytes());
                assertTrue(Nd4j.create(DataType.FLOAT, 0).isEmpty());
            }
            byte[] lengthened = Arrays.copyOf(contents, Math.max(initialSize, contents.length));
            assertArrayEquals(lengthened, Files.readAllBytes(file));
            mapped.initialSize(2 << 20).policyLearning(LearningPolicy.FIRST_LOOP);
            assertThrows(IllegalArgumentException.class, () -> open(mapped.build(), "refused"));
            assertArrayEquals(lengthened, Files.readAllBytes(file));
        }
    }

    @Test
    void noStaleArrayOrPointerReachesUnmappedMemory() {
        int length = 1 << 21;
        for (WorkspaceConfiguration.WorkspaceConfigurationBuilder kind : List.of(
                fixed(8L * length),
                fixed(0),
                fixed(8L * length).policyLocation(LocationPolicy.MMAP),
                fixed(8L * length).policyReset(ResetPolicy.ENDOFBUFFER_REACHED))) {
            INDArray stale;
            try (MemoryWorkspace scope = open(kind.build(), "stale")) {
                stale = Nd4j.ones(DataType.FLOAT, 2, length / 2).getRow(1);
            }
            FloatBuffer nio = stale.data().asNioFloat();
            boolean isCircular = kind.build().getPolicyReset() == ResetPolicy.ENDOFBUFFER_REACHED;
            destroyWorkspaces();
            Nd4j.getMemoryManager().purgeCaches();
            Nd4j.getExecutioner()
                    .setProfilingConfig(
                            ProfilerConfig.builder().checkWorkspaces(false).build());
            try {
                if (isCircular) {
                    assertEquals(length / 2.0, stale.sumNumber());
                } else {
                    Refusals.assertRefused("released", stale::sumNumber);
                    assertThrows(IllegalStateException.class, () -> stale.putScalar(5, 2));
                }
            } finally {
                Nd4j.getExecutioner()
                        .setProfilingConfig(ProfilerConfig.builder().build());
            }
            assertEquals(7, nio.put(nio.limit() - 1, 7).get(nio.limit() - 1));
        }
    }

    @Test
    void anArrayLargerThanARingSpillsOrIsRefused() {
        WorkspaceConfiguration.WorkspaceConfigurationBuilder ring =
                fixed(1000).policyReset(ResetPolicy.ENDOFBUFFER_REACHED);
        try (MemoryWorkspace scope = open(ring.policySpill(SpillPolicy.EXTERNAL).build(), "spills")) {
            assertEquals(250.0, Nd4j.ones(250).sumNumber());
        }
        try (MemoryWorkspace scope = open(ring.policySpill(SpillPolicy.FAIL).build(), "fails")) {
            Refusals.assertRefused("has 1000 bytes in all", () -> Nd4j.zeros(250));
        }
    }

    @Test
    void anEmptyArrayNeedsNoBlock() {
        try (MemoryWorkspace scope = open(LEARNING, "learning")) {
            assertArrayEquals(
                    new long[] {0, 3}, Nd4j.create(DataType.FLOAT, 0, 3).shape());
            assertTrue(Nd4j.empty().migrate().isEmpty());
        }
    }

    @Test
    void blocksAreAccountedFor() {
        LongSupplier tracked = () -> AllocationsTracker.getInstance().bytesOnDevice(AllocationKind.WORKSPACE, 0);
        long size = 1L << 30;
        MemoryWorkspace workspace =
                Nd4j.getWorkspaceManager().createNewWorkspace(fixed(size).build(), "tracked");
        // Other tests' workspaces are far smaller, and may be collected meanwhile.
        assertEquals(1, tracked.getAsLong() / size);
        workspace.destroyWorkspace();
        assertEquals(0, Math.floorDiv(tracked.getAsLong(), size));
    }

    @Test
    void collectClosesOnlyWhatOwnsItsMemory() {
        INDArray owner = Nd4j.ones(1000);
        INDArray view = Nd4j.ones(2, 1000).getRow(1);
        Nd4j.getMemoryManager().collect(owner, view);
        assertTrue(owner.wasClosed());
        assertEquals(1000.0, view.sumNumber());
    }
}
