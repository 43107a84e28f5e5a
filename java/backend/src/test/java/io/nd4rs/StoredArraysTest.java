package io.nd4rs;

import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.graph.DType;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;
import org.nd4j.serde.jackson.shaded.NDArrayTextDeSerializer;
import org.nd4j.serde.jackson.shaded.NDArrayTextSerializer;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.module.SimpleModule;

/** ND4J's own formats, for what the exchange with nd4j-native does not cover: odd arrays and damaged input. */
@Tag("anyDevice")
class StoredArraysTest {
    /** In the bytes of Nd4j.write: after the names of the allocation mode and of LONG, and a length between them. */
    private static final int FIRST_WORD = 2 + 16 + 8 + 2 + 4;

    /** For a matrix: after eight words of shape information, and the next buffer's allocation mode. */
    private static final int ELEMENT_COUNT = FIRST_WORD + 8 * 8 + 2 + 16;

    @TempDir
    Path folder;

    private static INDArray matrix() {
        return Nd4j.arange(12).reshape(3, 4);
    }

    private static FlatArray flat(INDArray array) {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        builder.finish(array.toFlatArray(builder));
        return FlatArray.getRootAsFlatArray(builder.dataBuffer());
    }

    private INDArray readBinary(byte[] bytes) throws IOException {
        return ArrayFiles.readBinary(Files.write(folder.resolve("array"), bytes));
    }

    private static byte[] withWord(byte[] bytes, int at, long word) {
        return ByteBuffer.wrap(bytes.clone()).putLong(at, word).array();
    }

    @Test
    void oddArraysSurviveEveryBinaryFormat() throws IOException {
        for (INDArray array : List.of(
                Nd4j.arange(24).reshape(2, 3, 4).permute(1, 2, 0),
                Nd4j.arange(24).castTo(DataType.UINT16).reshape(2, 3, 4).permute(1, 2, 0),
                Nd4j.createFromArray(Long.MIN_VALUE, Long.MAX_VALUE),
                Nd4j.create(List.of("a", "café", "日本", ""), new long[] {2, 2}, 'c')
                        .transpose())) {
            assertEquals(array, Nd4j.fromByteArray(Nd4j.toByteArray(array)));
            assertEquals(array, readBinary(Nd4j.toByteArray(array)));
            assertEquals(array, BinarySerde.toArray(BinarySerde.toByteBuffer(array)));
            assertEquals(array, Nd4j.createFromFlatArray(flat(array)));
            assertEquals(array, ArrayFiles.fromFlatArray(flat(array)));
            assertEquals(array, SerializationUtils.roundtrip(array));
        }
    }

    @Test
    void aCompressedArraySurvivesEveryBinaryFormat() throws IOException {
        INDArray compressed = Nd4j.getCompressor().compress(matrix(), "GZIP");
        assertEquals(matrix(), Nd4j.getCompressor().decompress(readBinary(Nd4j.toByteArray(compressed))));
        assertEquals(matrix(), Nd4j.createFromFlatArray(flat(compressed)));
        assertEquals(matrix(), SerializationUtils.roundtrip(compressed));
    }

    @Test
    void aCompressedArrayWithADamagedLengthIsRefused() throws IOException {
        byte[] written = Nd4j.toByteArray(Nd4j.getCompressor().compress(matrix(), "GZIP"));
        int secondLength = ELEMENT_COUNT + 8 + 2 + "COMPRESSED".length() + 2 + "GZIP".length();
        assertRefused("two lengths of the GZIP", () -> readBinary(withWord(written, secondLength, Integer.MAX_VALUE)));
    }

