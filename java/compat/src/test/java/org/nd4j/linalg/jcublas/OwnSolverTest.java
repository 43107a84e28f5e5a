package org.nd4j.linalg.jcublas;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jna.NativeLibrary;
import io.nd4rs.GpuStatistics;
import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.jita.allocator.enums.AllocationStatus;
import org.nd4j.jita.allocator.impl.AllocationPoint;
import org.nd4j.jita.allocator.impl.AtomicAllocator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.context.CudaContext;

/** A caller's own binding of cuSOLVER works on our arrays, in order with our ops. */
@Tag("gpu")
class OwnSolverTest {
    private final AtomicAllocator allocator = AtomicAllocator.getInstance();
    private final CudaContext context = allocator.getDeviceContext();

    /** The very library that made the handle. The simulator's is part of its driver. */
    private static NativeLibrary loadedSolver() throws IOException {
        String mapping = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.matches(".*/(libcusolver\\.so.*|simulator/libcuda\\.so)"))
                .findFirst()
                .orElseThrow();
        return NativeLibrary.getInstance(mapping.substring(mapping.indexOf('/')));
    }

    private long at(INDArray array) {
        return new CublasPointer(array, context).getDevicePointer().address();
    }

    @Test
    void getrfFactorsAMatrixThatAnOpHasJustMade() throws IOException {
        INDArray a =
                Nd4j.createFromArray(new float[][] {{1, 1}, {2, 6}}).dup('f').muli(2);
        INDArray pivots = Nd4j.create(DataType.INT32, 2);
        INDArray info = Nd4j.scalar(-1);
        long handle = context.getSolverHandle().address();
        int[] room = {0};
        NativeLibrary solver = loadedSolver();

        assertEquals(0, solver.getFunction("cusolverDnSgetrf_bufferSize").invokeInt(new Object[] {
            handle, 2, 2, at(a), 2, room
        }));
        INDArray work = Nd4j.create(DataType.FLOAT, room[0]);
        assertEquals(0, solver.getFunction("cusolverDnSgetrf").invokeInt(new Object[] {
            handle, 2, 2, at(a), 2, at(work), at(pivots), at(info)
        }));
        for (INDArray result : new INDArray[] {a, pivots, info, work}) {
            allocator.registerAction(context, result);
        }

        AllocationPoint point = allocator.getAllocationPoint(a);
        assertEquals(AllocationStatus.DEVICE, point.getAllocationStatus());
        assertNotEquals(
                point.getHostPointer().address(), point.getDevicePointer().address());
        assertFalse(point.isActualOnHostSide());
        assertArrayEquals(new float[][] {{4, 12}, {0.5f, -4}}, a.toFloatMatrix());
        assertEquals(-4, a.getFloat(1, 1));
        assertTrue(point.isActualOnHostSide() && point.isActualOnDeviceSide());
        assertArrayEquals(new int[] {2, 2}, pivots.toIntVector());
        assertEquals(0, info.getInt(0));
        assertNotEquals(0, context.getOldStream().address());
    }

    @Test
    void aDevicePointerAndTheContextWaitForQueuedOps() {
        INDArray array = Nd4j.zeros(DataType.FLOAT, 1000).addi(1);
        GpuStatistics before = Nd4jRust.gpuStatistics();
        at(array);
        assertEquals(1, Nd4jRust.gpuStatistics().since(before).waits());
        array.addi(1);
        context.syncOldStream();
        assertEquals(2, Nd4jRust.gpuStatistics().since(before).waits());
    }
}
