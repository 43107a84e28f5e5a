package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

class SafetensorsTest {
    @TempDir
    Path folder;

    private static Map<String, INDArray> samples() {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        for (DataType type : DataType.values()) {
            if (type.isNumerical() || type == DataType.BOOL) {
                INDArray matrix = Nd4j.arange(12).reshape(3, 4).castTo(type);
                arrays.put("wörd." + type, matrix);
                arrays.put("turned " + type, matrix.transpose());
            }
        }
        arrays.put("scalar", Nd4j.scalar(2.5));
        arrays.put("empty", Nd4j.create(DataType.FLOAT, 0, 3));
        return arrays;
    }

    private static void assertSame(Map<String, INDArray> expected, Map<String, INDArray> found) {
        assertEquals(expected, found);
        expected.forEach((name, array) ->
                assertArrayEquals(array.shape(), found.get(name).shape()));
    }

    private Path file(String header, int... data) throws IOException {
        byte[] json = header.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(8 + json.length + data.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(json.length).put(json);
        Arrays.stream(data).forEach(value -> bytes.put((byte) value));
        return Files.write(folder.resolve("made.safetensors"), bytes.array());
    }

    private static void assertRefused(String cause, Path file) {
        String message = assertThrows(ND4JIllegalStateException.class, () -> ArrayFiles.readSafetensors(file))
                .getMessage();
        assertTrue(message.contains(cause) && message.contains(file.toString()), message);
    }

    @Test
    void everyTypeAndLayoutComesBack() {
        Path file = folder.resolve("model.safetensors");
        ArrayFiles.writeSafetensors(samples(), file);
        assertSame(samples(), ArrayFiles.readSafetensors(file));
    }

    @Test
    void bfloat16IsTheHighHalfOfAFloat() throws IOException {
        Path file = file("{'x':{'dtype':'BF16','shape':[2],'data_offsets':[0,4]}}  ", 0x80, 0x3F, 0x20, 0xC0);
        assertEquals(
                Nd4j.createFromArray(1, -2.5).castTo(DataType.BFLOAT16),
                ArrayFiles.readSafetensors(file).get("x"));
    }

    @Test
    void shardsComeBackTogetherAndEachIsNeeded() throws IOException {
        Path index = folder.resolve("model.safetensors.index.json");
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        for (int length : new int[] {10, 15, 1, 100}) {
            arrays.put("of " + length, Nd4j.arange(length).castTo(DataType.FLOAT));
        }
        ArrayFiles.writeSafetensors(arrays, index, 100);
        assertSame(arrays, ArrayFiles.readSafetensors(index));
        Path second = folder.resolve("model-00002-of-00003.safetensors");
        assertEquals(Map.of("of 1", arrays.get("of 1")), ArrayFiles.readSafetensors(second));
        ArrayFiles.writeSafetensors(Map.of(), second);
        assertRefused("lacks 'of 1'", index);
        Files.delete(second);
        assertRefused(second.getFileName().toString(), index);
        assertRefused("outside", Files.writeString(index, "{\"weight_map\": {\"x\": \"../model.safetensors\"}}"));
    }

    @Test
    void everyTruncationIsRefused() throws IOException {
        Path file = folder.resolve("model.safetensors");
        ArrayFiles.writeSafetensors(Map.of("x", Nd4j.ones(3)), file);
        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length++) {
            assertRefused("truncated", Files.write(file, Arrays.copyOf(whole, length)));
        }
    }

    @Test
    void aHeaderThatMisleadsIsRefused() throws IOException {
        assertRefused("damaged", file("{'x':{'dtype':'F32','shape':[2],'data_offsets':[0,4]}}", 0, 0, 0, 0));
        assertRefused(
                "truncated", file("{'x':{'dtype':'U8','shape':[1000000000000],'data_offsets':[0,1000000000000]}}"));
        assertRefused(
                "git lfs",
                Files.writeString(folder.resolve("pointer"), "version https://git-lfs.github.com/spec/v1\n"));
        Path narrow = file("{'x':{'dtype':'F8_E4M3','shape':[1],'data_offsets':[0,1]}}", 0);
        assertThrows(UnsupportedOperationException.class, () -> ArrayFiles.readSafetensors(narrow));
    }

    @Test
    void whatCannotBeWrittenTouchesNoFile() {
        Path file = folder.resolve("model.safetensors");
        assertThrows(
                IllegalArgumentException.class,
                () -> ArrayFiles.writeSafetensors(Map.of("x", Nd4j.create("text")), file));
        assertThrows(
                ND4JIllegalStateException.class,
                () -> ArrayFiles.writeSafetensors(Map.of("__metadata__", Nd4j.ones(1)), file));
        assertThrows(ND4JIllegalStateException.class, () -> ArrayFiles.writeSafetensors(samples(), file, 100));
        assertFalse(Files.exists(file));
    }
}
