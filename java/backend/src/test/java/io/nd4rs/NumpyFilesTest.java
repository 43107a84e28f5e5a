package io.nd4rs;

import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.util.Nd4jValidator;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** The fixtures are NumPy's own, from make.py in the Rust crate of formats. */
class NumpyFilesTest {
    @TempDir
    Path folder;

    private static File fixture(String name) throws URISyntaxException {
        return new File(NumpyFilesTest.class.getResource("/" + name).toURI());
    }

    private static INDArray counting(DataType type, long... shape) {
        return Nd4j.arange((double) Arrays.stream(shape).reduce(1, Math::multiplyExact))
                .castTo(type)
                .reshape(shape);
    }

    private static void assertSameArray(INDArray expected, INDArray actual) {
        assertEquals(expected.dataType(), actual.dataType());
        assertArrayEquals(expected.shape(), actual.shape());
        assertEquals(expected, actual);
    }

    @ParameterizedTest
    @ValueSource(strings = {"version1.npy", "version2.npy", "version3.npy"})
    void everyVersionIsReadFromAFileAndFromMemory(String name) throws Exception {
        byte[] bytes = Files.readAllBytes(fixture(name).toPath());
        assertSameArray(counting(DataType.FLOAT, 2, 3), Nd4j.createFromNpyFile(fixture(name)));
        assertSameArray(counting(DataType.FLOAT, 2, 3), Nd4j.createNpyFromByteArray(bytes));
    }

