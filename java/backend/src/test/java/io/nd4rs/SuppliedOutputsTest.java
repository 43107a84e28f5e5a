package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** Ops with costly plans, whose new outputs are made while the plan waits. */
class SuppliedOutputsTest {
    private static INDArray[] unique(INDArray values) {
        return Nd4j.exec(DynamicCustomOp.builder("unique").addInputs(values).build());
    }

    private static MemoryWorkspace smallWorkspace(String id) {
        WorkspaceConfiguration small = WorkspaceConfiguration.builder()
                .initialSize(1024)
                .policyAllocation(AllocationPolicy.STRICT)
                .policyLearning(LearningPolicy.NONE)
                .policySpill(SpillPolicy.FAIL)
                .build();
        return Nd4j.getWorkspaceManager().getAndActivateWorkspace(small, id);
    }

    @Test
    void theyAreInTheCurrentWorkspace() {
        INDArray values = Nd4j.createFromArray(7, 3, 7);
        try (MemoryWorkspace workspace = smallWorkspace("supplied")) {
            INDArray[] outputs = unique(values);
            assertSame(workspace, outputs[0].data().getParentWorkspace());
            assertEquals(Nd4j.createFromArray(7, 3), outputs[0]);
        }
    }

    @Test
    void aFailureToAllocateThemPassesThroughTheWaitingCallAndLeavesNothingPinned() {
        INDArray values = Nd4j.zeros(DataType.INT32, 1 << 18);
        try (MemoryWorkspace workspace = smallWorkspace("too small to supply")) {
            assertTrue(workspace.isScopeActive());
            Throwable thrown = assertThrows(ND4JIllegalStateException.class, () -> unique(values));
            assertTrue(Arrays.stream(thrown.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("executeSupplied")));
            assertTrue(thrown.getMessage().contains("Workspace is full"), thrown.getMessage());
        }
        long before = Native.bytesInUse();
        values.close();
        assertTrue(before - Native.bytesInUse() >= 1 << 20);
    }

    @Test
    void theyMayNeedALargerFrame() {
        int parts = 5000;
        INDArray[] outputs = OpCall.of(
                        OpTable.named("dynamic_partition"),
                        Nd4j.createFromArray(1.0, 2.0, 3.0),
                        Nd4j.createFromArray(parts - 1, 0, parts - 1))
                .ints(parts)
                .intoNew();
        assertEquals(parts, outputs.length);
        assertEquals(Nd4j.createFromArray(1.0, 3.0), outputs[parts - 1]);
    }

    @Test
    void theProfilerJudgesThem() {
        INDArray values = Nd4j.createFromArray(1, Double.NaN);
        INDArray segments = Nd4j.createFromArray(0, 0);
        ProfilerConfig before = OpProfiler.getInstance().getConfig();
        Nd4j.getExecutioner()
                .setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
        try {
            Throwable thrown = assertThrows(
                    ND4JIllegalStateException.class, () -> OpCall.of(OpTable.named("segment_sum"), values, segments)
                            .intoNew());
            assertTrue(thrown.getMessage().contains("NaN"), thrown.getMessage());
            assertEquals(Nd4j.create("a", "a"), Nd4j.concat(0, Nd4j.create("a"), Nd4j.create("a")));
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(before);
        }
    }
}
