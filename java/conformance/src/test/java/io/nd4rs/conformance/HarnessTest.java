package io.nd4rs.conformance;

import static io.nd4rs.conformance.KnownDifference.AS_THE_PEER;
import static io.nd4rs.conformance.KnownDifference.REFUSES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The comparisons can fail. Here this backend plays both sides, with work that differs on purpose. */
class HarnessTest {
    private static final List<Function<Operands, Object>> FAULTY = List.of(
            HarnessTest::panic,
            in -> Nd4j.exec(new DynamicCustomOp("testcustom", new INDArray[] {in.any()}, null)),
            throwing(Unbuilt.feature("a feature")),
            in -> Nd4j.ones(1).data().getParentWorkspace().getId(),
            in -> in.any().shape()[2],
            in -> new ArrayList<>().get(0),
            throwing(new ND4JIllegalStateException("wrapped", new NullPointerException())),
            in -> closed(in.any().dup()));

    private static Object panic(Operands in) {
        OpCall.of(OpTable.named("self_test_panic"), in.any()).into();
        return "no panic";
    }

    private static Function<Operands, Object> throwing(RuntimeException exception) {
        return in -> {
            throw exception;
        };
    }

    private static INDArray closed(INDArray array) {
        array.close();
        return array;
    }

    private static Case caseOf(Function<Operands, Object> work) {
        return new Case("subject", DataType.FLOAT, new Layout[] {Layout.STRIDED}, 1e-5, work);
    }

    private static Verdict verdict(KnownDifference.Judge judge, Function<Operands, Object> ours, Outcome theirs) {
        Case judged = caseOf(ours);
        return new Verdict(judged, judge, judged.run(), Map.of(judged.name(), theirs));
    }

    private static String fault(Function<Operands, Object> ours, Function<Operands, Object> theirs) {
        return verdict(AS_THE_PEER, ours, caseOf(theirs).run()).fault;
    }

    private static void assertTellsApart(Object ours, Object theirs) {
        assertNull(fault(in -> ours, in -> ours));
        assertNotNull(fault(in -> ours, in -> theirs));
    }

    @Test
    void aPanicAnUnbuiltFeatureOrAnAccidentAgreesWithNothing() {
        Function<Operands, Object> refuses = throwing(new RuntimeException("refused"));
        assertNull(fault(refuses, refuses));
        assertNull(verdict(REFUSES, refuses, Outcome.CRASH).fault);
        assertNotNull(verdict(AS_THE_PEER, refuses, Outcome.CRASH).fault);
        for (Function<Operands, Object> faulty : FAULTY) {
            Outcome failed = caseOf(faulty).run();
            assertNotNull(failed.differenceFrom(failed, 0), failed::toString);
            assertNotNull(fault(faulty, refuses), failed::toString);
            assertNotNull(fault(refuses, faulty), failed::toString);
            assertNotNull(verdict(REFUSES, faulty, Outcome.CRASH).fault, failed::toString);
            assertNotNull(verdict((name, ours, tolerance, peer) -> null, faulty, failed).fault, failed::toString);
        }
    }

    @Test
    void aCaseCannotReportAPanicAsARefusal() {
        assertEquals("refused", Calls.refusal(() -> Nd4j.ones(2).sum(3)));
        assertThrows(
                IllegalStateException.class, () -> Calls.refusal(() -> panic(new Operands(DataType.FLOAT, Layout.C))));
    }

    @Test
    void aRefusalMustSuitThePeersCatchClause() {
        Function<Operands, Object> narrow = throwing(new IllegalArgumentException());
        Function<Operands, Object> wide = throwing(new RuntimeException());
        assertNull(fault(narrow, wide));
        assertNotNull(fault(wide, narrow));
        assertNotNull(fault(throwing(new ND4JIllegalStateException("")), throwing(new IllegalStateException())));
        assertNotNull(fault(narrow, Operands::any));
        assertNotNull(fault(Operands::any, narrow));
    }

    @Test
    void integersAreComparedExactly() {
        long wide = 1L << 53;
        assertTellsApart(Nd4j.createFromArray(wide + 1), Nd4j.createFromArray(wide));
        assertTellsApart(
                Nd4j.createFromArray(-1L).castTo(DataType.UINT64),
                Nd4j.createFromArray(-2L).castTo(DataType.UINT64));
        assertTellsApart(new long[] {wide + 1}, new long[] {wide});
        assertTellsApart(wide + 1, wide);
        assertTellsApart(wide + 1, (double) wide);
        assertTellsApart(1_000_001, 1_000_000);
        assertNull(fault(in -> wide, in -> (double) wide));
    }

