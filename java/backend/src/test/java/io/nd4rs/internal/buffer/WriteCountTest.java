package io.nd4rs.internal.buffer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.nd4rs.internal.jni.Native;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Whatever is derived from an array stays valid for as long as its storage's write count stands. */
@Tag("anyDevice")
class WriteCountTest {
    private static final int SIDE = 32;
    private static final long UNKNOWN = -1;

    private static INDArray matrix() {
        return Nd4j.arange(SIDE * SIDE)
                .castTo(DataType.FLOAT)
                .reshape(SIDE, SIDE)
                .dup();
    }

    private static long countOf(INDArray array) {
        long count = Native.storageWriteCount(
                ((RegionBuffer) array.data()).region().storage().handle());
        Reference.reachabilityFence(array);
        return count;
    }

    @Test
    void everyWayOfWritingChangesTheCount() {
        Map<String, Consumer<INDArray>> writes = Map.ofEntries(
                Map.entry("putScalar", x -> x.putScalar(3, 4, 1.5)),
                Map.entry("put on a view", x -> x.getRow(2).putScalar(1, 7)),
                Map.entry("buffer put", x -> x.data().put(5, 2.0)),
                Map.entry("setData", x -> x.data().setData(new float[SIDE * SIDE])),
                Map.entry("buffer assign", x -> x.data().assign(3)),
                Map.entry("memcpy", x -> Nd4j.getMemoryManager().memcpy(x.data(), matrix().data())),
                Map.entry("memset", x -> Nd4j.getMemoryManager().memset(x)),
                Map.entry("short call", x -> x.addi(1)),
                Map.entry("op on a view", x -> x.getColumn(1).assign(0)),
                Map.entry("op object", x -> Transforms.tanh(x, false)),
                Map.entry("product", x -> matrix().mmuli(matrix(), x)),
                Map.entry("random", x -> Nd4j.rand(x)),
                Map.entry("shuffle", x -> Nd4j.shuffle(x, new Random(1), 1)),
                Map.entry("sort", x -> Nd4j.sort(x, 1, false)),
                Map.entry(
                        "changed input",
                        x -> Nd4j.exec(DynamicCustomOp.builder("encode_bitmap")
                                .addInputs(x)
                                .addFloatingPointArguments(0.5)
                                .build())));
        writes.forEach((name, write) -> {
            INDArray x = matrix();
            for (int round = 0; round < 2; round++) {
                long before = countOf(x);
                assertNotEquals(UNKNOWN, before, name);
                write.accept(x);
                assertNotEquals(before, countOf(x), name);
            }
        });
    }

    @Test
    void readingLeavesTheCount() {
        INDArray x = matrix();
        long before = countOf(x);
        assertEquals(SIDE + 1, x.getDouble(1, 1));
        assertEquals(1, x.add(1).getDouble(0, 0));
        assertEquals(SIDE * SIDE, x.mmul(x).length());
        assertEquals(SIDE * SIDE - 1, x.dup().maxNumber().intValue());
        assertEquals(2, x.data().asFloat()[2]);
        assertEquals(before, countOf(x));
        assertNotEquals(UNKNOWN, before);
    }

    @Test
    void memoryThatCanBeWrittenUnseenHasNoCount() {
        Map<String, Consumer<INDArray>> exports = Map.of(
                "NIO", x -> x.data().asNio(),
                "pointer", x -> x.data().pointer(),
                "indexer", x -> x.data().indexer(),
                "addressPointer", x -> x.data().addressPointer(),
                "address", x -> x.data().address());
        exports.forEach((name, export) -> {
            INDArray x = matrix();
            export.accept(x);
            assertEquals(UNKNOWN, countOf(x), name);
        });
    }
}
