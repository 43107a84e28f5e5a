package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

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
}
