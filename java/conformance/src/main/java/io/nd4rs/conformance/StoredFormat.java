package io.nd4rs.conformance;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;
import org.nd4j.serde.jackson.shaded.NDArrayDeSerializer;
import org.nd4j.serde.jackson.shaded.NDArraySerializer;
import org.nd4j.serde.jackson.shaded.NDArrayTextDeSerializer;
import org.nd4j.serde.jackson.shaded.NDArrayTextSerializer;
import org.nd4j.shade.jackson.databind.JsonDeserializer;
import org.nd4j.shade.jackson.databind.JsonSerializer;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.module.SimpleModule;

/** One of the ways in which nd4j-api stores an array. */
final class StoredFormat {
    private static final ObjectMapper BASE64 = mapper(new NDArraySerializer(), new NDArrayDeSerializer());
    private static final ObjectMapper JSON = mapper(new NDArrayTextSerializer(), new NDArrayTextDeSerializer());

    @SuppressWarnings("deprecation") // Programs still call readTxt.
    static final List<StoredFormat> ALL = List.of(
            new StoredFormat(
                    "binary",
                    (array, file) -> Nd4j.saveBinary(array, file.toFile()),
                    file -> Nd4j.readBinary(file.toFile())),
            new StoredFormat(
                    "bytes",
                    (array, file) -> Files.write(file, Nd4j.toByteArray(array)),
                    file -> Nd4j.fromByteArray(Files.readAllBytes(file))),
            new StoredFormat(
                    "serde",
                    (array, file) -> BinarySerde.writeArrayToDisk(array, file.toFile()),
                    file -> BinarySerde.readFromDisk(file.toFile())),
            new StoredFormat("flat", StoredFormat::writeFlat, file -> Nd4j.createFromFlatArray(flatArray(file))),
            new StoredFormat("object", StoredFormat::writeObject, StoredFormat::readObject),
            new StoredFormat(
                    "base64",
                    (array, file) -> BASE64.writeValue(file.toFile(), array),
                    file -> BASE64.readValue(file.toFile(), INDArray.class)),
            new StoredFormat(
                    "json",
                    (array, file) -> JSON.writeValue(file.toFile(), array),
                    file -> JSON.readValue(file.toFile(), INDArray.class)),
            new StoredFormat(
                    "txt",
                    (array, file) -> Nd4j.writeTxt(array, file.toString()),
                    file -> Nd4j.readTxt(file.toString())),
            new StoredFormat(
                    "npy",
                    (array, file) -> Nd4j.writeAsNumpy(array, file.toFile()),
                    file -> Nd4j.readNpy(file.toFile())),
            new StoredFormat("dataset", StoredFormat::writeDataSet, StoredFormat::readDataSet),
            new StoredFormat("multi", StoredFormat::writeMultiDataSet, StoredFormat::readMultiDataSet));

    final String name;
    final Writer writer;
    final Reader reader;

    private StoredFormat(String name, Writer writer, Reader reader) {
        this.name = name;
        this.writer = writer;
        this.reader = reader;
    }

    private static ObjectMapper mapper(JsonSerializer<INDArray> writer, JsonDeserializer<INDArray> reader) {
        return new ObjectMapper()
                .registerModule(new SimpleModule()
                        .addSerializer(INDArray.class, writer)
                        .addDeserializer(INDArray.class, reader));
    }

    private static void writeFlat(INDArray array, Path file) throws IOException {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        builder.finish(array.toFlatArray(builder));
        Files.write(file, builder.sizedByteArray());
    }

    static FlatArray flatArray(Path file) throws IOException {
        return FlatArray.getRootAsFlatArray(ByteBuffer.wrap(Files.readAllBytes(file)));
    }

    private static void writeObject(INDArray array, Path file) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
            out.writeObject(array);
        }
    }

    private static INDArray readObject(Path file) throws IOException {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
            return (INDArray) in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    /** The array comes last, so that it is found only if those before it were read to the byte. */
    private static void writeDataSet(INDArray array, Path file) {
        new DataSet(Nd4j.ones(2, 3), Nd4j.ones(2, 1), Nd4j.ones(2, 3), array).save(file.toFile());
    }

    private static INDArray readDataSet(Path file) {
        DataSet loaded = new DataSet();
        loaded.load(file.toFile());
        return loaded.getLabelsMaskArray();
    }

    private static void writeMultiDataSet(INDArray array, Path file) throws IOException {
        new MultiDataSet(new INDArray[] {Nd4j.ones(2, 3), array}, new INDArray[] {Nd4j.ones(2, 1)}).save(file.toFile());
    }

    private static INDArray readMultiDataSet(Path file) throws IOException {
        MultiDataSet loaded = new MultiDataSet();
        loaded.load(file.toFile());
        return loaded.getFeatures(1);
    }

    @FunctionalInterface
    interface Writer {
        void write(INDArray array, Path file) throws IOException;
    }

    @FunctionalInterface
    interface Reader {
        INDArray read(Path file) throws IOException;
    }
}
