package org.nd4j.jita.constant;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.bytedeco.javacpp.LongPointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.nd4j.common.primitives.Pair;
import org.nd4j.jita.allocator.enums.AllocationStatus;
import org.nd4j.jita.allocator.impl.AllocationPoint;
import org.nd4j.jita.allocator.impl.AtomicAllocator;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.ShapeInfoProvider;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.ShapeDescriptor;
import org.nd4j.linalg.cpu.nativecpu.DirectShapeInfoProvider;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.jcublas.CachedShapeInfoProvider;

class PurgeTest {
    private final AtomicAllocator allocator = AtomicAllocator.getInstance();
    private final ConstantProtector protector = ProtectedCudaShapeInfoProvider.protector;
    private final LongShapeDescriptor tenByTen = LongShapeDescriptor.fromShape(new long[] {10, 10}, DataType.FLOAT);

    @BeforeEach
    void startEmpty() {
        Nd4j.getMemoryManager().purgeCaches();
    }

    @Test
    void everyPurgeForgetsShapesAndGivesTheFirstNewOneTheSameAddress() {
        for (Runnable purge : List.<Runnable>of(
                Nd4j.getMemoryManager()::purgeCaches,
                ProtectedCudaShapeInfoProvider.getInstance()::purgeCache,
                new CachedShapeInfoProvider()::purgeCache,
                new DirectShapeInfoProvider()::purgeCache,
                protector::purgeProtector)) {
            INDArray first = Nd4j.create(10, 10);
            DataBuffer before = first.shapeInfoDataBuffer();
            assertSame(before, Nd4j.create(10, 10).shapeInfoDataBuffer());
            assertTrue(protector.containsDataBuffer(allocator.getDeviceId(), tenByTen));
            AllocationPoint point = allocator.getAllocationPoint(before);

            purge.run();
            assertFalse(protector.containsDataBuffer(0, tenByTen));

            DataBuffer after = Nd4j.create(10, 10).shapeInfoDataBuffer();
            assertNotSame(before, after);
            assertArrayEquals(before.asLong(), after.asLong());
            assertEquals(
                    point.getPointers().getDevicePointer().address(),
                    allocator.getAllocationPoint(after).getDevicePointer().address());
            assertEquals(100.0, first.addi(1).sumNumber());
            purge.run();
        }
    }

    @Test
    void anOldPointKeepsItsAddressWhenAnotherShapeTakesIt() {
        INDArray old = Nd4j.ones(10, 10);
        AllocationPoint point = allocator.getAllocationPoint(old.shapeInfoDataBuffer());
        long address = point.getDevicePointer().address();
        assertEquals(AllocationStatus.CONSTANT, point.getAllocationStatus());
        protector.purgeProtector();
        assertEquals(
                address,
                allocator.getPointer(Nd4j.create(7, 3, 2).shapeInfoDataBuffer()).address());
        assertEquals(7, new LongPointer(point.getDevicePointer()).capacity(2).get(1));
        assertEquals(10, new LongPointer(allocator.getPointer(old.shapeInfoDataBuffer())).get(1));
        assertEquals(address, point.getDevicePointer().address());
        assertEquals(1000.0, old.mmul(old).sumNumber());
    }

    @Test
    void everyProviderAndDescriptorReachesOneCache() {
        DataBuffer shared = Nd4j.create(10, 10).shapeInfoDataBuffer();
        long[] shape = {10, 10};
        long[] strides = {10, 1};
        for (ShapeInfoProvider provider : List.of(
                new DirectShapeInfoProvider(),
                new CachedShapeInfoProvider(),
                ProtectedCudaShapeInfoProvider.getInstance())) {
            assertSame(
                    shared,
                    provider.createShapeInformation(shape, DataType.FLOAT).getFirst());
            assertSame(
                    shared,
                    provider.createShapeInformation(shape, 'c', DataType.FLOAT).getFirst());
            assertSame(
                    shared,
                    provider.createShapeInformation(shape, strides, 1, 'c', DataType.FLOAT, false)
                            .getFirst());
            assertSame(
                    shared,
                    provider.createShapeInformation(shape, strides, 1, 'c', tenByTen.getExtras())
                            .getFirst());
        }
        assertSame(
                shared,
                new DirectShapeInfoProvider()
                        .createShapeInformation(shape, strides, 1, 'c', DataType.FLOAT)
                        .getFirst());
        assertSame(
                shared,
                protector
                        .getDataBuffer(
                                0,
                                new ShapeDescriptor(
                                        new int[] {10, 10}, new int[] {10, 1}, 0, 1, 'c', tenByTen.getExtras()))
                        .getFirst());
        assertNull(
                protector.getDataBuffer(0, new LongShapeDescriptor(shape, strides, 5, 1, 'c', tenByTen.getExtras())));
        assertNull(protector.getDataBuffer(0, tenByTen.asDataType(DataType.DOUBLE)));
        assertThrows(IllegalArgumentException.class, () -> protector.containsDataBuffer(1, tenByTen));
    }

    @Test
    void aPersistedBufferIsTheOneThatNewArraysShare() {
        long[] words = Nd4j.create(10, 10).shapeInfoJava();
        DataBuffer own = Nd4j.createBuffer(words);
        assertThrows(
                IllegalArgumentException.class,
                () -> protector.persistDataBuffer(0, tenByTen.asDataType(DataType.DOUBLE), Pair.create(own, words)));
        protector.persistDataBuffer(0, tenByTen, Pair.create(own, words));
        System.gc();
        INDArray array = Nd4j.ones(10, 10);
        assertSame(own, array.shapeInfoDataBuffer());
        assertEquals(100.0, array.sumNumber());
        assertArrayEquals(words, protector.getDataBuffer(0, tenByTen).getSecond());
    }
}