    @Test
    void fortranOrderIsKept() throws Exception {
        INDArray read = Nd4j.readNpy(fixture("fortran.npy"));
        assertSameArray(counting(DataType.DOUBLE, 2, 3, 4), read);
        assertEquals('f', read.ordering());
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain.npz", "compressed.npz"})
    void everySharedTypeIsReadInBothByteOrders(String name) throws Exception {
        Map<String, INDArray> arrays = Nd4j.createFromNpzFile(fixture(name));
        List<DataType> signed = List.of(DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64);
        List<DataType> unsigned = List.of(DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64);
        Map<DataType, Double> greatest = Map.of(
                DataType.FLOAT16, 65504.0, DataType.FLOAT, (double) Float.MAX_VALUE, DataType.DOUBLE, Double.MAX_VALUE);
        for (String order : List.of("little_", "big_")) {
            for (DataType type : signed) {
                long most = Long.MAX_VALUE >> (64 - 8 * type.width());
                assertArrayEquals(
                        new long[] {-most - 1, 1, most},
                        typed(arrays, order + "i", type).toLongVector());
            }
            for (DataType type : unsigned) {
                long most = -1L >>> (64 - 8 * type.width());
                assertArrayEquals(
                        new long[] {0, 1, most},
                        typed(arrays, order + "u", type).toLongVector());
            }
            greatest.forEach((type, most) -> assertArrayEquals(
                    new double[] {-most, 1, most},
                    typed(arrays, order + "f", type).toDoubleVector()));
        }
        assertSameArray(Nd4j.createFromArray(false, true, true), arrays.get("bool"));
        assertSameArray(Nd4j.scalar(2.5), arrays.get("scalar"));
        assertSameArray(Nd4j.create(DataType.FLOAT, 0, 3), arrays.get("empty"));
        assertSameArray(counting(DataType.FLOAT, 2, 3), arrays.get("fortran"));
        assertSameArray(counting(DataType.FLOAT, 2, 3), arrays.get("größe"));
        assertSameArray(Nd4j.create(List.of("a", "café", "日本", ""), new long[] {2, 2}, 'c'), arrays.get("strings"));
        assertSameArray(Nd4j.create("😀b"), arrays.get("big_strings"));
        assertSameArray(Nd4j.create("csr", "x"), arrays.get("bytes"));
    }

    private static INDArray typed(Map<String, INDArray> arrays, String prefix, DataType type) {
        INDArray array = arrays.get(prefix + type.width());
        assertEquals(type, array.dataType());
        return array;
    }

    @Test
    void weWriteWhatNumpyWritesWhateverTheLayout() throws Exception {
        byte[] expected = Files.readAllBytes(fixture("version1.npy").toPath());
        INDArray matrix = counting(DataType.FLOAT, 2, 3);
        INDArray strided = Nd4j.zeros(2, 6).get(all(), interval(0, 2, 6)).assign(matrix);
        INDArray offset = Nd4j.zeros(3, 3).get(interval(1, 3), all()).assign(matrix);
        for (INDArray array :
                List.of(matrix, strided, offset, Nd4j.getCompressor().compress(matrix, "GZIP"))) {
            assertArrayEquals(expected, Nd4j.toNpyByteArray(array));
            ArrayFiles.writeNpy(array, folder.resolve("a.npy"));
            assertArrayEquals(expected, Files.readAllBytes(folder.resolve("a.npy")));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anArchiveIsReadBackInItsOrder(boolean compressed) throws Exception {
        Map<String, INDArray> arrays = new LinkedHashMap<>(Nd4j.createFromNpzFile(fixture("plain.npz")));
        arrays.put("permuted", counting(DataType.INT16, 2, 3, 4).permute(1, 0, 2));
        arrays.put("layer/😀", Nd4j.create("a", "b", "c").get(interval(1, 3)));
        arrays.put("no strings", Nd4j.create(DataType.UTF8, 0, 2));
        Path file = folder.resolve("arrays.npz");
        ArrayFiles.writeNpz(arrays, file, compressed);
        Map<String, INDArray> read = Nd4j.createFromNpzFile(file.toFile());
        assertEquals(new ArrayList<>(arrays.keySet()), new ArrayList<>(read.keySet()));
        arrays.forEach((name, array) -> assertSameArray(array, read.get(name)));
        assertTrue(Nd4jValidator.validateNpzFile(file.toFile()).isValid());
    }

    @Test
    void anArrayThatCannotBeWrittenLeavesTheFileAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("kept"), "kept");
        INDArray closed = Nd4j.zeros(1000);
        closed.close();
        assertRefused("BFLOAT16", () -> ArrayFiles.writeNpy(Nd4j.zeros(DataType.BFLOAT16, 2), file));
        assertRefused("closed", () -> ArrayFiles.writeNpz(Map.of("a", Nd4j.ones(2), "b", closed), file, false));
        assertEquals("kept", Files.readString(file));
        assertRefused("Cannot write " + folder, () -> ArrayFiles.writeNpy(Nd4j.ones(2), folder));
    }

    @Test
    void aDamagedFileIsRefusedWithItsCause() throws Exception {
        byte[] whole = Files.readAllBytes(fixture("version1.npy").toPath());
        byte[] cut = Arrays.copyOf(whole, whole.length - 8);
        byte[] boastful = new String(whole, StandardCharsets.ISO_8859_1)
                .replace("(2, 3), }            ", "(4000000, 4000000), }")
                .getBytes(StandardCharsets.ISO_8859_1);
        Map<String, byte[]> damaged =
                Map.of("but 16 follow", cut, "64000000000000 bytes", boastful, "empty", new byte[0]);
        for (Map.Entry<String, byte[]> next : damaged.entrySet()) {
            File file =
                    Files.write(folder.resolve("damaged.npy"), next.getValue()).toFile();
            assertRefused(next.getKey(), () -> Nd4j.createFromNpyFile(file));
            assertRefused(next.getKey(), () -> Nd4j.createNpyFromByteArray(next.getValue()));
            assertRefused("not a zip archive", () -> Nd4j.createFromNpzFile(file));
            assertFalse(Nd4jValidator.validateNpyFile(file).isValid());
        }
        assertRefused("complex.npy: its dtype is '<c8'", () -> Nd4j.readNpy(fixture("complex.npy")));
        assertThrows(
                FileNotFoundException.class,
                () -> Nd4j.createFromNpzFile(folder.resolve("absent").toFile()));
    }

    @Test
    void aFileIsFoundAtAPointersPosition() {
        INDArray array = Nd4j.createFromArray(1.5, 2.5);
        byte[] file = Nd4j.toNpyByteArray(array);
        BytePointer shifted = new BytePointer(file.length + 3).position(3).put(file, 0, file.length);
        NativeOps operations = NativeOpsHolder.getInstance().getDeviceNativeOps();
        assertSameArray(array, Nd4j.createFromNpyPointer(shifted));
        assertSameArray(array, Nd4j.createFromNpyPointer(operations.pointerForAddress(shifted.address() + 3)));
        Pointer elements = operations.dataPointForNumpyStruct(operations.loadNpyFromHeader(shifted));
        assertEquals(16, elements.asByteBuffer().remaining());
        assertEquals(2.5, elements.asByteBuffer().getDouble(8));
        assertRefused("loadNpyFromHeader", () -> operations.dataPointForNumpyStruct(shifted));
    }

    @Test
    void savetxtIsReadToTheLastDigit() throws Exception {
        INDArray read = ArrayFiles.readTable(fixture("savetxt.txt").toPath(), DataType.DOUBLE, " ", 0);
        assertArrayEquals(new double[][] {{0.1, Double.NaN}, {Double.NEGATIVE_INFINITY, 1e300}}, read.toDoubleMatrix());
        assertRefused(
                "line 2, column 1",
                () -> ArrayFiles.readTable(fixture("savetxt.txt").toPath(), DataType.INT32, " ", 0));
    }

    @Test
    @Tag("slow")
    void anArchiveMayHoldMoreThanFourGiB() throws Exception {
        long length = (1L << 32) + 5;
        Path file = folder.resolve("large.npz");
        try (INDArray large = Nd4j.create(DataType.UINT8, length)) {
            large.putScalar(length - 1, 7);
            ArrayFiles.writeNpz(Map.of("large", large), file, true);
        }
        try (INDArray read = Nd4j.createFromNpzFile(file.toFile()).get("large")) {
            assertEquals(length, read.length());
            assertEquals(7, read.getLong(length - 1));
        }
    }
}
