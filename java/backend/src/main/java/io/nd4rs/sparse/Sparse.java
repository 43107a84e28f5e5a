package io.nd4rs.sparse;

import static io.nd4rs.sparse.SparseArray.make;
import static io.nd4rs.sparse.SparseArray.op;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.ShapeCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Makes, reads and writes {@link SparseArray}s.
 *
 * <p>A factory copies what it is given. The array has the type of the values, and indices are of any integer type and
 * count from 0. Entries may come in any order; those with the same coordinates are summed, and zeros are kept.
 *
 * <p>A file that cannot be read or written gets an {@link IOException} that names it, the cause, and the line if there
 * is one. A text file whose name ends in {@code .gz} goes through gzip.
 */
public final class Sparse {
    private Sparse() {}

    /** Returns a COO array without entries. */
    public static SparseArray zeros(DataType type, long... shape) {
        return createSparseCOO(Nd4j.zeros(type, 0), Nd4j.zeros(DataType.INT64, 0, shape.length), shape);
    }

    /** Returns a COO array of the elements that are not zero. */
    public static SparseArray createSparseCOO(INDArray dense) {
        return make(op("sparse_of_dense", dense));
    }

    /** Returns a COO array of a vector of values, and a matrix with a row of coordinates for each. */
    public static SparseArray createSparseCOO(INDArray values, INDArray indices, long... shape) {
        return make(op("sparse_coo", values, indices).ints(shape));
    }

    /** Returns a COO array of values, and the coordinates of each in turn. */
    public static SparseArray createSparseCOO(DataBuffer values, DataBuffer indices, long... shape) {
        if (indices.length() != values.length() * shape.length) {
            throw new ND4JIllegalStateException(values.length() + " values of rank " + shape.length + " need "
                    + values.length() * shape.length + " indices, and not " + indices.length());
        }
        return createSparseCOO(vector(values), over(indices, values.length(), shape.length), shape);
    }

    /** Returns a DOUBLE COO array of values, and the coordinates of each. */
    public static SparseArray createSparseCOO(double[] values, long[][] indices, long... shape) {
        return createSparseCOO(Nd4j.createBuffer(values), joined(indices, shape.length), shape);
    }

    /** Returns a FLOAT COO array of values, and the coordinates of each. */
    public static SparseArray createSparseCOO(float[] values, long[][] indices, long... shape) {
        return createSparseCOO(Nd4j.createBuffer(values), joined(indices, shape.length), shape);
    }

    /** Returns a CSR matrix of the elements that are not zero. */
    public static SparseArray createSparseCSR(INDArray dense) {
        return make(op("sparse_of_dense", dense).flags(true));
    }

    /** Returns a CSR matrix of SciPy's three vectors. The pointers are each row's start, and then the last one's end. */
    public static SparseArray createSparseCSR(INDArray values, INDArray columns, INDArray rowPointers, long... shape) {
        return make(op("sparse_csr", values, columns, rowPointers).ints(shape));
    }

    /** Returns a CSR matrix whose row {@code i} has the entries from {@code pointerB[i]} to before {@code pointerE[i]}. */
    public static SparseArray createSparseCSR(
            DataBuffer values, DataBuffer columns, DataBuffer pointerB, DataBuffer pointerE, long... shape) {
        return make(op("sparse_csr", vector(values), vector(columns), vector(pointerB), vector(pointerE))
                .ints(shape));
    }

    private static INDArray vector(DataBuffer buffer) {
        return over(buffer, buffer.length());
    }

    private static INDArray over(DataBuffer buffer, long... shape) {
        return RustNDArray.over(buffer, ShapeCache.dense(buffer.dataType(), shape, 'c'));
    }

    private static DataBuffer joined(long[][] indices, int rank) {
        long[] all = new long[Math.multiplyExact(indices.length, rank)];
        for (int entry = 0; entry < indices.length; entry++) {
            if (indices[entry].length != rank) {
                throw new ND4JIllegalStateException("Entry " + entry + " has index " + Arrays.toString(indices[entry])
                        + ", but the rank is " + rank);
            }
            System.arraycopy(indices[entry], 0, all, entry * rank, rank);
        }
        return Nd4j.createBuffer(all);
    }

