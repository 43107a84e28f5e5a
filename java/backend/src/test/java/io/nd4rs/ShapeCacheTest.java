package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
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
    void subArraysAreDescribedForCallers() {
        Pair<DataBuffer, DataBuffer> tad =
                Nd4j.getExecutioner().getTADManager().getTADOnlyShapeInfo(Nd4j.create(2, 3, 4), 1);
        assertArrayEquals(new long[] {1, 3, 4, 8192, 4, 99}, tad.getFirst().asLong());
        assertArrayEquals(
                new long[] {0, 1, 2, 3, 12, 13, 14, 15}, tad.getSecond().asLong());
    }
}
