package io.nd4rs.conformance;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Cases in which nd4j-native is wrong, throws or crashes, and how ours are judged instead. docs/compatibility.md lists
 * them for users.
 */
final class KnownDifference {
    /** Where the peer has no answer to borrow, the backend's RightResultsTest has the values. */
    static final Judge ANSWERS = (name, ours, tolerance, peer) -> ours.succeeded() ? null : "got " + ours;

    static final Judge REFUSES = (name, ours, tolerance, peer) -> ours.succeeded() ? "got " + ours : null;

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
            new KnownDifference("add a DOUBLE (BYTE|SHORT|INT|LONG) .*(?<!EMPTY])", ANSWERS),
            new KnownDifference("(replace by condition 1[0345]|match condition 10) .*", ANSWERS),
            new KnownDifference("pnormpool2d_bp \\[1, 2, 4, 4, 0, 0, 1, 1, 1] .*(?<!SCALAR]|EMPTY])", ANSWERS),
            new KnownDifference("(gradient of SOFTMAX|softmax along the first axis) \\w+ \\[SCALAR]", ANSWERS),
            new KnownDifference("(onehot|ismax along .*|.* SOFTMAX|layer_norm.*|any and all) \\w+ \\[EMPTY]", ANSWERS),
            new KnownDifference("distances along \\[0.* \\[EMPTY]", ANSWERS),
            new KnownDifference("argMax and argMin along \\[] \\w+ \\[EMPTY]", REFUSES),
            new KnownDifference("ismax along \\[0, 2] \\w+ \\[SCALAR]", REFUSES));

    private final Pattern caseNames;
    final Judge judge;

    KnownDifference(String caseNames, Judge judge) {
        this.caseNames = Pattern.compile(caseNames);
        this.judge = judge;
    }

    boolean covers(Case candidate) {
        return caseNames.matcher(candidate.name()).matches();
    }

    /** Expects the peer's results for the case whose name differs by this replacement. */
    static Judge like(String regex, String replacement) {
        return (name, ours, tolerance, peer) -> {
            Outcome standIn = peer.get(name.replaceFirst(regex, replacement));
            return ours.withoutOperands().differenceFrom(standIn.withoutOperands(), tolerance);
        };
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
