package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Pages and files go back to every system, each of which needs calls of its own. */
class GivingBackTest {
    private static final long MB = 1 << 20;

    @Test
    void closedArraysLeaveTheProcessThoughTheirNeighboursStay() throws Exception {
        ChildJvm.run(ClosesMost.class, "-Xmx128m", "-Dnd4rs.maxBytes=2g");
    }

    static final class ClosesMost {
        public static void main(String[] args) {
            List<INDArray> arrays = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                arrays.add(Nd4j.ones(DataType.INT8, 8 * MB));
            }
            long full = Processes.residentBytes();
            for (int i = 0; i < arrays.size(); i++) {
                if (i % 6 != 0) {
                    arrays.get(i).close();
                }
            }
            Nd4j.getMemoryManager().purgeCaches();
            long freed = full - Processes.residentBytes();
            assertTrue(freed > 300 * MB, freed + " bytes of 400 MB");
            assertEquals(1, arrays.get(6).minNumber().intValue());
            assertEquals(0, Nd4j.zeros(DataType.INT8, 24 * MB).maxNumber().intValue());
        }
    }

    @Test
    void aDestroyedWorkspacesFileCanBeDeletedWhileAThreadStillWritesThere(@TempDir Path folder)
            throws IOException, InterruptedException {
        for (int round = 0; round < 20; round++) {
            Path file = folder.resolve("mapped");
            WorkspaceConfiguration mapped = WorkspaceConfiguration.builder()
                    .initialSize(MB)
                    .policyLocation(LocationPolicy.MMAP)
                    .policyLearning(LearningPolicy.NONE)
                    .tempFilePath(file.toString())
                    .build();
            MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(mapped, "deleted");
            FloatBuffer stale = Nd4j.ones(DataType.FLOAT, 100_000).data().asNioFloat();
            workspace.close();
            AtomicBoolean isDeleted = new AtomicBoolean();
            CountDownLatch started = new CountDownLatch(1);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                for (int at = 0; !isDeleted.get(); at = (at + 1021) % stale.limit()) {
                    stale.put(at, 2);
                    started.countDown();
                }
            });
            try {
                started.await();
                Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
                Files.delete(file);
            } finally {
                isDeleted.set(true);
            }
            writer.join();
            assertEquals(3, stale.put(0, 3).get(0));
        }
    }
}
