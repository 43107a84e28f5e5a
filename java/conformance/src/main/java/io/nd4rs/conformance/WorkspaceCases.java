package io.nd4rs.conformance;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.MirroringPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Workspaces under each policy, arrays that move between them, and the profiler's statistics. */
@SuppressWarnings("try") // A scope is used by being open.
final class WorkspaceCases {
    private static final int CYCLES = 24;

    private WorkspaceCases() {}

    static void addTo(Suite suite) {
        for (LearningPolicy learning : LearningPolicy.values()) {
            for (ResetPolicy reset : ResetPolicy.values()) {
                for (SpillPolicy spill : SpillPolicy.values()) {
                    for (AllocationPolicy allocation : AllocationPolicy.values()) {
                        for (long initial : new long[] {0, 4096}) {
                            program(
                                    suite,
                                    List.of(learning, reset, spill, allocation, initial)
                                            .toString(),
                                    () -> cycles(WorkspaceConfiguration.builder()
                                            .policyLearning(learning)
                                            .policyReset(reset)
                                            .policySpill(spill)
                                            .policyAllocation(allocation)
                                            .initialSize(initial)
                                            .overallocationLimit(2)
                                            .cyclesBeforeInitialization(3)));
                        }
                    }
                }
            }
        }
        program(
                suite,
                "with bounds",
                () -> cycles(WorkspaceConfiguration.builder().minSize(2048).maxSize(4096)));
        program(suite, "on the host only", () -> cycles(sized().policyMirroring(MirroringPolicy.HOST_ONLY)));
        program(suite, "mapped", () -> cycles(sized().policyLocation(LocationPolicy.MMAP)));
        for (DebugMode mode : DebugMode.values()) {
            program(suite, "in mode " + mode, () -> {
                Nd4j.getWorkspaceManager().setDebugMode(mode);
                return cycles(sized());
            });
        }
        program(suite, "nested and borrowed", WorkspaceCases::nested);
        program(suite, "scope checks", WorkspaceCases::leaks);
        move(suite, "detach", Suite.ALL_TYPES, INDArray::detach);
        // nd4j-native's leverage copies into a buffer of the default type.
        move(suite, "leverage", List.of(DataType.FLOAT), INDArray::leverage);
        move(suite, "leverageTo", Suite.ALL_TYPES, array -> array.leverageTo("outer"));
        move(suite, "leverageOrDetach", Suite.REALS, array -> array.leverageOrDetach("absent"));
        move(suite, "migrate", Suite.ALL_TYPES, array -> {
            try (MemoryWorkspace outer = workspace("outer").notifyScopeBorrowed()) {
                return array.migrate();
            }
        });
        // nd4j-native cannot make an empty array in a workspace.
        suite.expect("workspace (detach|leverage\\w*|migrate) \\w+ \\[EMPTY]", in -> List.of("detached", in.any()));
        suite.op(
                "noop",
                Suite.REALS,
                in -> Nd4j.exec(DynamicCustomOp.builder("noop")
                        .addInputs(in.exactly(2, 3))
                        .addOutputs(in.exactly(2, 3))
                        .build()));
        suite.op(
                "inspectArray",
                Suite.SIGNED,
                in -> statistics(Nd4j.getExecutioner().inspectArray(in.exactly(3, 11))));
    }

    private static void program(Suite suite, String subject, Supplier<Object> work) {
        suite.program("workspace " + subject, 0, () -> leavingNoWorkspaces(work));
    }

    private static Object leavingNoWorkspaces(Supplier<Object> work) {
        try {
            return work.get();
        } finally {
            Nd4j.getWorkspaceManager().setDebugMode(DebugMode.DISABLED);
            Nd4j.getMemoryManager().setCurrentWorkspace(null);
            // Not destroyAllWorkspacesForCurrentThread, which collects garbage each time.
            for (String id : List.of("cycles", "outer", "inner")) {
                Nd4j.getWorkspaceManager().destroyWorkspace(workspace(id));
            }
        }
    }

    private static WorkspaceConfiguration.WorkspaceConfigurationBuilder sized() {
        return WorkspaceConfiguration.builder().initialSize(4096).policyLearning(LearningPolicy.NONE);
    }

    private static MemoryWorkspace workspace(String id) {
        return Nd4j.getWorkspaceManager().getWorkspaceForCurrentThread(sized().build(), id);
    }

