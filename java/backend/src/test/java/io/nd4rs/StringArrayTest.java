package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.EqualTo;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.NDArrayIndex;

class StringArrayTest {
    private static final List<String> WORDS = List.of("a", "caf\u00e9", "", "\u65e5\u672c", "\ud83d\ude00", "z\0z");

    private static List<String> stringsOf(INDArray array) {
        return LongStream.range(0, array.length()).mapToObj(array::getString).collect(Collectors.toList());
    }

    @Test
    void anyTextReadsBack() {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        assertEquals(WORDS, stringsOf(array));
        assertEquals(WORDS, stringsOf(array.dup()));
        assertEquals(WORDS, stringsOf(array.reshape(6)));
        assertEquals(WORDS.get(1), Nd4j.getExecutioner().getString(array.data(), 1));
        assertEquals("x", Nd4j.scalar("x").dup().getString(0));
        assertEquals(List.of("", ""), stringsOf(Nd4j.create(DataType.UTF8, 2)));
    }

    @Test
    void viewsAndOrdersKeepEachStringAtItsIndex() {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        assertEquals(WORDS.subList(3, 6), stringsOf(array.getRow(1)));
        assertEquals(
                List.of(WORDS.get(1), WORDS.get(4)),
                stringsOf(array.getColumn(1).dup()));
        assertEquals(WORDS.get(5), array.getRow(1).getScalar(2).getString(0));
        assertEquals(array, array.dup('f'));
        assertEquals(array.hashCode(), array.dup('f').hashCode());
        assertEquals(array.toString(), array.dup('f').toString());
        assertNotEquals(array, Nd4j.create(WORDS, new long[] {2, 3}, 'f'));
    }

    @Test
    void everyLayoutSurvivesWritingAndFlatBuffers() throws IOException {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        for (INDArray next : List.of(
                array, array.dup('f'), array.transpose(), array.getRow(0), array.getColumn(2), Nd4j.scalar("x"))) {
            assertEquals(next, Nd4j.fromByteArray(Nd4j.toByteArray(next)));
            assertEquals(next, SerializationUtils.clone(next));
            FlatBufferBuilder builder = new FlatBufferBuilder();
            builder.finish(next.toFlatArray(builder));
            assertEquals(next, Nd4j.createFromFlatArray(FlatArray.getRootAsFlatArray(builder.dataBuffer())));
        }
    }

    @Test
    void theBufferHasViewsAndReallocatesByStrings() {
        DataBuffer buffer = Nd4j.create("ab", "c", "def").data();
        assertEquals(38, buffer.length());
        assertEquals(3, buffer.asNioLong().get(2));
        assertEquals('a', buffer.getInt(32));
        assertEquals(Nd4j.create("c", "def").data(), Nd4j.createBuffer(buffer, 1, 2));
        assertEquals(
                buffer, Nd4j.getDataBufferFactory().create(ByteBuffer.wrap(buffer.asBytes()), DataType.UTF8, 3, 0));
        assertEquals(Nd4j.create("ab", "c", "def", "").data(), buffer.reallocate(4));
        assertEquals(Nd4j.create("ab").data(), buffer.reallocate(1));
    }

    @Test
    void aViewFollowsItsRootThroughAReallocation() {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        INDArray row = array.getRow(1);
        array.data().reallocate(9);
        assertEquals(WORDS.subList(3, 6), stringsOf(row));
        array.data().reallocate(4);
        assertThrows(IndexOutOfBoundsException.class, () -> row.getString(1));
    }

