package io.nd4rs;

import io.nd4rs.internal.files.FileInput;
import io.nd4rs.internal.files.FileOutput;
import io.nd4rs.internal.files.FlatArrays;
import io.nd4rs.internal.files.SavedArrays;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Readers and writers for what the static methods of {@code Nd4j} lack or get wrong.
 *
 * <p>A damaged file gets an {@code ND4JIllegalStateException} that names the cause. So does a file that cannot be
 * opened, unless the method declares {@link IOException}. The arrays that are read lie outside any workspace.
 */
public final class ArrayFiles {
    static {
        // One of these methods may be a program's first use of ND4J.
        Nd4j.getBackend();
    }

    private ArrayFiles() {}

    /**
     * Writes an npy file of any size. {@code Nd4j.writeAsNumpy} stops at 2 GiB, and first copies the array.
     *
     * @throws IllegalArgumentException if the array is BFLOAT16, which NumPy does not have
     */
    public static void writeNpy(INDArray array, Path file) {
        FileOutput.npy(array, file.toFile());
    }

    /**
     * Writes an npz file, as {@code numpy.savez} or {@code numpy.savez_compressed} would.
     *
     * @throws IllegalArgumentException if an array is BFLOAT16, which NumPy does not have
     */
    public static void writeNpz(Map<String, INDArray> arrays, Path file, boolean compressed) {
        FileOutput.npz(arrays, file.toFile(), compressed);
    }

    /**
     * Reads a safetensors file, or all the shards that an index such as {@code model.safetensors.index.json} names.
     * The arrays are in the order in which they lie.
     *
     * @throws UnsupportedOperationException if an array has a type that ND4J lacks, such as a float of 8 bits
     */
    public static Map<String, INDArray> readSafetensors(Path file) {
        return FileInput.safetensors(file.toFile());
    }

    /** Writes a safetensors file, which holds every type but strings. */
    public static void writeSafetensors(Map<String, INDArray> arrays, Path file) {
        FileOutput.safetensors(arrays, file.toFile(), 0);
    }

    /**
     * Writes a checkpoint in shards, as Hugging Face's libraries do. An array that is larger than a shard gets its own.
     *
     * @param index a name such as {@code model.safetensors.index.json}, beside which
     *     {@code model-00001-of-00002.safetensors} and the rest are written
     */
    public static void writeSafetensors(Map<String, INDArray> arrays, Path index, long shardBytes) {
        if (shardBytes <= 0) {
            throw new IllegalArgumentException("A shard cannot have " + shardBytes + " bytes");
        }
        FileOutput.safetensors(arrays, index.toFile(), shardBytes);
    }

    /**
     * Reads a matrix from text with a row on each line, such as a CSV file or that of {@code numpy.savetxt}. It finds the
     * separator, which may be a comma, a semicolon, a tab, a bar or white space, and leaves out a title and a heading.
     * Where the file could mean two things, the exception names the line, the value and the remedy.
     *
     * <p>An empty cell, {@code NA} or {@code #N/A} is NaN, and is refused in a type without it. Numbers may be quoted, and
     * have a decimal comma or marks between thousands. Blank lines, and comments from {@code #}, are ignored. A file
     * whose name ends in {@code .gz} goes through gzip. {@code Nd4j.readNumpy} rounds every value to a float.
     */
    public static INDArray readTable(Path file, DataType type) {
        return FileInput.table(file.toFile(), type);
    }

    /**
     * As {@link #readTable(Path, DataType)}, for a file whose separator and first row are known.
     *
     * @param separator what stands between values, to the letter; a space means any run of white space
     * @param skippedLines the number of lines at the start, such as headings, that are not rows. A quoted cell that
     *     starts on one of them is skipped to its end
     */
    public static INDArray readTable(Path file, DataType type, String separator, int skippedLines) {
        return FileInput.table(file.toFile(), type, Objects.requireNonNull(separator), skippedLines);
    }

    /**
     * Reads the numbers that {@code Nd4j.writeTxt} wrote, whose file names no type. {@code Nd4j.readTxt} rounds them to
     * the default type, and fills a truncated file up with zeros.
     */
    public static INDArray readTxt(Path file, DataType type) {
        return FileInput.txt(file.toFile(), type);
    }

    /**
     * Reads what {@code Nd4j.saveBinary} or {@code Nd4j.write} wrote. {@code Nd4j.readBinary} cannot read an array
     * that was saved without a buffer, such as {@code Nd4j.empty()}, and allocates whatever a header asks for.
     */
    public static INDArray readBinary(Path file) throws IOException {
        return SavedArrays.binary(file);
    }

    /**
     * Copies a FlatBuffers array. {@code Nd4j.createFromFlatArray} refuses UINT32 and UINT64, misreads nd4j-native's
     * UINT16, BFLOAT16 and 'f'-ordered UBYTE, and forgets the type of {@code Nd4j.empty(type)}.
     */
    public static INDArray fromFlatArray(FlatArray array) {
        return FlatArrays.read(array);
    }
}
