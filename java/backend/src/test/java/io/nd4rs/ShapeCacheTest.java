package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cache.ConstantHandler;
import org.nd4j.linalg.factory.Nd4j;

class ShapeCacheTest {
    @Test
    void equalShapesShareOneConstantBufferOnAnyThread() {
        DataBuffer here = Nd4j.create(10, 10).shapeInfoDataBuffer();
        assertSame(
                here,
                CompletableFuture.supplyAsync(() -> Nd4j.ones(10, 10).shapeInfoDataBuffer())
                        .join());
        assertSame(
                here,
                Nd4j.getShapeInfoProvider()
                        .createShapeInformation(new long[] {10, 10}, DataType.FLOAT)
                        .getFirst());
        INDArray reshaped = Nd4j.create(100);
        reshaped.setShapeAndStride(new int[] {10, 10}, new int[] {10, 1});
        assertSame(here, reshaped.shapeInfoDataBuffer());
        assertTrue(here.isConstant());
        assertNotSame(here, Nd4j.create(DataType.DOUBLE, 10, 10).shapeInfoDataBuffer());
    }

    @Test
    void changingOneArraysShapeArrayHarmsNoOther() {
        Nd4j.create(5, 6).shape()[0] = 99;
        Nd4j.create(5, 6).shapeInfoJava()[1] = 99;
        assertArrayEquals(new long[] {5, 6}, Nd4j.create(5, 6).shape());
    }

    @Test
    void cachedBuffersCannotChangeOrClose() {
        DataBuffer shape = Nd4j.create(5, 6).shapeInfoDataBuffer();
        DataBuffer constant = Nd4j.getConstantHandler().getConstantBuffer(new float[] {1, 2}, DataType.FLOAT);
        for (Executable change : List.<Executable>of(
                () -> shape.put(1, 9),
                () -> shape.assign(0),
                () -> shape.setData(new long[8]),
                shape::close,
                () -> Nd4j.create(constant, 2).addi(1),
                () -> Nd4j.createBuffer(constant, 1, 1).put(0, 9))) {
            assertThrows(IllegalStateException.class, change);
        }
        assertThrows(ReadOnlyBufferException.class, () -> constant.asNioFloat().put(0, 9));
        shape.setConstant(false);
        assertTrue(shape.isConstant());
        assertEquals(5, shape.asNioLong().get(1));
        assertArrayEquals(new float[] {1, 2}, constant.asFloat());
    }

    @Test
    void hitsMissesEntriesAndBytesAreCounted() {
        Nd4j.getMemoryManager().purgeCaches();
        INDArray array = Nd4j.create(2, 3, 4);
        Map<Supplier<CacheStatistics>, Supplier<DataBuffer>> caches = Map.of(
                Nd4jRust::shapeCache,
                        () -> Nd4j.getShapeInfoProvider()
                                .createShapeInformation(new long[] {77}, DataType.FLOAT)
                                .getFirst(),
                Nd4jRust::constantCache,
                        () -> Nd4j.getConstantHandler().getConstantBuffer(new int[] {1, 2, 3}, DataType.INT16),
                Nd4jRust::subArrayCache,
                        () -> Nd4j.getExecutioner()
                                .getTADManager()
                                .getTADOnlyShapeInfo(array, 1)
                                .getSecond());
        caches.forEach((statistics, request) -> {
            CacheStatistics before = statistics.get();
            DataBuffer buffer = request.get();
            assertSame(buffer, CompletableFuture.supplyAsync(request).join());
            assertTrue(buffer.isConstant());
            CacheStatistics after = statistics.get();
            assertEquals(
                    List.of(1L, 1L, 1L, buffer.length() * buffer.getElementSize()),
                    List.of(
                            after.hits() - before.hits(),
                            after.misses() - before.misses(),
                            after.entries() - before.entries(),
                            after.bytes() - before.bytes()));
        });
        assertEquals(Nd4jRust.shapeCache().bytes(), Nd4j.getShapeInfoProvider().getCachedBytes());
        assertEquals(6, Nd4j.getConstantHandler().getCachedBytes());
        assertEquals(64, Nd4j.getExecutioner().getTADManager().getCachedBytes());
        Nd4j.getMemoryManager().purgeCaches();
        caches.keySet()
                .forEach(statistics -> assertEquals(
                        0, statistics.get().entries() + statistics.get().bytes()));
    }

    @Test
    void constantsDifferByTypeAndByValue() {
        ConstantHandler constants = Nd4j.getConstantHandler();
        DataBuffer one = constants.getConstantBuffer(new long[] {1}, DataType.DOUBLE);
        assertSame(one, constants.getConstantBuffer(new boolean[] {true}, DataType.DOUBLE));
        assertNotSame(one, constants.getConstantBuffer(new long[] {1}, DataType.INT64));
        assertEquals(
                Double.MIN_VALUE,
                constants
                        .getConstantBuffer(new double[] {Double.MIN_VALUE}, DataType.DOUBLE)
                        .getDouble(0));
        assertSame(
                constants.getConstantBuffer(new float[] {2.5f}, DataType.FLOAT),
                constants.relocateConstantSpace(Nd4j.createBuffer(new float[] {2.5f})));
    }

    @Test
    void largeConstantsAreBoundedByTheirBytes() {
        for (int i = 0; i < 40; i++) {
            long[] values = new long[i < 39 ? 1 << 16 : 1 << 22];
            values[0] = i;
            assertEquals(
                    i,
                    Nd4j.getConstantHandler()
                            .getConstantBuffer(values, DataType.INT64)
                            .getLong(0));
        }
        // Each key is as large as its buffer.
        assertTrue(Nd4jRust.constantCache().bytes() <= 8 << 20);
    }

