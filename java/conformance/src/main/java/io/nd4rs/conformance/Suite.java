package io.nd4rs.conformance;

import static io.nd4rs.conformance.Layout.C;
import static io.nd4rs.conformance.Layout.EMPTY;
import static io.nd4rs.conformance.Layout.F;
import static io.nd4rs.conformance.Layout.OFFSET;
import static io.nd4rs.conformance.Layout.SCALAR;
import static io.nd4rs.conformance.Layout.STRIDED;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;

/** Every case. One call of {@link #op} gives an op its cases over types and layouts. */
final class Suite {
    static final String FILTER = "conformance.cases";

    /** Starts the subjects that must be refused. Every other one must have a case with results. */
    static final String REFUSAL = "refusal: ";

    static final List<DataType> REALS = List.of(DataType.FLOAT, DataType.DOUBLE);
    static final List<DataType> FLOATS = with(REALS, DataType.FLOAT16, DataType.BFLOAT16);
    static final List<DataType> SIGNED = with(FLOATS, DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64);
    static final List<DataType> NUMBERS =
            with(SIGNED, DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64);
    static final List<DataType> ALL_TYPES = with(NUMBERS, DataType.BOOL);

    private static final Layout[][] LAYOUTS = {
        {C}, {F}, {STRIDED}, {OFFSET}, {C, F}, {F, STRIDED, OFFSET}, {SCALAR}, {EMPTY},
    };

    private final List<Case> cases = new ArrayList<>();

    private final List<KnownDifference> differences = new ArrayList<>(KnownDifference.GENERAL);

    /** The work of each difference that {@link #expect} declared. */
    private final Map<KnownDifference, Function<Operands, Object>> references = new HashMap<>();

    /** The property {@code conformance.cases}, a regular expression, keeps only the subjects that contain a match. */
    Suite() {
        this(System.getProperty(FILTER, ""));
    }

    Suite(String subjects) {
        ArrayCases.addTo(this);
        BufferCases.addTo(this);
        RefusalCases.addTo(this);
        MovementCases.addTo(this);
        ElementwiseCases.addTo(this);
        WideIntegerCases.addTo(this);
        NumberedOpCases.addTo(this);
        ReductionCases.addTo(this);
        GradientOpCases.addTo(this);
        MathOpCases.addTo(this);
        EmbeddingCases.addTo(this);
        GraphOpCases.addTo(this);
        LinearAlgebraCases.addTo(this);
        NetworkOpCases.addTo(this);
        LossCases.addTo(this);
        SequenceCases.addTo(this);
        LayerOpCases.addTo(this);
        ConvolutionCases.addTo(this);
        ImageCases.addTo(this);
        LayerModel.addTo(this);
        MaskedLayerCases.addTo(this);
        RandomCases.addTo(this);
        CodecCases.addTo(this);
        WorkspaceCases.addTo(this);
        TrainingCases.addTo(this);
        TrainingPieceCases.addTo(this);
        Pattern wanted = Pattern.compile(subjects);
        cases.removeIf(next -> !wanted.matcher(next.subject).find());
        // Last, because some of them corrupt the peer's heap.
        cases.sort(Comparator.comparing(next -> differenceIn(next).isPresent()));
    }

    List<Case> cases() {
        return cases;
    }

    /** Returns what the peer runs: the references, while its heap is sound, and then the cases. */
    List<Case> referencesAndCases() {
        Map<String, Case> byName = new LinkedHashMap<>();
        for (Case next : cases) {
            differenceIn(next)
                    .map(references::get)
                    .map(next::reference)
                    .ifPresent(reference -> byName.put(reference.name(), reference));
        }
        return Stream.concat(byName.values().stream(), cases.stream()).collect(Collectors.toList());
    }

    KnownDifference.Judge judgeOf(Case next) {
        return differenceIn(next).map(known -> known.judgeOf(next)).orElse(KnownDifference.AS_THE_PEER);
    }

    List<KnownDifference> differences() {
        return differences;
    }

    Optional<KnownDifference> differenceIn(Case candidate) {
        return differences.stream().filter(known -> known.covers(candidate)).findFirst();
    }

    /** Declares that nd4j-native is wrong in the cases whose names match, and how ours are judged instead. */
    void differs(String caseNames, KnownDifference.Judge judge) {
        differences.add(new KnownDifference(caseNames, judge));
    }

    /**
     * Declares that nd4j-native is wrong in the cases whose names match, and that ours must give the results of
     * {@code reference}. That makes the same operands in the same order, and runs only in the peer's JVM, so none of our
     * code has a part in it: it is {@link Plain} Java, or ops that nd4j-native gets right.
     */
    void expect(String caseNames, Function<Operands, Object> reference) {
        KnownDifference known = KnownDifference.byReference(caseNames, reference);
        differences.add(known);
        references.put(known, reference);
    }

    /** Declares that nd4j-native is right in the subjects that match only if their operands are dense and row-major. */
    void differsUnlessDense(String subjects) {
        differs("(" + subjects + ") \\w+ \\[(F|STRIDED|OFFSET|C, F|F, STRIDED, OFFSET)]", KnownDifference.AS_DENSE);
    }

    private static List<DataType> with(List<DataType> types, DataType... more) {
        return Stream.concat(types.stream(), Stream.of(more)).collect(Collectors.toUnmodifiableList());
    }

    /** Adds cases in every layout. The work returns an array, a number, a string, or a list of those. */
    void op(String subject, List<DataType> types, Function<Operands, Object> work) {
        add(subject, types, LAYOUTS, work);
    }

    /** As {@link #op}, for work that has no meaning on scalars or empty arrays. */
    void arrayOp(String subject, List<DataType> types, Function<Operands, Object> work) {
        add(subject, types, Arrays.copyOf(LAYOUTS, LAYOUTS.length - 2), work);
    }

    /**
     * As {@link #arrayOp}, for work that nd4j-native gets wrong. Ours must equal its result for {@code reference}, which
     * goes another way from the same operands.
     */
    void opLike(
            String subject,
            List<DataType> types,
            Function<Operands, Object> work,
            Function<Operands, Object> reference) {
        arrayOp(subject, types, work);
        add(subject + " another way", types, Arrays.copyOf(LAYOUTS, 1), reference);
        differs(
                Pattern.quote(subject) + " \\w+ \\[[A-Z, ]+]",
                KnownDifference.like("(\\w+) \\[[A-Z, ]+]$", "another way $1 [C]"));
    }

    private void add(String subject, List<DataType> types, Layout[][] choices, Function<Operands, Object> work) {
        for (DataType type : types) {
            for (Layout[] layouts : choices) {
                cases.add(new Case(subject, type, layouts, tolerance(type), work));
            }
        }
    }

    /** Adds one case that makes its own arrays. */
    void program(String subject, double tolerance, Supplier<Object> work) {
        cases.add(new Case(subject, DataType.FLOAT, new Layout[] {C}, tolerance, operands -> work.get()));
    }

    /** Adds one case that must be refused, with an exception that suits nd4j-native's catch clause. */
    void refusal(String mistake, Runnable work) {
        program(REFUSAL + mistake, 0, () -> {
            work.run();
            return "accepted";
        });
    }

    /** nd4j-native rounds halves after every step, and has some constants of DOUBLE functions only as floats. */
    private static double tolerance(DataType type) {
        switch (type) {
            case DOUBLE:
                return 2e-7;
            case HALF:
                return 1e-2;
            case BFLOAT16:
                return 8e-2;
            default:
                return 1e-5;
        }
    }
}
