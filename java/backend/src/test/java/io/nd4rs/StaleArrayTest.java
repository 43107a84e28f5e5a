package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.common.util.SerializationUtils;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.AsyncDataSetIterator;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.ViewIterator;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.profiler.ProfilerConfig;
import org.nd4j.serde.binary.BinarySerde;

/** An array from a workspace's earlier cycle has its own values, or none. */
@SuppressWarnings("try") // A scope is used by being open.
class StaleArrayTest {
    private static MemoryWorkspace workspace(long bytes, ResetPolicy reset) {
        return Nd4j.getWorkspaceManager()
                .createNewWorkspace(
                        WorkspaceConfiguration.builder()
                                .initialSize(bytes)
                                .policyAllocation(AllocationPolicy.STRICT)
                                .policyLearning(LearningPolicy.NONE)
                                .policyReset(reset)
                                .build(),
                        "cycling");
    }

    private static void checkScopes(boolean isOn) {
        Nd4j.getExecutioner()
                .setProfilingConfig(
                        ProfilerConfig.builder().checkWorkspaces(isOn).build());
    }

    @AfterEach
    void restore() {
        checkScopes(true);
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    private static List<Executable> uses(INDArray array, File file) {
        DataBuffer buffer = array.data();
        return List.of(
                () -> array.getDouble(0),
                () -> array.putScalar(0, -5),
                array::toString,
                () -> array.ravel().toFloatVector(),
                () -> array.getRow(0).getLong(1),
                () -> array.transpose().assign(-5),
                array::sumNumber,
                array::dup,
                array::detach,
                () -> array.castTo(DataType.DOUBLE),
                () -> array.mmul(array.transpose()),
                () -> Nd4j.rand(array),
                () -> Nd4j.toByteArray(array),
                () -> Nd4j.toNpyByteArray(array),
                () -> Nd4j.writeAsNumpy(array, file),
                () -> BinarySerde.toByteBuffer(array),
                () -> SerializationUtils.toByteArray(array),
                () -> Nd4j.getCompressor().compress(array),
                () -> buffer.getFloat(0),
                () -> buffer.put(0, -5),
                () -> buffer.assign(-5),
                () -> buffer.setData(new float[] {-5}),
                () -> buffer.reallocate(99),
                () -> buffer.write(new ByteArrayOutputStream()),
                buffer::asFloat,
                buffer::asNio,
                buffer::pointer,
                buffer::indexer,
                buffer::dup);
    }

    @ParameterizedTest
    @EnumSource(ResetPolicy.class)
    void noRouteReachesTheArrayThatHasItsPlace(ResetPolicy reset, @TempDir Path folder) {
        MemoryWorkspace workspace = workspace(32, reset);
        INDArray stale;
        INDArray view;
        try (MemoryWorkspace scope = workspace.notifyScopeEntered()) {
            stale = Nd4j.createFromArray(1f, 1f, 1f, 1f).reshape(2, 2);
            view = stale.get(NDArrayIndex.interval(1, 2), NDArrayIndex.all());
        }
        try (MemoryWorkspace scope = workspace.notifyScopeEntered()) {
            INDArray sevens = Nd4j.createFromArray(7f, 7f, 7f, 7f);
            try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
                for (boolean checksScopes : new boolean[] {true, false}) {
                    checkScopes(checksScopes);
                    for (INDArray array : List.of(stale, view)) {
                        for (Executable use :
                                uses(array, folder.resolve("saved").toFile())) {
                            Throwable refusal = assertThrows(RuntimeException.class, use);
                            assertTrue(refusal.getMessage().contains("cycling"), refusal::toString);
                        }
                    }
                }
            }
            assertArrayEquals(new float[] {7, 7, 7, 7}, sevens.data().asFloat());
        }
    }

    /** The test keeps its own map of who last had each of the workspace's 32-byte units. */
    @ParameterizedTest
    @EnumSource(ResetPolicy.class)
    void anArrayLastsExactlyUntilItsPlaceIsTaken(ResetPolicy reset) {
        int[] holders = new int[40];
        MemoryWorkspace workspace = workspace(32L * holders.length, reset);
        List<INDArray> arrays = new ArrayList<>();
        List<Integer> starts = new ArrayList<>();
        Random random = new Random(1);
        for (int cycle = 0; cycle < 40; cycle++) {
            try (MemoryWorkspace scope = workspace.notifyScopeEntered()) {
                for (int left = random.nextInt(6); left > 0; left--) {
                    int units = 1 + random.nextInt(8);
                    INDArray array = Nd4j.create(DataType.INT32, 8L * units).putScalar(0, arrays.size());
                    int end = (int) workspace.getPrimaryOffset() / 32;
                    Arrays.fill(holders, end - units, end, arrays.size());
                    starts.add(end - units);
                    arrays.add(array);
                }
            }
            for (int i = 0; i < arrays.size(); i++) {
                INDArray array = arrays.get(i);
                if (holders[starts.get(i)] == i) {
                    assertEquals(i, array.getInt(0));
                } else {
                    assertThrows(IllegalStateException.class, () -> array.getInt(0));
                }
            }
        }
    }

    @Test
    void prefetchedBatchesAreRightInTheirTurnAndRefusedOnceTheRingHasPassed() {
        int batches = 40;
        INDArray numbers = Nd4j.linspace(DataType.FLOAT, 0.0, 1.0, batches).reshape(batches, 1);
        DataSetIterator source = new ViewIterator(new DataSet(numbers, numbers), 1) {
            @Override
            public DataSet next() {
                DataSet row = super.next();
                INDArray wide = Nd4j.create(DataType.FLOAT, 1, 1 << 18)
                        .assign(row.getFeatures().getFloat(0));
                return new DataSet(wide, row.getLabels().dup());
            }
        };
        AsyncDataSetIterator prefetching = new AsyncDataSetIterator(source, 2, true);
        List<DataSet> kept = new ArrayList<>();
        while (prefetching.hasNext()) {
            DataSet batch = prefetching.next();
            assertEquals(kept.size(), batch.getFeatures().maxNumber().intValue());
            assertEquals(kept.size(), batch.getLabels().getInt(0));
            kept.add(batch);
        }
        prefetching.shutdown();
        assertEquals(batches - 1, kept.get(batches - 1).getFeatures().getInt(0));
        assertThrows(
                IllegalStateException.class, () -> kept.get(2).getFeatures().maxNumber());
    }
}