    @Test
    void stringsMoveAsNumbersDo() {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        INDArray numbers = Nd4j.createFromArray(0, 1, 2, 3, 4, 5).reshape(2, 3);
        List<UnaryOperator<INDArray>> moves = List.of(
                x -> Nd4j.concat(1, x, x.getRow(1).reshape(3, 1).get(NDArrayIndex.interval(0, 2))),
                x -> Nd4j.stack(1, x.transpose(), x.transpose()),
                x -> Nd4j.tile(x, 2, 1),
                x -> Nd4j.toFlattened('f', x),
                x -> new NDBase().gather(x, new int[] {2, 0}, 1),
                x -> x.repeat(0, 2),
                x -> x.getColumns(2, 2),
                x -> x.transpose().reshape(6),
                x -> x.dup().putRow(0, x.getRow(1)),
                x -> Nd4j.reverse(x.dup()));
        for (UnaryOperator<INDArray> move : moves) {
            INDArray places = move.apply(numbers);
            List<String> expected = Arrays.stream(places.dup('c').data().asInt())
                    .mapToObj(WORDS::get)
                    .collect(Collectors.toList());
            assertEquals(Nd4j.create(expected, places.shape()), move.apply(array));
        }
    }

    @Test
    void aWriteThroughAViewReachesItsParent() {
        INDArray array = Nd4j.create(WORDS, 2, 3);
        INDArray row = array.getRow(1);
        array.getColumn(1).assign(Nd4j.scalar("longer than before"));
        assertEquals(List.of(WORDS.get(3), "longer than before", WORDS.get(5)), stringsOf(row));
        assertEquals(Nd4j.createFromArray(false, true, false), Nd4j.exec(new EqualTo(array.getRow(0), row))[0]);
        assertThrows(IllegalArgumentException.class, () -> Nd4j.zeros(3).assign(row));
    }

    @Test
    void outputsMayShareABuffer() {
        INDArray target = Nd4j.create(List.of("1", "2", "3", "4", "5", "6"), 3, 2);
        Nd4j.exec(DynamicCustomOp.builder("unstack")
                .addInputs(Nd4j.create(WORDS.subList(0, 4), 2, 2))
                .addOutputs(target.getRow(2), target.getRow(0))
                .addIntegerArguments(0)
                .build());
        assertEquals(List.of(WORDS.get(2), WORDS.get(3), "3", "4", WORDS.get(0), WORDS.get(1)), stringsOf(target));
    }

    @Test
    void anOpRefusesAConstantADamagedOrAShrunkenBuffer() {
        INDArray constant = Nd4j.create("a", "b");
        constant.data().setConstant(true);
        assertThrows(IllegalStateException.class, () -> constant.assign(Nd4j.scalar("c")));
        assertEquals(List.of("a", "b"), stringsOf(constant));

        INDArray damaged = Nd4j.create("ab", "c");
        damaged.data().asNioLong().put(1, 1L << 40);
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.concat(0, damaged, constant));

        INDArray array = Nd4j.create(WORDS, 2, 3);
        INDArray row = array.getRow(1);
        array.data().reallocate(4);
        assertThrows(IndexOutOfBoundsException.class, () -> Nd4j.concat(0, row, constant));
    }

    @Test
    void stringsOutliveAWorkspace() {
        INDArray migrated;
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace("strings")) {
            assertTrue(workspace.isScopeActive());
            migrated = Nd4j.create(WORDS, 6).migrate();
        }
        assertEquals(WORDS, stringsOf(migrated));
    }

    @Test
    void badInputIsRefused() {
        INDArray array = Nd4j.create("ab", "c");
        byte[] bytes = array.data().asBytes();
        assertThrows(IllegalArgumentException.class, () -> Nd4j.create(WORDS, 2, 2));
        assertThrows(IllegalArgumentException.class, () -> array.getString(2));
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.getDataBufferFactory()
                .createUtf8Buffer(bytes, 3));
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.getDataBufferFactory()
                .createUtf8Buffer(Arrays.copyOf(bytes, 26), 2));
        assertThrows(UnsupportedOperationException.class, () -> array.putScalar(1, 7));
        assertTrue(assertThrows(UnsupportedOperationException.class, () -> Nd4j.sort(array, true))
                .getMessage()
                .contains("sort on UTF8"));
        array.data().asNioLong().put(1, 1L << 40);
        assertThrows(ND4JIllegalStateException.class, () -> array.getString(0));
    }
}
