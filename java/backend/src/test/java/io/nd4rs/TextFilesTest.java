package io.nd4rs;

import static io.nd4rs.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.memory.MemoryLimit;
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

    private Path packed(String text) throws IOException {
        Path file = Files.createTempFile(folder, "text", ".gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(text.getBytes(UTF_8));
        }
        return file;
    }

    @Test
    void aSpreadsheetsTableIsFoundOrTold() throws IOException {
        Path file = packed("Umsatz\r\n\r\nMenge;Preis\r\n1.234,5;\r\n#NV;\"0,25\"\r\n");
        double[][] expected = {{1234.5, Double.NaN}, {Double.NaN, 0.25}};
        assertArrayEquals(expected, ArrayFiles.readTable(file, DataType.DOUBLE).toDoubleMatrix());
        assertArrayEquals(
                expected, ArrayFiles.readTable(file, DataType.FLOAT, ";", 3).toDoubleMatrix());
        assertRefused(file + ": line 4, column 1: '1.234,5'", () -> ArrayFiles.readTable(file, DataType.INT32));
    }

    @Test
    void aTableHasTheTypeThatWasAskedFor() throws IOException {
        Path file = packed("a\tb\n1\t0\n1\t1\n");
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
        Path examples = packed("# Column indices are zero-based\n1 1:3\n");
        assertArrayEquals(
                new long[] {1, 2}, Sparse.readLibSvm(examples).getFeatures().shape());
        assertThrows(IOException.class, () -> Sparse.readLibSvm(examples, DataType.FLOAT, -1, false));

        Path counts = packed("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 16777217\n");
        String refusal = assertThrows(IOException.class, () -> Sparse.readMatrixMarket(counts))
                .getMessage();
        assertTrue(refusal.contains("line 3: FLOAT would round the integer 16777217"), refusal);
        assertEquals(16777217, Sparse.readMatrixMarket(counts, DataType.DOUBLE).getDouble(0, 0));
        assertEquals(16777216, Sparse.readMatrixMarket(counts, DataType.FLOAT).getDouble(0, 0));
    }

    @Test
    void smallFilesThatUnpackToMuchStayWithinTheLimit() throws IOException {
        int count = 1 << 18;
        Path emptyCells = packed("1" + ",".repeat(63) + "\n" + (",".repeat(63) + "\n").repeat(count / 64) + "1");
        Path oneLine = packed("1".repeat(8 * count));
        Path oneRow = packed(",".repeat(count));
        Path examples = packed("1 1:1\n".repeat(count));
        Path entries = packed("%%MatrixMarket matrix array real general\n" + count + " 1\n" + "1\n".repeat(count));
        Path txt = packed("{\"ordering\": \"c\", \"shape\": [" + count + "], \"data\": [" + "1,".repeat(count) + "]}");
        Path strings = folder.resolve("strings.npz");
        try (INDArray letters = Nd4j.create(Collections.nCopies(count, "a"), new long[] {count}, 'c')) {
            ArrayFiles.writeNpz(Map.of("letters", letters), strings, true);
        }
        Nd4j.getMemoryManager().invokeGc();
        Nd4j.getMemoryManager().purgeCaches();
        Nd4j.getEnvironment().setMaxPrimaryMemory(Nd4j.getMemoryManager().allocatedMemory(0) + count);
        try {
            for (Executable reading : new Executable[] {
                () -> ArrayFiles.readTable(emptyCells, DataType.DOUBLE, ",", 0),
                () -> ArrayFiles.readTable(oneLine, DataType.DOUBLE),
                () -> ArrayFiles.readTable(oneRow, DataType.DOUBLE),
                () -> ArrayFiles.readTxt(txt, DataType.DOUBLE),
                () -> Sparse.readLibSvm(examples),
                () -> Sparse.readLibSvm(oneLine),
                () -> Sparse.readMatrixMarket(entries),
                () -> Nd4j.createFromNpzFile(strings.toFile())
            }) {
                String refusal = assertThrows(OutOfMemoryError.class, reading).getMessage();
                assertTrue(refusal.contains("nd4rs.maxBytes"), refusal);
            }
        } finally {
            Nd4j.getEnvironment().setMaxPrimaryMemory(MemoryLimit.configured());
        }
    }
}
