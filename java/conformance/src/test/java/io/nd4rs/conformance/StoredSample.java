package io.nd4rs.conformance;

import java.nio.file.Path;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A file: how it is saved and opened, and the arrays that it must give. */
final class StoredSample {
    final String name;
    final Saver saver;
    final Opener opener;
    final List<INDArray> expected;

    StoredSample(String name, Saver saver, Opener opener, List<INDArray> expected) {
        this.name = name;
        this.saver = saver;
        this.opener = opener;
        this.expected = expected;
    }

    static StoredSample of(String name, INDArray array, StoredFormat.Writer writer, StoredFormat.Reader reader) {
        return new StoredSample(
                name, file -> writer.write(array, file), file -> List.of(reader.read(file)), List.of(array));
    }

    @FunctionalInterface
    interface Saver {
        void save(Path file) throws Exception;
    }

    @FunctionalInterface
    interface Opener {
        List<INDArray> open(Path file) throws Exception;
    }
}
