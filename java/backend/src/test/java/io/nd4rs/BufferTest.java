package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("anyDevice")
class BufferTest {
    static final List<DataType> TYPES =
            Stream.of(DataType.values()).filter(type -> type.width() > 0).collect(Collectors.toList());

    /** Java converts single elements and Rust converts in bulk, and the two must agree. */
    @Test
    void aWrappedPointerMustBeLongEnoughAndStayOpen() {
        INDArray wrapped;
        try (FloatPointer pointer = new FloatPointer(1 << 20).zero()) {
            assertThrows(IllegalArgumentException.class, () -> Nd4j.createBuffer(pointer, 1L << 28, DataType.FLOAT));
            wrapped = Nd4j.create(Nd4j.createBuffer(pointer, 1 << 20, DataType.FLOAT));
            assertEquals(0.0, wrapped.sumNumber());
        }
        assertThrows(IllegalStateException.class, wrapped::sumNumber);
        assertThrows(IllegalStateException.class, () -> wrapped.getDouble(0));
    }

    @Test
    void aShortStreamLeavesTheTargetAsItWas() {
        INDArray target = Nd4j.ones(40_000);
        assertThrows(UncheckedIOException.class, () -> target.data()
                .read(
                        new ByteArrayInputStream(new byte[70_000]),
                        DataBuffer.AllocationMode.MIXED_DATA_TYPES,
                        40_000,
                        DataType.FLOAT));
        assertEquals(40_000.0, target.sumNumber());
    }

    @Test
    void singleElementsConvertAsKernelsDo() {
        Random random = new Random(1);
        double[] values = new double[20_000];
        Arrays.setAll(values, i -> Math.scalb((double) (random.nextInt(8192) - 4096), random.nextInt(100) - 42));
        System.arraycopy(
                new double[] {Double.NaN, Double.POSITIVE_INFINITY, -0.0, 65519.9, 65520, 0x1p-25, 0x1p64},
                0,
                values,
                0,
                7);
        for (DataType type : TYPES) {
            DataBuffer bulk = Nd4j.createTypedBuffer(values, type);
            DataBuffer single = Nd4j.createBuffer(type, values.length, true);
            double[] doubles = bulk.asDouble();
            long[] longs = bulk.asLong();
            for (int i = 0; i < values.length; i++) {
                single.put(i, values[i]);
                assertEquals(doubles[i], bulk.getDouble(i), type + " of " + values[i]);
                assertEquals(longs[i], bulk.getLong(i), type + " of " + values[i]);
            }
            assertArrayEquals(doubles, single.asDouble(), type.name());
        }
    }

    @Test
    void aViewsPointersFollowNd4jsConventions() {
        DataBuffer root = Nd4j.createBuffer(new float[] {0, 1, 2, 3, 4});
        DataBuffer view = Nd4j.createBuffer(root, 2, 2);
        assertEquals(root.address(), view.pointer().address());
        assertEquals(2, ((FloatPointer) view.addressPointer()).get());
        assertEquals(2, view.addressPointer().limit());
        assertEquals(3, ((FloatIndexer) view.indexer()).get(1));
        assertEquals(2, view.asNioFloat().get());
        assertTrue(view.sameUnderlyingData(root));
        assertArrayEquals(new byte[] {0x40, 0, 0, 0, 0x40, 0x40, 0, 0}, view.asBytes());
    }

    @Test
    void aReshapeIsAViewThatSameDiffWillNotRecycle() {
        INDArray array = Nd4j.ones(2, 3);
        assertEquals(1, Nd4j.getExecutioner().useCount(array.data()));
        INDArray reshaped = array.reshape(3, 2);
        assertTrue(reshaped.isView());
        assertFalse(reshaped.closeable());
        assertEquals(2, Nd4j.getExecutioner().useCount(array.data()));
    }

    @Test
    void reallocationKeepsTheContentsAndItsViewsFollow() {
        DataBuffer root = Nd4j.createBuffer(new long[] {1, 2, Long.MAX_VALUE});
        DataBuffer view = Nd4j.createBuffer(root, 2, 1);
        root.reallocate(1000).put(2, Long.MIN_VALUE);
        assertArrayEquals(new long[] {1, 2, Long.MIN_VALUE, 0}, root.getLongsAt(0, 4));
        assertEquals(Long.MIN_VALUE, view.getLong(0));
        root.reallocate(2);
        assertThrows(IndexOutOfBoundsException.class, () -> view.getLong(0));
    }

    @Test
    void aBorrowedPointerIsUsedInPlace() {
        try (FloatPointer pointer = new FloatPointer(1f, 2f, 3f)) {
            Nd4j.create(Nd4j.createBuffer(pointer, 3, DataType.FLOAT), 3).muli(2);
            assertEquals(6, pointer.get(2));
        }
    }

    @Test
    void javaSerialisationKeepsEveryTypeAndLayout() throws Exception {
        for (DataType type : TYPES) {
            INDArray array = Nd4j.arange(24).reshape(2, 3, 4).castTo(type);
            for (INDArray variant : List.of(array, array.dup('f'), array.permute(1, 0, 2), array.slice(1))) {
                assertEquals(variant, copied(variant));
            }
            assertArrayEquals(
                    array.slice(1).data().asDouble(),
                    ((DataBuffer) copied(array.slice(1).data())).asDouble());
        }
    }

    private static Object copied(Object original) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(original);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @Test
    void aCompressedArrayUnpacksWhenItIsUsed() {
        INDArray original = Nd4j.arange(6).reshape(2, 3);
        Supplier<INDArray> compressed = () -> Nd4j.getCompressor().compress(original, "NOOP");
        assertTrue(compressed.get().isCompressed());
        assertEquals(5, compressed.get().getDouble(1, 2));
        assertEquals(original.mul(2), original.add(compressed.get()));
        assertEquals(15.0, compressed.get().sumNumber());
        assertEquals(original.getRow(1), compressed.get().getRow(1));
    }
}
