package io.nd4rs.sparse;

import static io.nd4rs.sparse.Samples.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The Rust tests cover each format's many kinds. These cover the way to them. */
class SparseFilesTest {
    /** What SciPy and scikit-learn wrote to the fixtures. */
    private final INDArray matrix = Nd4j.createFromArray(
            new float[][] {{1.5f, 0, 0, -2, 0, 0}, new float[6], {0, 3, 0.25f, 0, 0, 1024}, {0, 0, -7, 0, 0, 0}});

    private final INDArray labels = Nd4j.createFromArray(1f, -1f, 0f, 2.5f);

    @TempDir
    Path folder;

    private static Path fixture(String name) throws IOException {
        return new ClassPathResource("sparse/" + name).getFile().toPath();
    }

    private static void assertFails(String cause, Executable action) {
        String message = assertThrows(IOException.class, action).getMessage();
        assertTrue(message.contains(cause), message + " lacks " + cause);
    }

    @Test
    void theFilesOfScipyAndScikitLearnLoad() throws IOException {
        INDArray dense = Nd4j.arange(12).castTo(DataType.FLOAT).reshape(6, 2);
        assertHolds(
                matrix.mmul(dense),
                Sparse.readMatrixMarket(fixture("general.mtx")).mmul(dense));
        assertHolds(matrix, Sparse.readNpz(fixture("float.npz")));
        assertHolds(matrix.castTo(DataType.DOUBLE), Sparse.readNpz(fixture("csc.npz")));
        SparseDataSet examples = Sparse.readLibSvm(fixture("one_based.svm"));
        assertHolds(matrix, examples.getFeatures());
        assertHolds(labels, examples.getLabels());
        SparseArray wider = Sparse.readLibSvm(fixture("zero_based.svm"), DataType.FLOAT, 9, true)
                .getFeatures();
        assertEquals("CSR FLOAT[4, 9]", wider.toString());
        assertHolds(matrix, wider.get(all(), interval(0, 6)));
    }

    @ParameterizedTest
    @EnumSource(names = {"HALF", "FLOAT", "DOUBLE"})
    void aViewIsWrittenAndReadBack(DataType type) throws IOException {
        INDArray whole = matrix.castTo(type).div(3);
        SparseArray view = Sparse.createSparseCSR(whole).get(all(), interval(1, 5));
        INDArray expected = whole.get(all(), interval(1, 5));
        Path file = folder.resolve("a matrix.gz");
        Sparse.writeMatrixMarket(view, file);
        assertHolds(expected, Sparse.readMatrixMarket(file, type));
        Sparse.writeNpz(view, file);
        assertHolds(expected, Sparse.readNpz(file).castTo(type));
        Sparse.writeLibSvm(view, Nd4j.createFromArray(3, 0, -1, 0).reshape(4, 1), file);
        SparseDataSet read = Sparse.readLibSvm(file, type, 4, false);
        assertHolds(expected, read.getFeatures());
        assertHolds(Nd4j.createFromArray(3, 0, -1, 0).castTo(type), read.getLabels());
    }

    @Test
    void aFailureNamesTheFileAndTheLineAndARefusedWriteKeepsTheFile() throws IOException {
        String text = "%%MatrixMarket matrix coordinate real general\n\n2 2 1\n1 1 x\n";
        Path file = Files.writeString(folder.resolve("bad.mtx"), text);
        assertFails("bad.mtx: line 4: 'x' is not a number", () -> Sparse.readMatrixMarket(file));
        assertFails("bad.mtx: line 1: ", () -> Sparse.readLibSvm(file));
        assertFails("bad.mtx: it is not a zip archive", () -> Sparse.readNpz(file));
        assertFails("missing.mtx", () -> Sparse.readMatrixMarket(folder.resolve("missing.mtx")));

        SparseArray sparse = Sparse.createSparseCOO(matrix);
        assertFails("not a matrix", () -> Sparse.writeMatrixMarket(sparse.getRow(0), file));
        assertFails("4 rows need a label each", () -> Sparse.writeLibSvm(sparse, Nd4j.ones(3), file));
        assertFails("Cannot write", () -> Sparse.writeNpz(sparse, folder));
        assertEquals(text, Files.readString(file));
    }

    @Test
    @EnabledIfSystemProperty(named = "python", matches = ".+", disabledReason = "./dev testWithScipy runs it")
    void scipyReadsWhatIsWritten() throws IOException, InterruptedException {
        SparseArray coo = Sparse.createSparseCOO(matrix);
        Sparse.writeMatrixMarket(coo, folder.resolve("a.mtx"));
        Sparse.writeMatrixMarket(coo.toCsr(), folder.resolve("a.mtx.gz"));
        Sparse.writeNpz(coo, folder.resolve("coo.npz"));
        Sparse.writeNpz(coo.toCsr(), folder.resolve("csr.npz"));
        Sparse.writeNpz(coo.castTo(DataType.FLOAT16).toCsr(), folder.resolve("half.npz"));
        Sparse.writeNpz(Sparse.createSparseCOO(matrix.reshape(24)), folder.resolve("vector.npz"));
        Sparse.writeNpz(Sparse.createSparseCOO(matrix.reshape(2, 3, 4)), folder.resolve("cube.npz"));
        String script = String.join(
                "\n",
                "import os, sys, scipy.io, scipy.sparse",
                "expected = scipy.sparse.load_npz(sys.argv[1]).toarray().ravel()",
                "for name in sorted(os.listdir()):",
                "    read = scipy.sparse.load_npz(name) if name.endswith('npz') else scipy.io.mmread(name)",
                "    print(name, read.format, read.shape, (read.toarray().ravel() == expected).all())");
        Process python = new ProcessBuilder(
                        System.getProperty("python"),
                        "-c",
                        script,
                        fixture("csr.npz").toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertEquals(
                "a.mtx coo (4, 6) True\na.mtx.gz coo (4, 6) True\ncoo.npz coo (4, 6) True\ncsr.npz csr (4, 6) True\n"
                        + "cube.npz coo (2, 3, 4) True\nhalf.npz csr (4, 6) True\nvector.npz coo (24,) True\n",
                new String(python.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
        assertEquals(0, python.waitFor());
    }
}
