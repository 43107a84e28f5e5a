package io.nd4rs;

import static io.nd4rs.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.sparse.Sparse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The Rust tests cover the many ways in which people save text. These cover the way to them. */
class TextFilesTest {
    @TempDir
    Path folder;

    private Path packed(String name, String text) throws IOException {
        Path file = folder.resolve(name + ".gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(text.getBytes(UTF_8));
        }
        return file;
    }

    @Test
    void aSpreadsheetsTableIsFoundOrTold() throws IOException {
        Path file = packed("sales", "Umsatz\r\n\r\nMenge;Preis\r\n1.234,5;\r\n#NV;\"0,25\"\r\n");
        double[][] expected = {{1234.5, Double.NaN}, {Double.NaN, 0.25}};
        assertArrayEquals(expected, ArrayFiles.readTable(file, DataType.DOUBLE).toDoubleMatrix());
        assertArrayEquals(
                expected, ArrayFiles.readTable(file, DataType.FLOAT, ";", 3).toDoubleMatrix());
        assertRefused(file + ": line 4, column 1: '1.234,5'", () -> ArrayFiles.readTable(file, DataType.INT32));
    }

    @Test
    void aTableHasTheTypeThatWasAskedFor() throws IOException {
        Path file = packed("bits", "a\tb\n1\t0\n1\t1\n");
        for (DataType type : DataType.values()) {
            if (type.isNumerical() || type == DataType.BOOL) {
                INDArray read = ArrayFiles.readTable(file, type);
                assertEquals(type, read.dataType());
                assertArrayEquals(
                        new double[][] {{1, 0}, {1, 1}},
                        read.castTo(DataType.DOUBLE).toDoubleMatrix());
            }
        }
    }

    @Test
    void whatTheCallerLeavesOpenASparseFileSettles() throws IOException {
        Path examples = packed("examples", "# Column indices are zero-based\n1 1:3\n");
        assertArrayEquals(
                new long[] {1, 2}, Sparse.readLibSvm(examples).getFeatures().shape());
        assertThrows(IOException.class, () -> Sparse.readLibSvm(examples, DataType.FLOAT, -1, false));

        Path counts = packed("counts", "%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 16777217\n");
        String refusal = assertThrows(IOException.class, () -> Sparse.readMatrixMarket(counts))
                .getMessage();
        assertTrue(refusal.contains("line 3: FLOAT would round the integer 16777217"), refusal);
        assertEquals(16777217, Sparse.readMatrixMarket(counts, DataType.DOUBLE).getDouble(0, 0));
        assertEquals(16777216, Sparse.readMatrixMarket(counts, DataType.FLOAT).getDouble(0, 0));
    }

    @Test
    void smallFilesThatUnpackToMuchStayWithinTheLimit() throws Exception {
        int count = 1 << 18;
        packed("cells", ("1" + ",".repeat(62) + ",1\n").repeat(count / 64));
        packed("line", "1".repeat(8 * count));
        packed("row", ",".repeat(count / 2));
        packed("examples", "1 1:1\n".repeat(count));
        packed("entries", "%%MatrixMarket matrix array real general\n" + count + " 1\n" + "1\n".repeat(count));
        packed("txt", "{\"ordering\": \"c\", \"shape\": [" + count + "], \"data\": [" + "1,".repeat(count) + "]}");
        INDArray letters = Nd4j.create(Collections.nCopies(count, "a"), new long[] {count}, 'c');
        ArrayFiles.writeNpz(Map.of("letters", letters), folder.resolve("letters.npz"), true);
        ArrayFiles.writeNpz(Map.of("word", Nd4j.create("a".repeat(4 * count))), folder.resolve("word.npz"), true);
        ChildJvm.run(ReadsTooMuch.class, "-Dnd4rs.maxBytes=1m", "-Dfolder=" + folder);
    }

    static final class ReadsTooMuch {
        public static void main(String[] args) {
            Path folder = Path.of(System.getProperty("folder"));
            for (Executable reading : new Executable[] {
                () -> ArrayFiles.readTable(folder.resolve("cells.gz"), DataType.DOUBLE, ",", 0),
                () -> ArrayFiles.readTable(folder.resolve("line.gz"), DataType.DOUBLE),
                () -> ArrayFiles.readTable(folder.resolve("row.gz"), DataType.DOUBLE),
                () -> ArrayFiles.readTxt(folder.resolve("txt.gz"), DataType.DOUBLE),
                () -> Sparse.readLibSvm(folder.resolve("examples.gz")),
                () -> Sparse.readMatrixMarket(folder.resolve("entries.gz")),
                () -> Nd4j.createFromNpzFile(folder.resolve("letters.npz").toFile()),
                () -> Nd4j.createFromNpzFile(folder.resolve("word.npz").toFile())
            }) {
                String refusal = assertThrows(OutOfMemoryError.class, reading).getMessage();
                assertTrue(refusal.contains("nd4rs.maxBytes"), refusal);
            }
            assertEquals(
                    1 << 18,
                    ArrayFiles.readTxt(folder.resolve("txt.gz"), DataType.INT8).length());
        }
    }
}
