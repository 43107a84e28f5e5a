package io.nd4rs.conformance;

import static io.nd4rs.conformance.FileExchange.OURS;
import static io.nd4rs.conformance.FileExchange.PEERS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.ArrayFiles;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Each backend reads what the other wrote, in every format, type and layout. docs/files.md lists the exceptions. */
class FileExchangeTest {
    /** What nd4j-api's own code cannot store and restore, on any backend. */
    private static final List<String> BEYOND_THE_API =
            List.of("flat UINT(32|64) (?!EMPTY).*", "json UINT64 .*", "txt .* EMPTY", "txt BOOL (?!SCALAR).*");

    private static final List<String> NOT_IN_NUMPY = List.of("npy BFLOAT16 .*");

    /** What nd4j-native cannot read besides. */
    private static final List<String> MISREAD_BY_PEER = List.of(
            "serde .* EMPTY",
            "serde (BFLOAT16|UINT..|BOOL) .*",
            "json HALF EMPTY",
            "json (BFLOAT16|UINT16|UINT32) .*",
            "npy UINT32 .*");

    /** What nd4j-native writes wrongly or not at all. */
    private static final List<String> MISWRITTEN_BY_PEER =
            List.of("serde .* EMPTY", "npy .* (F|STRIDED|OFFSET)", "json (BFLOAT16|UINT16|UINT32) (?!EMPTY).*");

    /** What nd4j-native writes correctly, but only {@link ArrayFiles} reads. */
    private static final List<String> MISREAD_BY_THE_API =
            List.of("flat (BFLOAT16|UINT16) (?!EMPTY).*", "flat UBYTE F");

    @TempDir
    static Path folder;

    private static Map<?, ?> readByPeer;

    @BeforeAll
    static void exchange() throws Exception {
        FileExchange.all().forEach(next -> next.write(folder, OURS));
        Peer.run(FileExchange.class, folder);
        try (ObjectInputStream in =
                new ObjectInputStream(Files.newInputStream(folder.resolve(FileExchange.OUTCOMES)))) {
            readByPeer = (Map<?, ?>) in.readObject();
        }
    }

    @Test
    void weReadOurOwnFiles() {
        check(
                OURS,
                true,
                (next, side) -> next.read(folder, side, next.format.reader),
                List.of(BEYOND_THE_API, NOT_IN_NUMPY));
    }

    @Test
    void thePeerReadsOurFiles() {
        check(
                OURS,
                true,
                (next, side) -> (Outcome) readByPeer.get(next.name(side)),
                List.of(BEYOND_THE_API, MISREAD_BY_PEER));
    }

    @Test
    void weReadThePeersFiles() {
        check(
                PEERS,
                true,
                (next, side) -> next.read(folder, side, next.format.reader),
                List.of(BEYOND_THE_API, MISWRITTEN_BY_PEER, MISREAD_BY_THE_API, NOT_IN_NUMPY));
    }

    @Test
    void ourOwnReadersGetEveryFileRight() {
        check(OURS, false, FileExchangeTest::readByArrayFiles, List.of());
        check(PEERS, false, FileExchangeTest::readByArrayFiles, List.of());
    }

    private static Outcome readByArrayFiles(FileExchange next, String side) {
        switch (next.format.name) {
            case "binary":
                return next.read(folder, side, ArrayFiles::readBinary);
            case "flat":
                return next.read(folder, side, file -> ArrayFiles.fromFlatArray(StoredFormat.flatArray(file)));
            case "txt":
                return next.read(folder, side, file -> ArrayFiles.readTxt(file, next.type));
            default:
                return null;
        }
    }

    /** Every file must come out right unless its name matches an exception, and no exception may be idle. */
    private static void check(
            String side,
            boolean textIsUntyped,
            BiFunction<FileExchange, String, Outcome> reading,
            List<List<String>> exceptions) {
        List<String> patterns = exceptions.stream().flatMap(List::stream).collect(Collectors.toList());
        Set<String> idle = new HashSet<>(patterns);
        List<String> faults = new ArrayList<>();
        for (FileExchange next : FileExchange.all()) {
            Outcome read = reading.apply(next, side);
            INDArray array = next.array();
            boolean isUntyped = textIsUntyped && next.format.name.equals("txt");
            INDArray expected = isUntyped ? array.castTo(Nd4j.defaultFloatingPointType()) : array;
            // No outcome means that this reader was not asked.
            String difference = read == null ? null : read.differenceFrom(Outcome.of(expected, List.of()), 0);
            if (difference != null) {
                patterns.stream()
                        .filter(pattern -> next.name(side).matches(side + " " + pattern))
                        .findFirst()
                        .ifPresentOrElse(idle::remove, () -> faults.add(next.name(side) + ": " + difference));
            }
        }
        assertEquals("", String.join("\n", faults));
        assertEquals(Set.of(), idle);
    }
}
