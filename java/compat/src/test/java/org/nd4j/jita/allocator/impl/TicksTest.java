package org.nd4j.jita.allocator.impl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.jita.allocator.enums.AllocationStatus;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.context.CudaContext;

class TicksTest {
    private final AtomicAllocator allocator = AtomicAllocator.getInstance();

    private String actualSides(INDArray array) {
        AllocationPoint point = allocator.getAllocationPoint(array);
        return (point.isActualOnHostSide() ? "host" : "") + (point.isActualOnDeviceSide() ? "device" : "");
    }

    @Test
    void aWriteMakesOnlyItsSideActualAndAReadBringsTheOtherUpToDate() {
        INDArray array = Nd4j.ones(4);
        INDArray neighbour = Nd4j.ones(4);
        AllocationPoint point = allocator.getAllocationPoint(array);
        assertEquals("host", actualSides(array));
        point.tickDeviceRead();
        assertEquals("hostdevice", actualSides(array));
        point.tickDeviceWrite();
        assertEquals(
                point.getPointers().getHostPointer().address(),
                point.getDevicePointer().address());
        assertEquals("device", actualSides(array));
        assertEquals("host", actualSides(neighbour));
        point.tickHostRead();
        assertEquals("hostdevice", actualSides(array));
        point.tickHostWrite();
        assertEquals("host", actualSides(array));
        point.tickDeviceToHost();
        assertEquals("hostdevice", actualSides(array));
        array.putScalar(0, 2);
        assertEquals("host", actualSides(array));
        assertEquals(point, allocator.getAllocationPoint(array.data()));
    }

    @Test
    void opsSeeWhatAnActionWroteThroughTheDevicePointer() {
        CudaContext context = allocator.getDeviceContext();
        INDArray matrix = Nd4j.zeros(2, 300);
        INDArray operand = Nd4j.ones(3);
        INDArray row = matrix.getRow(1);
        new FloatPointer(allocator.getPointer(row, context)).put(2, 5f);
        allocator.registerAction(context, row, operand, null, Nd4j.empty());
        context.syncOldStream();
        assertEquals("device", actualSides(row));
        assertEquals("hostdevice", actualSides(operand));
        assertEquals("", actualSides(matrix));
        assertArrayEquals(new float[] {0, 5}, matrix.sum(1).toFloatVector());
        assertEquals("hostdevice", actualSides(row));
        row.addi(1);
        assertEquals("host", actualSides(row));
    }

    @Test
    void aWriteTakesABufferOutOfTheConstantSpace() {
        Nd4j.getMemoryManager().purgeCaches();
        INDArray array = Nd4j.createFromArray(1f, 2f);
        allocator.moveToConstant(array.data());
        assertEquals("hostdevice", actualSides(array));
        assertThrows(IllegalStateException.class, () -> allocator.tickDeviceWrite(array));
        array.addi(1);
        assertEquals("host", actualSides(array));
        assertEquals(2f, new FloatPointer(allocator.getPointer(array.data())).get());
    }

    @Test
    void aClosedBufferHasNoPointer() {
        INDArray array = Nd4j.ones(1000);
        AllocationPoint point = allocator.getAllocationPoint(array);
        array.close();
        assertEquals(AllocationStatus.DEALLOCATED, point.getAllocationStatus());
        assertThrows(IllegalStateException.class, point::getDevicePointer);
    }
}
