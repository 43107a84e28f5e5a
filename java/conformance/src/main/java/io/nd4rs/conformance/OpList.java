package io.nd4rs.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.factory.Nd4j;

/** What {@code getCustomOperations()} reports on the backend of the class path. */
public final class OpList {
    static final String FILE = "custom-ops.tsv";

    private static final String HEADER = "# nd4j-native's custom ops, written by ./dev generateOpList.\n"
            + "# name, inputs, outputs, tArgs, iArgs, in place, hash\n";

    private OpList() {}

    /** Returns each op's line, by name. */
    static SortedMap<String, String> rows() {
        SortedMap<String, String> rows = new TreeMap<>();
        Nd4j.getExecutioner().getCustomOperations().forEach((name, op) -> {
            Stream<Object> fields = Stream.of(
                    name,
                    op.getNumInputs(),
                    op.getNumOutputs(),
                    op.getNumTArgs(),
                    op.getNumIArgs(),
                    op.isAllowsInplace(),
                    op.getHash());
            rows.put(name, fields.map(String::valueOf).collect(Collectors.joining("\t")));
        });
        return rows;
    }

    /** Writes the list into the folder that the argument names. */
    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0], FILE), HEADER + String.join("\n", rows().values()) + "\n");
        System.out.println("Listed the ops of " + Nd4j.getBackend().getClass().getSimpleName());
    }
}
