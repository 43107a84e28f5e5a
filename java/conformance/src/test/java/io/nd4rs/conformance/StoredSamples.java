package io.nd4rs.conformance;

import io.nd4rs.ArrayFiles;
import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseDataSet;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * One tiny file of each format that users can store. A release saves them once, with {@link #main}, and
 * {@link StoredSamplesTest} opens them ever after.
 */
final class StoredSamples {
    private static final List<String> FORMATS_WITH_STRINGS =
            List.of("binary", "bytes", "serde", "flat", "object", "npy");

    /** The pairs of format and type that docs/files.md excludes. */
    private static final String EXCLUDED = "npy BFLOAT16|json (BFLOAT16|UINT..)";

    private StoredSamples() {}

    static List<StoredSample> all() {
        List<StoredSample> samples = new ArrayList<>();
        for (StoredFormat format : StoredFormat.ALL) {
            addArrays(samples, format);
        }
        addArchives(samples);
        addBuffers(samples);
        addCompressed(samples);
        addMessages(samples);
        addSparse(samples);
        samples.addAll(StoredModels.all());
        return samples;
    }

    /** Every type holds these values exactly. */
    private static INDArray matrix(DataType type) {
        double[][] rows =
                type == DataType.BOOL ? new double[][] {{1, 0, 1}, {0, 0, 1}} : new double[][] {{1, 0, 3}, {12, 5, 0}};
        return Nd4j.createFromArray(rows).castTo(type);
    }

    private static INDArray strings() {
        return Nd4j.create("one", "", "drei Äpfel");
    }

    private static void addArrays(List<StoredSample> samples, StoredFormat format) {
        for (DataType type : Suite.ALL_TYPES) {
            if ((format.name + " " + type).matches(EXCLUDED)) {
                continue;
            }
            StoredFormat.Reader reader = format.reader;
            if (format.name.equals("txt")) {
                reader = file -> ArrayFiles.readTxt(file, type);
            } else if (format.name.equals("flat")) {
                reader = file -> ArrayFiles.fromFlatArray(StoredFormat.flatArray(file));
            }
            samples.add(StoredSample.of(format.name + "-" + type, matrix(type), format.writer, reader));
        }
        INDArray columnMajor = matrix(DataType.FLOAT).dup('f');
        samples.add(StoredSample.of(format.name + "-f", columnMajor, format.writer, format.reader));
        if (FORMATS_WITH_STRINGS.contains(format.name)) {
            samples.add(StoredSample.of(format.name + "-UTF8", strings(), format.writer, format.reader));
        }
    }

    private static void addArchives(List<StoredSample> samples) {
        for (boolean deflated : new boolean[] {false, true}) {
            samples.add(new StoredSample(
                    deflated ? "npz-deflated" : "npz-stored",
                    file -> ArrayFiles.writeNpz(Map.of("a", matrix(DataType.INT64), "b", strings()), file, deflated),
                    file -> {
                        Map<String, INDArray> arrays = Nd4j.createFromNpzFile(file.toFile());
                        return List.of(arrays.get("a"), arrays.get("b"));
                    },
                    List.of(matrix(DataType.INT64), strings())));
        }
    }

    private static void addBuffers(List<StoredSample> samples) {
        List<INDArray> vectors = Suite.ALL_TYPES.stream()
                .map(type -> matrix(type).reshape(6))
                .collect(Collectors.toCollection(ArrayList::new));
        for (INDArray vector : vectors) {
            samples.add(StoredSample.of(
                    "buffer-" + vector.dataType(), vector, StoredSamples::writeBuffer, StoredSamples::readBuffer));
        }
        vectors.add(strings());
        for (INDArray vector : vectors) {
            samples.add(StoredSample.of(
                    "buffer-object-" + vector.dataType(),
                    vector,
                    StoredSamples::serializeBuffer,
                    StoredSamples::deserializeBuffer));
        }
    }

    private static INDArray vectorOf(DataBuffer buffer) {
        // The length of a buffer of strings counts its bytes.
        long length = buffer.dataType() == DataType.UTF8 ? strings().length() : buffer.length();
        return Nd4j.create(buffer, new long[] {length}, new long[] {1}, 0, 'c', buffer.dataType());
    }

    private static void writeBuffer(INDArray array, Path file) throws IOException {
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
            array.data().write(out);
        }
    }

    @SuppressWarnings("deprecation") // The header names an allocation mode.
    private static INDArray readBuffer(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
            DataBuffer.AllocationMode mode = DataBuffer.AllocationMode.valueOf(in.readUTF());
            long length = in.readLong();
            DataType type = DataType.valueOf(in.readUTF());
            DataBuffer buffer = Nd4j.createBuffer(type, length, false);
            buffer.read(in, mode, length, type);
            return vectorOf(buffer);
        }
    }

    private static void serializeBuffer(INDArray array, Path file) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
            out.writeObject(array.data());
        }
    }

    private static INDArray deserializeBuffer(Path file) throws IOException {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
            return vectorOf((DataBuffer) in.readObject());
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    private static void addCompressed(List<StoredSample> samples) {
        INDArray values = matrix(DataType.FLOAT);
        for (String codec : List.of("GZIP", "NOOP", "FLOAT16", "FLOAT8", "INT16", "INT8", "UINT8")) {
            addCompressed(samples, codec, values);
        }
        // These keep one step of their threshold: by default 0.001, and 0.9 of the largest value.
        addCompressed(samples, "THRESHOLD", values.gt(0).castTo(DataType.FLOAT).mul(0.001f));
        addCompressed(
                samples, "FTHRESHOLD", values.eq(12).castTo(DataType.FLOAT).mul(10.8f));
    }

    private static void addCompressed(List<StoredSample> samples, String codec, INDArray kept) {
        for (StoredFormat format : StoredFormat.ALL) {
            if (format.name.matches("binary|serde")) {
                samples.add(new StoredSample(
                        "compressed-" + codec + "-" + format.name,
                        file -> format.writer.write(Nd4j.getCompressor().compress(matrix(DataType.FLOAT), codec), file),
                        file -> List.of(Nd4j.getCompressor().decompress(format.reader.read(file))),
                        List.of(kept)));
            }
        }
    }

    private static INDArray gradient() {
        return Nd4j.createFromArray(0.5f, -0.125f, 1.25f, -0.75f, 0.375f, -0.25f);
    }

    private static void addMessages(List<StoredSample> samples) {
        samples.add(new StoredSample(
                "message-threshold",
                file -> Nd4j.saveBinary(Nd4j.getExecutioner().thresholdEncode(gradient(), 0.5), file.toFile()),
                file -> List.of(Nd4j.getExecutioner()
                        .thresholdDecode(
                                Nd4j.readBinary(file.toFile()), gradient().like())),
                List.of(Nd4j.createFromArray(0.5f, 0, 0.5f, -0.5f, 0, 0))));
        samples.add(new StoredSample(
                "message-bitmap",
                file -> Nd4j.saveBinary(Nd4j.getExecutioner().bitmapEncode(gradient(), 0.5), file.toFile()),
                file -> List.of(Nd4j.getExecutioner()
                        .bitmapDecode(Nd4j.readBinary(file.toFile()), gradient().like())),
                List.of(Nd4j.createFromArray(0.5f, 0, 0.5f, -0.5f, 0, -0.25f))));
    }

    private static void addSparse(List<StoredSample> samples) {
        INDArray dense = matrix(DataType.DOUBLE);
        INDArray labels = Nd4j.createFromArray(1.0, -1.0);
        for (String suffix : List.of("", ".gz")) {
            samples.add(StoredSample.of(
                    "sparse.mtx" + suffix,
                    dense,
                    (array, file) -> Sparse.writeMatrixMarket(Sparse.createSparseCOO(array), file),
                    file -> Sparse.readMatrixMarket(file, DataType.DOUBLE).toDense()));
            samples.add(new StoredSample(
                    "sparse.svm" + suffix,
                    file -> Sparse.writeLibSvm(Sparse.createSparseCSR(dense), labels, file),
                    file -> {
                        SparseDataSet examples = Sparse.readLibSvm(file, DataType.DOUBLE, 3, false);
                        return List.of(
                                examples.getFeatures().toDense(),
                                examples.getLabels().reshape(2));
                    },
                    List.of(dense, labels)));
        }
        StoredFormat.Reader reader = file -> Sparse.readNpz(file).toDense();
        samples.add(StoredSample.of(
                "sparse-coo.npz",
                dense,
                (array, file) -> Sparse.writeNpz(Sparse.createSparseCOO(array), file),
                reader));
        samples.add(StoredSample.of(
                "sparse-csr.npz",
                dense,
                (array, file) -> Sparse.writeNpz(Sparse.createSparseCSR(array), file),
                reader));
    }

    /** Saves every sample in the given folder. */
    public static void main(String[] args) throws Exception {
        for (StoredSample sample : all()) {
            sample.saver.save(Path.of(args[0], sample.name));
        }
    }
}