    @ParameterizedTest
    @EnumSource(names = {"SHORT", "FLOAT", "UTF8"})
    void anEmptyArrayWithoutSidesKeepsItsTypeAndSparesTheNext(DataType type) throws IOException {
        INDArray empty = Nd4j.empty(type);
        ByteArrayOutputStream both = new ByteArrayOutputStream();
        Nd4j.write(empty, new DataOutputStream(both));
        Nd4j.write(matrix(), new DataOutputStream(both));
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(both.toByteArray()));
        // nd4j-native writes nothing after the shape.
        ByteArrayOutputStream shapeAlone = new ByteArrayOutputStream();
        empty.shapeInfoDataBuffer().write(shapeAlone);
        for (INDArray read : List.of(
                Nd4j.read(in),
                Nd4j.fromByteArray(Nd4j.toByteArray(empty)),
                readBinary(Nd4j.toByteArray(empty)),
                readBinary(shapeAlone.toByteArray()),
                ArrayFiles.fromFlatArray(flat(empty)),
                SerializationUtils.roundtrip(empty))) {
            assertTrue(read.isEmpty());
            assertEquals(0, read.rank());
            assertEquals(type, read.dataType());
        }
        assertEquals(matrix(), Nd4j.read(in));
        assertRefused("BinarySerde cannot store it", () -> BinarySerde.toByteBuffer(empty));
    }

    @Test
    void sameDiffMayReleaseTheOneEmptyArrayAgainAndAgain() {
        ArrayCacheMemoryMgr cache = new ArrayCacheMemoryMgr();
        for (DataType type : List.of(DataType.FLOAT, DataType.FLOAT, DataType.UTF8, DataType.UTF8)) {
            cache.release(Nd4j.empty(type));
            assertFalse(Nd4j.empty(type).wasClosed());
        }
        assertFalse(cache.allocate(false, DataType.FLOAT).isEmpty());
    }

    @Test
    void jsonKeepsTheValuesOfEveryTypeOrRefusesIt() throws IOException {
        ObjectMapper json = new ObjectMapper()
                .registerModule(new SimpleModule()
                        .addSerializer(INDArray.class, new NDArrayTextSerializer())
                        .addDeserializer(INDArray.class, new NDArrayTextDeSerializer()));
        for (Map.Entry<DataType, Long> large : Map.of(
                        DataType.BFLOAT16, 3L << 40, DataType.UINT16, 65_535L, DataType.UINT32, 4_294_967_295L)
                .entrySet()) {
            long[] values = {0, 1, large.getValue()};
            String text = json.writeValueAsString(Nd4j.createFromArray(values).castTo(large.getKey()));
            assertFalse(text.contains("-"), text);
            INDArray read = json.readValue(text, INDArray.class);
            assertEquals(large.getKey(), read.dataType());
            assertArrayEquals(values, read.castTo(DataType.INT64).toLongVector());
        }
        String refusal = assertThrows(IOException.class, () -> json.writeValueAsString(Nd4j.ones(DataType.UINT64, 2)))
                .getMessage();
        assertTrue(refusal.contains("Cannot JSON serialize array with datatype: UINT64"), refusal);
    }

    @Test
    void aBareBufferIsSerializable() {
        DataBuffer view =
                Nd4j.createFromArray(new long[][] {{1, 2}, {3, 4}}).getRow(1).data();
        assertArrayEquals(new long[] {3, 4}, SerializationUtils.roundtrip(view).asLong());
    }

    @Test
    void aGraphKeepsItsBfloat16Constants() throws IOException {
        SameDiff graph = SameDiff.create();
        INDArray values = matrix().castTo(DataType.BFLOAT16).dup('f');
        graph.constant("values", values);
        assertEquals(
                values, SameDiff.fromFlatBuffers(graph.asFlatBuffers(false)).getArrForVarName("values"));
    }

    @Test
    void everyTruncationIsRefused() throws IOException {
        for (INDArray array : List.of(matrix(), Nd4j.create("ab", "c"))) {
            byte[] written = Nd4j.toByteArray(array);
            for (int end = 0; end < written.length; end++) {
                byte[] cut = Arrays.copyOf(written, end);
                assertThrows(RuntimeException.class, () -> Nd4j.fromByteArray(cut));
                assertRefused("truncated", () -> readBinary(cut));
            }
            ByteBuffer serde = BinarySerde.toByteBuffer(array);
            for (int end = 0; end < serde.capacity(); end++) {
                ByteBuffer cut = serde.duplicate().limit(end).slice();
                assertThrows(RuntimeException.class, () -> BinarySerde.toArray(cut));
            }
            byte[] object = SerializationUtils.serialize(array);
            for (int end = 0; end < object.length; end++) {
                byte[] cut = Arrays.copyOf(object, end);
                assertThrows(RuntimeException.class, () -> SerializationUtils.deserialize(cut));
            }
        }
    }

    @Test
    void shapeInformationThatOutgrowsItsElementsIsRefused() throws IOException {
        byte[] written = Nd4j.toByteArray(matrix());
        // The rank, the rows, and the stride between them.
        for (int word : new int[] {0, 1, 3}) {
            for (long value : new long[] {300_000_000, -1, Long.MAX_VALUE}) {
                byte[] damaged = withWord(written, FIRST_WORD + 8 * word, value);
                assertRefused("Cannot read", () -> readBinary(damaged));
                if (word > 0) {
                    assertThrows(RuntimeException.class, () -> Nd4j.fromByteArray(damaged));
                    ByteBuffer serde = BinarySerde.toByteBuffer(matrix()).order(ByteOrder.nativeOrder());
                    serde.putLong(8 + 8 * word, value);
                    assertThrows(RuntimeException.class, () -> BinarySerde.toArray(serde));
                }
            }
        }
        assertRefused("promises 1099511627776 FLOATs", () -> readBinary(withWord(written, ELEMENT_COUNT, 1L << 40)));
    }

    @Test
    void aFlatArrayWithTooFewBytesIsRefused() {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        int shape = FlatArray.createShapeVector(builder, matrix().shapeInfoJava());
        int bytes = FlatArray.createBufferVector(builder, new byte[8]);
        builder.finish(FlatArray.createFlatArray(builder, shape, bytes, DType.FLOAT, org.nd4j.graph.ByteOrder.BE));
        FlatArray damaged = FlatArray.getRootAsFlatArray(builder.dataBuffer());
        assertThrows(RuntimeException.class, () -> Nd4j.createFromFlatArray(damaged));
        assertRefused("needs 12 elements, but there are 2", () -> ArrayFiles.fromFlatArray(damaged));
    }

    @Test
    void textKeepsEveryDigit() throws IOException {
        double[] values = {0.1, Math.PI, Double.NaN, Double.MIN_VALUE};
        Path file = folder.resolve("text");
        Nd4j.writeTxt(Nd4j.createFromArray(values), file.toString());
        assertArrayEquals(values, ArrayFiles.readTxt(file, DataType.DOUBLE).toDoubleVector());
        Files.writeString(file, "1.5,2\n3,-4\n");
        assertEquals(Nd4j.readNumpy(file.toString(), ","), ArrayFiles.readTable(file, DataType.FLOAT, ",", 0));
    }
}