    /** Allocates a little, and later more than the workspace has learnt. Returns its accounts at every step. */
    private static Object cycles(WorkspaceConfiguration.WorkspaceConfigurationBuilder configuration) {
        List<Object> seen = new ArrayList<>();
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().createNewWorkspace(configuration.build(), "cycles");
        for (int cycle = 0; cycle < CYCLES; cycle++) {
            try (MemoryWorkspace scope = workspace.notifyScopeEntered()) {
                for (int i = 0; i < (cycle < CYCLES / 3 ? 2 : 7); i++) {
                    INDArray array = Nd4j.create(DataType.FLOAT, 201);
                    seen.add(array.isAttached() + " " + array.getDouble(200));
                    array.putScalar(200, 1);
                }
                seen.add(accounts(workspace));
            } catch (ND4JIllegalStateException full) {
                seen.add(full.getMessage());
            }
            seen.add(accounts(workspace));
        }
        return seen;
    }

    private static String accounts(MemoryWorkspace any) {
        if (!(any instanceof Nd4jWorkspace)) {
            return any.getClass().getSimpleName();
        }
        Nd4jWorkspace workspace = (Nd4jWorkspace) any;
        return String.format(
                "%d bytes, at %d, %d spilled in %d, %d pinned in %d, %d at most",
                workspace.getCurrentSize(),
                workspace.getPrimaryOffset(),
                workspace.getSpilledSize(),
                workspace.getNumberOfExternalAllocations(),
                workspace.getPinnedSize(),
                workspace.getNumberOfPinnedAllocations(),
                workspace.getMaxCycleAllocations());
    }

    private static String home(INDArray array) {
        return array.isAttached() ? array.data().getParentWorkspace().getId() : "detached";
    }

    private static String newArraysHome() {
        return home(Nd4j.create(DataType.FLOAT, 8));
    }

    private static Object nested() {
        List<String> homes = new ArrayList<>();
        try (MemoryWorkspace outer = workspace("outer").notifyScopeEntered()) {
            try (MemoryWorkspace inner = workspace("inner").notifyScopeEntered()) {
                List<Supplier<MemoryWorkspace>> scopes = List.of(
                        outer::notifyScopeBorrowed,
                        inner::notifyScopeEntered,
                        Nd4j.getWorkspaceManager()::scopeOutOfWorkspaces,
                        Nd4j.getMemoryManager()::scopeOutOfWorkspaces);
                for (Supplier<MemoryWorkspace> opening : scopes) {
                    try (MemoryWorkspace scope = opening.get()) {
                        homes.add(newArraysHome());
                    }
                    homes.add(newArraysHome());
                }
                inner.toggleWorkspaceUse(false);
                homes.add(newArraysHome());
                inner.toggleWorkspaceUse(true);
                homes.add(accounts(inner));
            }
            homes.add(newArraysHome() + " " + accounts(outer));
        }
        homes.add(newArraysHome());
        return homes;
    }

    /** Returns which uses of an array are refused after its scope has ended, and in the scope's next cycle. */
    private static Object leaks() {
        INDArray leaked;
        try (MemoryWorkspace scope = workspace("outer").notifyScopeEntered()) {
            leaked = Nd4j.ones(2, 2);
        }
        List<String> verdicts = new ArrayList<>(refusals(leaked));
        try (MemoryWorkspace scope = workspace("outer").notifyScopeEntered()) {
            verdicts.addAll(refusals(leaked));
        }
        return verdicts;
    }

    private static List<String> refusals(INDArray stale) {
        List<UnaryOperator<INDArray>> uses = List.of(
                array -> array.addi(1),
                array -> array.mul(array),
                array -> array.getRow(1).sum(0),
                array -> Nd4j.concat(0, array, array),
                INDArray::dup,
                INDArray::detach,
                INDArray::migrate,
                INDArray::transpose);
        List<String> verdicts = new ArrayList<>(List.of("in scope: " + stale.isInScope()));
        for (UnaryOperator<INDArray> use : uses) {
            try {
                verdicts.add("gives rank " + use.apply(stale).rank());
            } catch (RuntimeException refused) {
                verdicts.add(Failure.of(refused).kind.name());
            }
        }
        return verdicts;
    }

    /** Moves an array out of an inner workspace, which is then overwritten. */
    private static void move(Suite suite, String how, List<DataType> types, UnaryOperator<INDArray> move) {
        suite.op(
                "workspace " + how,
                types,
                in -> leavingNoWorkspaces(() -> {
                    try (MemoryWorkspace outer = workspace("outer").notifyScopeEntered()) {
                        INDArray moved;
                        try (MemoryWorkspace inner = workspace("inner").notifyScopeEntered()) {
                            moved = move.apply(in.any());
                            in.owners().clear();
                        }
                        try (MemoryWorkspace inner = workspace("inner").notifyScopeEntered()) {
                            Nd4j.create(DataType.INT8, 4096);
                        }
                        return List.of(home(moved), moved.detach());
                    }
                }));
    }

    private static Object statistics(INDArrayStatistics found) {
        return List.of(
                found.getMinValue(),
                found.getMaxValue(),
                found.getMeanValue(),
                found.getStdDevValue(),
                found.getCountZero(),
                found.getCountPositive(),
                found.getCountNegative());
    }
}
