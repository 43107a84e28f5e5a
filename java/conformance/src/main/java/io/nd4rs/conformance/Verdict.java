package io.nd4rs.conformance;

import java.util.Map;

/** What a judge makes of our outcome of one case, with the checks that no judge can waive. */
final class Verdict {
    /** What is wrong, or null. */
    final String fault;

    /** Whether the case passed, and would have failed with other values. */
    final boolean checkedValues;

    Verdict(Case judged, KnownDifference.Judge judge, Outcome ours, Map<String, Outcome> peer) {
        fault = faultIn(judged, judge, ours, peer);
        checkedValues = fault == null && ours.hasValues();
    }

    private static String faultIn(Case judged, KnownDifference.Judge judge, Outcome ours, Map<String, Outcome> peer) {
        if (!ours.succeeded() && !ours.wasRefused()) {
            return "got " + ours;
        }
        if (ours.hasValues() && judge.fault(judged.name(), ours.spoiled(), judged.tolerance, peer) == null) {
            return "wrong values would pass too. Give the right ones with Suite.expect";
        }
        return judge.fault(judged.name(), ours, judged.tolerance, peer);
    }
}