    /** Reads a Matrix Market file into COO of ND4J's default floating-point type. An integer that it would round is refused. */
    public static SparseArray readMatrixMarket(Path file) throws IOException {
        return readMatrixMarket(file, Nd4j.defaultFloatingPointType(), false);
    }

    /**
     * Reads a Matrix Market file into COO, and rounds its values to {@code type}. It may be of any kind but complex, and
     * symmetries are expanded.
     */
    public static SparseArray readMatrixMarket(Path file, DataType type) throws IOException {
        return readMatrixMarket(file, type, true);
    }

    private static SparseArray readMatrixMarket(Path file, DataType type, boolean isNamed) throws IOException {
        return read(file, name -> Native.sparseReadMatrixMarket(name, type.toInt(), isNamed));
    }

    /** Writes a matrix as a general Matrix Market file of coordinates. */
    public static void writeMatrixMarket(SparseArray matrix, Path file) throws IOException {
        write(file, name -> matrix.tell(handle -> Native.sparseWriteMatrixMarket(handle, name)));
    }

    /**
     * Reads a LIBSVM file in ND4J's default floating-point type. An integer label that it would round is refused. Indices
     * count from 1, unless scikit-learn's comment says otherwise, and the greatest sets the width.
     */
    public static SparseDataSet readLibSvm(Path file) throws IOException {
        return readLibSvm(file, Nd4j.defaultFloatingPointType(), -1, false, false);
    }

    /**
     * Reads a LIBSVM or SVMlight file with one label on each line. Query ids are ignored.
     *
     * @param columns the number of features, so that a test set matches its training set, or -1 for as many as are used
     * @param zeroBased whether indices count from 0, as in the files that scikit-learn writes by default. A file whose
     *     comment says the opposite is refused
     */
    public static SparseDataSet readLibSvm(Path file, DataType type, long columns, boolean zeroBased)
            throws IOException {
        return readLibSvm(file, type, columns, zeroBased, true);
    }

    private static SparseDataSet readLibSvm(Path file, DataType type, long columns, boolean zeroBased, boolean areNamed)
            throws IOException {
        long[] labelsHandle = new long[1];
        SparseArray features = read(
                file, name -> Native.sparseReadLibSvm(name, type.toInt(), columns, zeroBased, areNamed, labelsHandle));
        try (SparseArray labels = new SparseArray(labelsHandle[0])) {
            return new SparseDataSet(features, labels.toDense());
        }
    }

    /** Writes a LIBSVM file, with indices from 1. The labels are a vector of any numeric type, with one for each row. */
    public static void writeLibSvm(SparseArray features, INDArray labels, Path file) throws IOException {
        try (SparseArray listed =
                createSparseCOO(labels.dataType() == DataType.FLOAT ? labels : labels.castTo(DataType.DOUBLE))) {
            write(file, name -> features.tell(x -> listed.tell(y -> Native.sparseWriteLibSvm(x, y, name))));
        }
    }

    /**
     * Reads what {@code scipy.sparse.save_npz} wrote. A CSR matrix stays CSR, and every other format becomes COO. Floats
     * keep their type, and integers and booleans become DOUBLE. An integer that it would round is refused.
     */
    public static SparseArray readNpz(Path file) throws IOException {
        return read(file, Native::sparseReadNpz);
    }

    /** Writes a compressed file for {@code scipy.sparse.load_npz}. HALF is written as FLOAT, since SciPy has none. */
    public static void writeNpz(SparseArray array, Path file) throws IOException {
        write(file, name -> array.tell(handle -> Native.sparseWriteNpz(handle, name)));
    }

    private static SparseArray read(Path file, ToLongFunction<String> reader) throws IOException {
        try {
            return make(() -> reader.applyAsLong(file.toFile().getAbsolutePath()));
        } catch (ND4JIllegalStateException e) {
            throw new IOException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static void write(Path file, Consumer<String> writer) throws IOException {
        try {
            writer.accept(file.toFile().getAbsolutePath());
        } catch (ND4JIllegalStateException e) {
            throw new IOException("Cannot write " + file + ": " + e.getMessage(), e);
        }
    }
}