    @Test
    void valuesTypesShapesAndOperandsAreCompared() {
        assertTellsApart(Nd4j.scalar(1f), Nd4j.scalar(1.001f));
        assertTellsApart(Nd4j.scalar(Float.NaN), Nd4j.scalar(0f));
        assertTellsApart(Nd4j.scalar(Float.MAX_VALUE), Nd4j.scalar(Float.POSITIVE_INFINITY));
        assertTellsApart(Nd4j.scalar(1f), Nd4j.scalar(1.0));
        assertTellsApart(Nd4j.scalar(1f), Nd4j.empty());
        assertTellsApart(Nd4j.create(DataType.FLOAT, 0), Nd4j.empty());
        assertTellsApart(Nd4j.create("a", "b"), Nd4j.create("a", "c"));
        assertTellsApart(true, false);
        assertNotNull(fault(in -> in.any().negi().length(), in -> in.any().length()));
    }

    @Test
    void aJudgeThatIgnoresValuesFails() {
        KnownDifference.Judge lax = (name, ours, tolerance, peer) -> ours.succeeded() ? null : "got " + ours;
        Verdict verdict = verdict(lax, Operands::any, Outcome.CRASH);
        assertNotNull(verdict.fault);
        assertFalse(verdict.checkedValues);
    }

    @Test
    void aReferenceDecidesWhereThePeerCrashes() {
        Function<Operands, Object> negated = in -> Plain.map(in.any(), x -> -x);
        Case judged = caseOf(in -> in.any().neg());
        Case reference = judged.reference(negated);
        Map<String, Outcome> peer = Map.of(judged.name(), Outcome.CRASH, reference.name(), reference.run());
        KnownDifference.Judge judge = KnownDifference.byReference(".*", negated).judgeOf(judged);
        assertTrue(new Verdict(judged, judge, judged.run(), peer).checkedValues);
        assertNotNull(new Verdict(judged, judge, caseOf(Operands::any).run(), peer).fault);
    }

    private static String walkFault(WalkRule rule, Function<Operands, Object> ours, Function<Operands, Object> theirs) {
        return rule.fault(caseOf(ours).run(), caseOf(theirs).run(), 1e-5);
    }

    @Test
    void theWalkComparesResultsArgumentsAndExceptions() throws NoSuchMethodException {
        Method neg = INDArray.class.getMethod("neg");
        Method negi = INDArray.class.getMethod("negi");
        Method dup = INDArray.class.getMethod("dup");
        Function<Method, Function<Operands, Object>> calling =
                method -> in -> new ApiCall(method, MadeUpArguments.MATRICES, in).invoke();
        assertNull(walkFault(WalkRule.USUAL, calling.apply(neg), calling.apply(neg)));
        assertNotNull(walkFault(WalkRule.USUAL, calling.apply(dup), calling.apply(neg)));
        assertNotNull(walkFault(WalkRule.USUAL, calling.apply(negi), calling.apply(neg)));
        Function<Operands, Object> refuses = throwing(new IllegalStateException());
        assertNotNull(walkFault(WalkRule.USUAL, refuses, calling.apply(neg)));
        assertNotNull(walkFault(WalkRule.USUAL, calling.apply(neg), refuses));
        assertNotNull(walkFault(WalkRule.USUAL, throwing(new IllegalArgumentException()), refuses));
    }

    @Test
    void noRuleOfTheWalkExcusesAFault() {
        for (WalkRule.Treatment treatment : WalkRule.Treatment.values()) {
            WalkRule rule = new WalkRule(treatment, ".*", ".*", null);
            FAULTY.forEach(faulty -> assertNotNull(walkFault(rule, faulty, faulty), treatment::name));
        }
    }

    @Test
    void onlyValuesEarnCoverage() {
        List<Function<Operands, Object>> valueless = List.of(
                in -> in.any().neg().shapeInfoToString(),
                in -> in.any(0, 2).neg(),
                in -> in.any().neg().sum(5));
        for (Function<Operands, Object> work : valueless) {
            Verdict verdict = verdict(AS_THE_PEER, work, caseOf(work).run());
            assertNull(verdict.fault);
            assertFalse(verdict.checkedValues);
        }
        assertTrue(verdict(AS_THE_PEER, Operands::any, caseOf(Operands::any).run()).checkedValues);
    }

    @Test
    void onlyALinkThatTheCaseItselfLacksMakesItAbsent() {
        LinkageError error = new NoSuchMethodError("a.B.c()");
        assertEquals(Failure.Kind.ABSENT, Failure.ofLink(error).kind);
        assertEquals(Failure.Kind.ACCIDENT, Failure.ofLink(new AbstractMethodError("a.B.c()")).kind);
        error.setStackTrace(new StackTraceElement[] {new StackTraceElement(OpCall.class.getName(), "of", null, 1)});
        assertEquals(Failure.Kind.ACCIDENT, Failure.ofLink(error).kind);
    }
}
