package io.nd4rs.samediff;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDOps;

/** Every differentiable method of SameDiff and its namespaces, against central differences in DOUBLE. */
class GradientSweepTest {
    /** Their results are integers or truth values. */
    private static final String DISCRETE =
            "all and any argmax argmin bitRotl bitRotr bitShift bitShiftRight bitShiftRotl bitShiftRotr"
                    + " bitsHammingDistance confusionMatrix countNonZero countZero eq firstIndex gt gte iamax iamin invertPermutation"
                    + " isFinite isInfinite isMax isNaN isNonDecreasing isNumericTensor isStrictlyIncreasing lastIndex leftShift"
                    + " leftShiftCyclic length lt lte matchCondition matchConditionCount mergeMaxIndex neq nonMaxSuppression or rank"
                    + " rightShift rightShiftCyclic shape size sizeAt sliceEnd sparseToDense xor";

    /** They make arrays from shapes, indices and Java's numbers. */
    private static final String SOURCES =
            "bernoulli binomial constant create createSequence exponential eye fill logNormal minMax"
                    + " normal normalTruncated one oneHot placeHolder scalar sequenceMask tri uniform var zero";

    /** They look variables up, or change what they are. */
    private static final String BOOKKEEPING =
            "addVariable clone convertToConstant convertToVariable dup generateOutputVariableForOp"
                    + " getGradForVariable getGradient getInputVariablesForOp getOutputVariablesForOp getVariable grad gradient"
                    + " invokeFunctionOn invokeGraphOn rename setArray setupFunction updateVariableNameAndReference updateVariableNamesAndReferences";

    /** {@link OpClassCases} calls the first two, which are made of the next two. The others make the op of {@code SDVariable.put}. */
    private static final String CONTROL_FLOW = "ifCond whileLoop merge switchOp invoke loopWithConditions";

    private static final List<Class<?>> NAMESPACES = Stream.concat(
                    Stream.of(SameDiff.class, SDVariable.class),
                    Arrays.stream(SameDiff.class.getFields())
                            .map(Field::getType)
                            .filter(SDOps.class::isAssignableFrom))
            .collect(Collectors.toList());

    private static Sweep sweep;

    @BeforeAll
    static void runTheSweep() {
        Set<String> loaded = new HashSet<>();
        sweep = run(trial -> loaded.add(trial.method));
    }

    /** SameDiff prints a line for each op that it differentiates. */
    private static Sweep run(Predicate<Trial> isAlsoLoaded) {
        Sweep all = Sweep.ofAllCases();
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            all.trials.forEach(trial -> trial.run(isAlsoLoaded.test(trial)));
        } finally {
            System.setOut(out);
        }
        return all;
    }

    private static Stream<Trial> with(Sweep results, Trial.Verdict verdict) {
        return results.trials.stream().filter(trial -> trial.verdict == verdict);
    }

    private static void assertNone(Stream<?> faults) {
        assertEquals("", faults.map(Object::toString).sorted().collect(Collectors.joining("\n")));
    }

    /** Compares the methods that ended so with those in the first column of the table under a heading. */
    private static void assertListed(Sweep results, Trial.Verdict verdict, String heading) throws IOException {
        String page = Files.readString(Path.of(System.getProperty("manual"), "docs", "samediff.md"));
        String section = page.substring(page.indexOf(heading)).split("\n## ", 0)[0];
        Set<String> listed = section.lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row -> Pattern.compile("`([\\w.]+)`")
                        .matcher(row.split("\\|", 0)[1])
                        .results())
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
        assertNone(with(results, verdict).filter(trial -> !listed.contains(trial.method)));
        assertEquals(
                listed,
                with(results, verdict).map(trial -> trial.method).collect(Collectors.toCollection(TreeSet::new)));
    }

    @Test
    void noGradientIsWrong() {
        assertNone(with(sweep, Trial.Verdict.WRONG));
    }

    @Test
    void theManualListsTheGradientsThatThrow() throws IOException {
        assertListed(sweep, Trial.Verdict.THROWS, "## Gradients that throw");
    }

    @Test
    void theManualListsTheCallsThatCannotRun() throws IOException {
        assertListed(sweep, Trial.Verdict.CANNOT_RUN, "## Calls that SameDiff cannot run");
    }

    /** The manual has the one exception, which comes from within nd4j-api's copying. */
    @Test
    void aGradientThatThrowsNamesItsOp() {
        assertNone(with(sweep, Trial.Verdict.THROWS)
                .filter(trial -> !(trial.method.equals("replaceWhere") && trial.detail.startsWith("saved and loaded")))
                .filter(trial -> trial.ops.stream().noneMatch(op -> trial.detail.contains(" " + op))));
    }

    @Test
    void noDifferentiableMethodIsLeftOut() {
        Set<String> others = Set.of(
                String.join(" ", DISCRETE, SOURCES, BOOKKEEPING, CONTROL_FLOW).split(" ", 0));
        assertNone(NAMESPACES.stream()
                .flatMap(type -> Sweep.methods(type).stream())
                .filter(method -> !others.contains(method.getName()) && !sweep.called.contains(method))
                .filter(method -> method.getDeclaringClass() == SDVariable.class || variablesTakenBy(method) > 0)
                // Of one argument, it lists indices.
                .filter(method -> !(method.getName().equals("where") && variablesTakenBy(method) == 1)));
    }

    private static long variablesTakenBy(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .filter(type -> type == SDVariable.class || type == SDVariable[].class)
                .count();
    }

    @Test
    @Tag("slow")
    void everyFormHoldsAfterSavingAndLoading() throws IOException {
        Sweep results = run(trial -> true);
        assertNone(with(results, Trial.Verdict.WRONG));
        assertListed(results, Trial.Verdict.THROWS, "## Gradients that throw");
    }
}