    @Test
    void theConstantSpaceOverflowsToOrdinaryMemoryAndAPurgeRewindsIt() {
        ConstantHandler constants = Nd4j.getConstantHandler();
        constants.purgeConstants();
        DataBuffer first = Nd4j.createBuffer(new float[] {1, 2, 3});
        long start = constants.moveToConstantSpace(first);
        assertEquals(start, constants.moveToConstantSpace(first));
        assertEquals(0, constants.moveToConstantSpace(Nd4j.createBuffer(new double[69])));
        for (int i = 0; i < 127; i++) {
            assertEquals(start + 16 + 512L * i, constants.moveToConstantSpace(Nd4j.createBuffer(new double[64])));
        }
        DataBuffer overflowing = Nd4j.createBuffer(new double[64]);
        assertEquals(0, constants.moveToConstantSpace(overflowing));
        assertTrue(overflowing.isConstant());
        constants.purgeConstants();
        assertEquals(start, constants.moveToConstantSpace(overflowing));
        assertArrayEquals(new float[] {1, 2, 3}, first.asFloat());
    }

    private static DataBuffer shapeOfLength(long length) {
        return Nd4j.getShapeInfoProvider()
                .createShapeInformation(new long[] {length, 3}, DataType.FLOAT)
                .getFirst();
    }

    @Test
    void aHotShapeOutlastsAMillionOthers() {
        DataBuffer hot = shapeOfLength(1);
        for (int i = 0; i < 10; i++) {
            assertSame(hot, shapeOfLength(1));
        }
        DataBuffer cold = shapeOfLength(1_000_000_007);
        for (int length = 100; length < 1_000_100; length++) {
            shapeOfLength(length);
        }
        assertSame(hot, shapeOfLength(1));
        assertNotSame(cold, shapeOfLength(1_000_000_007));
        assertEquals(16_384, Nd4jRust.shapeCache().entries());
    }

    @Test
    @Tag("slow")
    void tenMillionShapesLeaveMemoryFlat() throws Exception {
        System.out.println(ChildJvm.run(ManyShapes.class, "-Xmx128m"));
    }

    /** The small heap bounds Java's side, and the count of shapes that Rust holds bounds the other. */
    static final class ManyShapes {
        public static void main(String[] args) {
            long most = 0;
            for (int length = 1; length <= 10_000_000; length++) {
                shapeOfLength(length);
                most = length % 1000 == 0 ? Math.max(most, Native.shapeCount()) : most;
            }
            System.out.println("Rust held at most " + most + " shapes");
            assertTrue(most < 500_000);
        }
    }

    @Test
    void arraysComputeWhileOtherThreadsPurge() {
        INDArray old = Nd4j.ones(10, 10);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> purges = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; !done.get(); i++) {
                        Nd4j.getMemoryManager().purgeCaches();
                        if (i % 20_000 == 0) {
                            System.gc();
                        }
                    }
                },
                task -> new Thread(task).start());
        try {
            IntStream.range(0, 20_000)
                    .parallel()
                    .forEach(i -> assertEquals(
                            200.0 * (1 + i % 9),
                            old.add(old.transpose())
                                    .mmul(Nd4j.ones(10, 1 + i % 9))
                                    .sumNumber()));
        } finally {
            done.set(true);
        }
        purges.join();
    }

    @Test
    void shapeHelpersReadOurBuffers() {
        DataBuffer information = Nd4j.create(2, 3, 4).permute(2, 0, 1).shapeInfoDataBuffer();
        assertEquals(
                List.of(3, 24L, 2),
                List.of(Shape.rank(information), Shape.length(information), Shape.size(information, 1)));
        assertArrayEquals(new long[] {4, 2, 3}, Shape.shapeOf(information).asLong());
        assertArrayEquals(new long[] {1, 12, 4}, Shape.stride(information).asLong());
        assertEquals(1 + 12 + 8, Shape.getOffset(information, new long[] {1, 1, 2}));
        assertTrue(Shape.contentEquals(new long[] {4, 2, 3}, Shape.shapeOf(information)));
    }

    @Test
    void compareShapesLooksAtRankShapeAndStrides() {
        DataBuffer information = Nd4j.create(2, 3).shapeInfoDataBuffer();
        assertTrue(Shapes.compareShapes(information, Nd4j.createBuffer(new int[] {2, 2, 3, 3, 1, 0, 1, 99})));
        assertTrue(Shapes.compareShapes(
                information, Nd4j.create(DataType.INT8, 2, 3).shapeInfoDataBuffer()));
        for (INDArray other :
                List.of(Nd4j.create(3, 2), Nd4j.create(3, 2).transpose(), Nd4j.create(2, 3, 1), Nd4j.scalar(1))) {
            assertFalse(Shapes.compareShapes(information, other.shapeInfoDataBuffer()));
        }
        assertThrows(
                IllegalArgumentException.class,
                () -> Shapes.compareShapes(information, Nd4j.createBuffer(new float[8])));
        assertThrows(
                IllegalArgumentException.class,
                () -> Shapes.compareShapes(information, Nd4j.createBuffer(new int[] {2, 2, 3, 3})));
    }

    @Test
    void subArraysAreDescribedForCallers() {
        Pair<DataBuffer, DataBuffer> tad =
                Nd4j.getExecutioner().getTADManager().getTADOnlyShapeInfo(Nd4j.create(2, 3, 4), 1);
        assertArrayEquals(new long[] {1, 3, 4, 8192, 4, 99}, tad.getFirst().asLong());
        assertArrayEquals(
                new long[] {0, 1, 2, 3, 12, 13, 14, 15}, tad.getSecond().asLong());
    }
}
