package io.nd4rs.conformance;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** One array in one stored format, and nd4j-native's side of an exchange of all of them. */
public final class FileExchange {
    static final String OURS = "ours";
    static final String PEERS = "peers";
    static final String OUTCOMES = "outcomes";

    final StoredFormat format;
    final DataType type;
    private final Layout layout;

    private FileExchange(StoredFormat format, DataType type, Layout layout) {
        this.format = format;
        this.type = type;
        this.layout = layout;
    }

    static List<FileExchange> all() {
        List<FileExchange> all = new ArrayList<>();
        for (StoredFormat format : StoredFormat.ALL) {
            for (DataType type : Suite.ALL_TYPES) {
                for (Layout layout : Layout.values()) {
                    all.add(new FileExchange(format, type, layout));
                }
            }
        }
        return all;
    }

    /** Names the file that one side writes. */
    String name(String side) {
        return side + " " + format.name + " " + type + " " + layout;
    }

    INDArray array() {
        return new Operands(type, layout).any(2, 3, 4);
    }

    /** Returns the failure, if there is one. */
    Optional<Outcome> write(Path folder, String side) {
        try {
            format.writer.write(array(), folder.resolve(name(side)));
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.of(failure(e));
        }
    }

    Outcome read(Path folder, String side, StoredFormat.Reader reader) {
        try {
            return Outcome.of(reader.read(folder.resolve(name(side))), List.of());
        } catch (IOException | RuntimeException e) {
            return failure(e);
        }
    }

    private static Outcome failure(Exception e) {
        return Outcome.thrown(
                e instanceof IOException ? new UncheckedIOException((IOException) e) : (RuntimeException) e);
    }

    /** In the given folder, writes every array and records what it reads from the files of both sides. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        System.out.println(Nd4j.getBackend().getClass().getSimpleName());
        Map<String, Outcome> outcomes = new HashMap<>();
        for (FileExchange next : all()) {
            // It would write a type that NumPy does not have, and trust the file.
            if (next.format.name.equals("npy") && next.type == DataType.BFLOAT16) {
                continue;
            }
            outcomes.put(next.name(OURS), next.read(folder, OURS, next.format.reader));
            outcomes.put(
                    next.name(PEERS),
                    next.write(folder, PEERS).orElseGet(() -> next.read(folder, PEERS, next.format.reader)));
        }
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(folder.resolve(OUTCOMES)))) {
            out.writeObject(outcomes);
        }
        System.exit(0);
    }
}
