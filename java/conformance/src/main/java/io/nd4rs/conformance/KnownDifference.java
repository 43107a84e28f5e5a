package io.nd4rs.conformance;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Cases in which nd4j-native is wrong, throws or crashes, and how ours are judged instead. docs/compatibility.md lists
 * them for users.
 */
final class KnownDifference {
    /** How every case without a known difference is judged. */
    static final Judge AS_THE_PEER = (name, ours, tolerance, peer) -> ours.differenceFrom(peer.get(name), tolerance);

    static final Judge REFUSES = (name, ours, tolerance, peer) -> ours.wasRefused() ? null : "got " + ours;

    /** Operands have the same values in every layout, so the results must be the peer's for dense ones. */
    static final Judge AS_DENSE = like("\\[[A-Z, ]+]$", "[C]");

    static final List<KnownDifference> GENERAL = List.of(
            new KnownDifference("cast to HALF UINT16 .*", like("UINT16", "INT")),
            new KnownDifference("reallocated buffer of (UBYTE|UINT16) .*", like("UBYTE|UINT16", "INT")),
            new KnownDifference("(get listed|column vectors) \\w+ \\[STRIDED]", AS_DENSE),
            new KnownDifference("(gaussian|lognormal|truncated normal) \\w+ \\[STRIDED]", AS_DENSE),
            new KnownDifference("toString \\w+ \\[(STRIDED|OFFSET)]", AS_DENSE),
            new KnownDifference("(threshold|bitmap) message .* \\[STRIDED]", AS_DENSE),
            new KnownDifference("onehot \\w+ \\[(F.*|STRIDED)]", AS_DENSE),
            new KnownDifference("(distances|similarities) along \\[0, 2] \\w+ \\[(C, F|F, .*)]", AS_DENSE),
            new KnownDifference("(sum|max and min|mean) along \\[-1] \\w+ \\[SCALAR]", like("-1", "")),
            new KnownDifference("argMax and argMin along \\[(0|-1)] \\w+ \\[SCALAR]", like("\\[(0|-1)]", "[]")),
            new KnownDifference("argMax and argMin along \\[] \\w+ \\[EMPTY]", REFUSES),
            new KnownDifference("ismax along \\[0, 2] \\w+ \\[SCALAR]", REFUSES));

    private final Pattern caseNames;
    private final Function<Case, Judge> judges;

    KnownDifference(String caseNames, Judge judge) {
        this(Pattern.compile(caseNames), next -> judge);
    }

    private KnownDifference(Pattern caseNames, Function<Case, Judge> judges) {
        this.caseNames = caseNames;
        this.judges = judges;
    }

    /** Expects the results of other work, which the peer runs as each case's {@link Case#reference}. */
    static KnownDifference byReference(String caseNames, Function<Operands, Object> work) {
        return new KnownDifference(Pattern.compile(caseNames), next -> {
            String standIn = next.reference(work).name();
            return (name, ours, tolerance, peer) -> faultBeside(peer.get(standIn), ours, tolerance);
        });
    }

    Judge judgeOf(Case covered) {
        return judges.apply(covered);
    }

    boolean covers(Case candidate) {
        return caseNames.matcher(candidate.name()).matches();
    }

    /** Expects the peer's results for the case whose name differs by this replacement. */
    static Judge like(String regex, String replacement) {
        return (name, ours, tolerance, peer) ->
                faultBeside(peer.get(name.replaceFirst(regex, replacement)), ours, tolerance);
    }

    private static String faultBeside(Outcome standIn, Outcome ours, double tolerance) {
        return ours.withoutOperands().differenceFrom(standIn.withoutOperands(), tolerance);
    }

    @Override
    public String toString() {
        return caseNames.pattern();
    }

    @FunctionalInterface
    interface Judge {
        /** Returns what is wrong with our outcome of the named case, or null. The peer's outcomes are by name. */
        String fault(String name, Outcome ours, double tolerance, Map<String, Outcome> peer);
    }
}
