package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every namespace method and its twin in SameDiff give the right values, or are listed here and in the manual. */
class NamespaceTest {
    /** nd4j-api fails before a backend has all the arguments. Each must still throw. */
    private static final List<String> UNUSABLE = List.of(
            "(Base.where\\(A,A\\)|CNN.dilation2D|RNN.(lstmblock|sru\\(A,A,A,)).*",
            "(Base.(merge|switchOp)|CNN.(localResponseNormalization|spaceToBatch)|\\w+.diag)\\(.* directly",
            "Math.(norm2|reduceAMax)\\(A,A.* directly",
            "(Base.whereNumpy|Linalg.eig|Loss.ctcLoss|RNN.sru|RNN.sruCell)\\(.* in a graph",
            "(Base.(clipByNorm|unsortedSegmentSqrtN)\\(A,A,A|Base.split\\(A,A,|Math.moments\\(A,A,).* in a graph");

    /** nd4j-native answers, but wrongly. It is right in the other form of each. */
    private static final List<String> WRONG_THERE = List.of(
            "(Base.oneHot\\(A,int\\) 0|NN.logSoftmax\\(A,int\\) 0) directly",
            "Math.norm2\\(A,A.* directly",
            "NN.dropoutInverted.* in a graph");

    /** Called directly with one index, gather drops the axis, and programs rely on that. In a graph it keeps it. */
    private static final List<String> FORMS_DIFFER = List.of("Base.gather\\(A,int\\[],int\\) 1 .*");

    private static Map<String, List<NamespaceWalk.Call>> calls;
    private static Map<String, Outcome> peer;

    @BeforeAll
    static void askTheOracle(@TempDir Path folder) throws Exception {
        calls = NamespaceWalk.calls();
        peer = Oracle.outcomes(Oracle.Cases.NAMESPACES, folder);
    }

    @Test
    void noMethodLacksASample() {
        assertEquals(
                List.of(),
                calls.keySet().stream()
                        .filter(method -> calls.get(method).isEmpty())
                        .collect(Collectors.toList()));
    }

    @Test
    void everyMethodGivesTheRightValuesInBothForms() {
        List<String> faults = new ArrayList<>();
        for (List<NamespaceWalk.Call> ofMethod : calls.values()) {
            for (NamespaceWalk.Call call : ofMethod) {
                for (Case form : List.of(call.direct, call.inGraph)) {
                    String fault = fault(call, form);
                    if (fault != null) {
                        faults.add(form.subject + ": " + fault);
                    }
                }
            }
        }
        assertEquals("", String.join("\n", faults));
    }

    private static boolean isIn(List<String> patterns, Case form) {
        return patterns.stream().anyMatch(form.subject::matches);
    }

    private static boolean isRightThere(Case form) {
        return peer.get(form.name()).succeeded() && !isIn(WRONG_THERE, form);
    }

    /** Agreeing with the other form too shows an argument that both backends drop. */
    @SuppressWarnings("ReferenceEquality")
    private static String fault(NamespaceWalk.Call call, Case form) {
        Outcome ours = form.run();
        if (ours.showsOurFault()) {
            return "got " + ours;
        } else if (isIn(UNUSABLE, form)) {
            return ours.succeeded() ? "it works now" : null;
        } else if (call.reference != null) {
            return valuesDiffer(ours, call.reference);
        }
        Case other = form == call.direct ? call.inGraph : call.direct;
        if (!isRightThere(form)) {
            return isRightThere(other)
                    ? valuesDiffer(ours, other)
                    : "nd4j-native has no values, so the sample needs a reference";
        }
        String difference = ours.differenceFrom(peer.get(form.name()), form.tolerance);
        boolean formsAgree = isRightThere(other) && !isIn(FORMS_DIFFER, form);
        return difference == null && formsAgree ? valuesDiffer(ours, other) : difference;
    }

    private static String valuesDiffer(Outcome ours, Case standIn) {
        Outcome expected = peer.get(standIn.name());
        return expected.succeeded()
                ? ours.withoutOperands().differenceFrom(expected.withoutOperands(), standIn.tolerance)
                : "the reference gave " + expected;
    }
}
