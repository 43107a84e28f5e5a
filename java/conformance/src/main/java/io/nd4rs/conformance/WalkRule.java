package io.nd4rs.conformance;

import java.util.function.Function;
import java.util.regex.Pattern;

/** How some calls of {@link ApiWalk} are judged. */
final class WalkRule {
    enum Treatment {
        /** Everything must be as on nd4j-native. */
        SAME,
        /** The result must be that of a reference, which nd4j-native's JVM runs in place of the call. */
        REFERENCE,
        /** Only types and shapes are specified. */
        FORM,
        /** The call must be refused, with any exception. nd4j-native is not asked. */
        REFUSED,
        /** There is nothing to compare with, so the call does not count as a check of its method. */
        NO_ORACLE
    }

    static final WalkRule USUAL = new WalkRule(Treatment.SAME, ".*", ".*", ApiCall::invoke);

    final Treatment treatment;

    /** What the peer runs, or null. */
    final Function<ApiCall, Object> peersWork;

    private final Pattern names;

    /**
     * Both are regular expressions. That of the methods matches a signature or its part before the parameters, and has
     * angle brackets for the signature's parentheses and a plain {@code []} for an array.
     */
    WalkRule(Treatment treatment, String methods, String choices, Function<ApiCall, Object> peersWork) {
        this.treatment = treatment;
        this.peersWork = peersWork;
        String signatures = methods.replace("[]", "\\[]").replace("<", "\\(").replace(">", "\\)");
        names = Pattern.compile("(" + signatures + ")(\\(.*\\))? with (" + choices + ")");
    }

    boolean covers(String subject) {
        return names.matcher(subject).matches();
    }

    /** Returns whether the peer's outcome, which is null if it was not asked, says what ours must be. */
    boolean hasOracle(Outcome peer) {
        return peer != null && (peer.succeeded() || peer.wasRefused() || treatment == Treatment.REFERENCE);
    }

    /** Returns what is wrong with our outcome, or null. */
    String fault(Outcome ours, Outcome peer, double tolerance) {
        if (!ours.succeeded() && !ours.wasRefused()) {
            return tripsInTheApi(ours, peer) ? null : "got " + ours;
        } else if (treatment == Treatment.REFUSED) {
            return ours.wasRefused() ? null : "got " + ours + ", expected a refusal";
        } else if (!hasOracle(peer)) {
            return null;
        } else if (treatment == Treatment.FORM) {
            return ours.withoutValues().differenceFrom(peer.withoutValues(), tolerance);
        }
        return treatment == Treatment.REFERENCE
                ? ours.withoutOperands().differenceFrom(peer.withoutOperands(), tolerance)
                : ours.differenceFrom(peer, tolerance);
    }

    /** Arguments that trip nd4j-api's own code on both backends do not suit the method, and say nothing about it. */
    private static boolean tripsInTheApi(Outcome ours, Outcome peer) {
        return peer != null
                && !peer.succeeded()
                && ours.failure.kind == Failure.Kind.ACCIDENT
                && peer.failure.kind == Failure.Kind.ACCIDENT
                && ours.failure.origin.startsWith("org.nd4j.")
                && ours.failure.origin.equals(peer.failure.origin);
    }

    @Override
    public String toString() {
        return names.pattern();
    }
}
