package io.nd4rs.conformance;

import static io.nd4rs.conformance.Layout.C;
import static io.nd4rs.conformance.Layout.EMPTY;
import static io.nd4rs.conformance.Layout.F;
import static io.nd4rs.conformance.Layout.OFFSET;
import static io.nd4rs.conformance.Layout.SCALAR;
import static io.nd4rs.conformance.Layout.STRIDED;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;

/** Every case. One call of {@link #op} gives an op its cases over types and layouts. */
final class Suite {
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

    private Suite() {}

    static List<Case> cases() {
        Suite suite = new Suite();
        ArrayCases.addTo(suite);
        BufferCases.addTo(suite);
        ElementwiseCases.addTo(suite);
        ReductionCases.addTo(suite);
        NetworkOpCases.addTo(suite);
        RandomCases.addTo(suite);
        CodecCases.addTo(suite);
        TrainingCases.addTo(suite);
        // Last, because some of them corrupt the peer's heap.
        suite.cases.sort(Comparator.comparing(next -> KnownDifference.of(next).isPresent()));
        return suite.cases;
    }

    private static List<DataType> with(List<DataType> types, DataType... more) {
        return Stream.concat(types.stream(), Stream.of(more)).collect(Collectors.toUnmodifiableList());
    }

    /** Adds cases in every layout. The work returns an array, a number, a string, or a list of those. */
    void op(String subject, List<DataType> types, Function<Operands, Object> work) {
        for (DataType type : types) {
            for (Layout[] layouts : LAYOUTS) {
                cases.add(new Case(subject, type, layouts, tolerance(type), work));
            }
        }
    }

    /** Adds one case that makes its own arrays. */
    void program(String subject, double tolerance, Supplier<Object> work) {
        cases.add(new Case(subject, DataType.FLOAT, new Layout[] {C}, tolerance, operands -> work.get()));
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
