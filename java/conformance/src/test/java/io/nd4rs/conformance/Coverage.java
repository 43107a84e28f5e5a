package io.nd4rs.conformance;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nd4rs.internal.jni.Native;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which rows of the op tables ran in a case whose values were checked, in a subject that passed. */
final class Coverage {
    private static final String START = "<!-- coverage -->\n";
    private static final String END = "<!-- end of coverage -->";

    /** These rows only describe ops that SameDiff runs in Java. */
    private static final String RUN_BY_SAMEDIFF = "\\w+_list|Switch|invoke";

    /** These give no value: they print. */
    private static final String PRINTING = "print_variable|print_affinity";

    /** The fields of each row, by id. */
    private final List<String[]> rows =
            Native.opTable().lines().map(line -> line.split(" ", 0)).collect(toList());

    private final BitSet covered = new BitSet();

    /** Runs a case, and adds the ids of the ops that gave it results and have no credit yet to {@code ran}. */
    Outcome run(Case next, BitSet ran) {
        int[] uncovered = ids().filter(id -> !covered.get(id)).toArray();
        long[] before = IntStream.of(uncovered).mapToLong(Native::callsOf).toArray();
        Native.countCalls(true);
        try {
            return next.run();
        } finally {
            Native.countCalls(false);
            IntStream.range(0, uncovered.length)
                    .filter(i -> Native.callsOf(uncovered[i]) > before[i])
                    .forEach(i -> ran.set(uncovered[i]));
        }
    }

    void credit(BitSet ops) {
        covered.or(ops);
    }

    List<String> opsWithoutCases() {
        return offeredIds()
                .filter(id -> !covered.get(id))
                .mapToObj(id -> kind(id) + " " + rows.get(id)[0])
                .collect(toList());
    }

    void compareWithManual() throws IOException {
        Path manual = Path.of(System.getProperty("conformance.manual"));
        String text = Files.readString(manual);
        int start = text.indexOf(START) + START.length();
        int end = text.indexOf(END);
        if (Boolean.getBoolean("conformance.writeCoverage")) {
            Files.writeString(manual, text.substring(0, start) + table() + text.substring(end));
        } else {
            assertEquals(table(), text.substring(start, end), "Run ./dev :conformance:test -PwriteCoverage");
        }
    }

    private String table() {
        Map<String, Long> counts =
                offeredIds().filter(covered::get).boxed().collect(groupingBy(this::kind, TreeMap::new, counting()));
        return counts.entrySet().stream()
                .map(count -> "| " + count.getKey() + " | " + count.getValue() + " |\n")
                .collect(joining("", "| Family | Ops with checked values |\n|---|---|\n", ""));
    }

    private IntStream ids() {
        return IntStream.range(0, rows.size());
    }

    private IntStream offeredIds() {
        return ids().filter(id ->
                !rows.get(id)[1].equals("internal") && !rows.get(id)[0].matches(RUN_BY_SAMEDIFF + "|" + PRINTING));
    }

    /** A legacy op's family, without the part of its name that gives the type of the result. */
    private String kind(int id) {
        if (rows.get(id)[1].equals("custom")) {
            return "custom";
        }
        int family = Integer.parseInt(rows.get(id)[2]);
        return Stream.of(Native.class.getFields())
                .filter(field -> field.getName().startsWith("FAMILY_") && valueOf(field) == family)
                .map(field -> field.getName().replaceAll("FAMILY_|_(ANY|BOOL|FLOAT|LONG|SAME|STRICT)", ""))
                .map(name -> "legacy " + name.toLowerCase(Locale.ROOT).replace('_', ' '))
                .findFirst()
                .orElseThrow();
    }

    private static int valueOf(Field constant) {
        try {
            return constant.getInt(null);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A public constant was out of reach", e);
        }
    }
}
