package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Calls.refusal;
import static io.nd4rs.conformance.GradientOpCases.flagged;
import static io.nd4rs.conformance.GradientOpCases.flags;
import static io.nd4rs.conformance.GradientOpCases.scalar;
import static io.nd4rs.conformance.KnownDifference.AS_DENSE;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.ALL_TYPES;
import static io.nd4rs.conformance.Suite.REALS;
import static org.nd4j.linalg.api.buffer.DataType.BOOL;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.INT32;
import static org.nd4j.linalg.api.buffer.DataType.INT64;
import static org.nd4j.linalg.api.buffer.DataType.INT8;
import static org.nd4j.linalg.api.buffer.DataType.UINT16;
import static org.nd4j.linalg.api.buffer.DataType.UINT64;

import java.util.List;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The custom ops on bits, special functions, counts and checks. */
final class MathOpCases {
    private static final List<DataType> INTEGERS = List.of(INT8, UINT16, INT32, INT64, UINT64);

    private MathOpCases() {}

    static void addTo(Suite suite) {
        addBits(suite);
        addFunctions(suite);
        addCounts(suite);
        addChecks(suite);
        suite.differs("math: histogram \\w+ \\[STRIDED]", AS_DENSE);
    }

    private static void addBits(Suite suite) {
        for (String op : List.of("bitwise_and", "bitwise_or", "bitwise_xor")) {
            suite.arrayOp("math: " + op, INTEGERS, in -> custom(op, in.any(), in.any(11)));
        }
        for (String op : List.of("shift_bits", "rshift_bits", "cyclic_shift_bits", "cyclic_rshift_bits")) {
            suite.arrayOp(
                    "math: " + op,
                    INTEGERS,
                    in -> custom(op, in.any(), in.positive().sub(1)));
        }
        expectRotation(suite, "cyclic_shift_bits", 1);
        expectRotation(suite, "cyclic_rshift_bits", -1);
        suite.expect("math: bits_hamming_distance (BYTE|INT) .*", in -> {
            INDArray counts = Plain.zipExactly(in.any(), in.any(), (x, y) -> Long.bitCount((x ^ y) & ownBits(in.type)));
            return Nd4j.scalar((long) Plain.sum(counts));
        });
        suite.op("math: toggle_bits", INTEGERS, in -> custom("toggle_bits", in.any(), in.any(4)));
        suite.arrayOp(
                "math: bits_hamming_distance", INTEGERS, in -> custom("bits_hamming_distance", in.any(), in.any()));
        suite.arrayOp(
                "math: compare_and_bitpack",
                List.of(FLOAT, INT32, BOOL),
                in -> custom("compare_and_bitpack", in.any(3, 16), scalar(in)));
    }

    private static long ownBits(DataType type) {
        return -1L >>> (Long.SIZE - Byte.SIZE * type.width());
    }

    /** Copies of a narrow integer that fill a long turn with it as the integer itself would. */
    private static void expectRotation(Suite suite, String op, int leftward) {
        suite.expect("math: " + op + " (BYTE|INT|LONG) .*", in -> {
            long copier = Long.divideUnsigned(-1L, ownBits(in.type));
            return Plain.zipExactly(
                    in.any(),
                    in.positive().sub(1),
                    (x, count) -> Long.rotateLeft((x & ownBits(in.type)) * copier, leftward * (int) count));
        });
    }

    private static void addFunctions(Suite suite) {
        for (String op : List.of("Floor", "Log1p", "rint", "square", "lgamma", "digamma")) {
            suite.op("math: " + op, REALS, in -> custom(op, in.any()));
        }
        suite.arrayOp("math: zeta", REALS, in -> custom("zeta", in.positive().add(1), in.positive()));
        suite.arrayOp(
                "math: polygamma",
                REALS,
                in -> custom("polygamma", in.positive().castTo(INT32).castTo(in.type), in.positive()));
        suite.arrayOp(
                "math: betainc",
                REALS,
                in -> custom(
                        "betainc", in.positive(), in.positive(), in.positive().div(4)));
        suite.arrayOp(
                "math: outside the domain",
                ONE_TYPE,
                in -> List.of(
                        refusal(() -> custom("zeta", in.any(), in.positive())),
                        refusal(() -> custom("polygamma", in.any(), in.positive())),
                        refusal(() -> custom("betainc", in.positive(), in.positive(), in.positive()))));
        String quantise = "fake_quant_with_min_max_vars";
        suite.arrayOp(
                "math: " + quantise,
                REALS,
                in -> List.of(
                        custom(quantise, ints(), floats(-2.3, 3.1), in.any()),
                        flagged(quantise, ints(3), flags(true), in.any(), of(in, 0.3), of(in, 2.9))));
        suite.arrayOp(
                "math: " + quantise + "_per_channel",
                REALS,
                in -> run(
                        quantise + "_per_channel",
                        ints(5),
                        in.any(),
                        in.positive(11).mul(-0.93),
                        in.positive(11)));
    }

    private static INDArray of(Operands in, double value) {
        return Nd4j.scalar(in.type, value);
    }

    private static void addCounts(Suite suite) {
        suite.arrayOp("math: histogram", REALS, in -> run("histogram", ints(8), in.any()));
        suite.arrayOp("math: histogram_fixed_width", REALS, in -> {
            INDArray range = Nd4j.createFromArray(-2f, 3f).castTo(in.type);
            return List.of(
                    run("histogram_fixed_width", ints(5), in.any(), range),
                    custom("histogram_fixed_width", in.any(), range, Nd4j.scalar(10)),
                    custom("histogram_fixed_width", in.any(), range.mul(20)));
        });
        suite.arrayOp(
                "math: bincount",
                List.of(INT32),
                in -> List.of(
                        custom("bincount", in.positive()),
                        run("bincount", ints(12), in.positive()),
                        run("bincount", ints(0, 5), in.positive(), in.any().castTo(FLOAT)),
                        custom("bincount", in.positive(), Nd4j.scalar(2), Nd4j.scalar(6)),
                        custom("bincount", in.positive(), in.any(), Nd4j.scalar(11), Nd4j.scalar(20))));
        suite.arrayOp(
                "math: confusion_matrix",
                List.of(INT32, INT64),
                in -> List.of(
                        custom("confusion_matrix", in.positive(40), in.positive(40)),
                        run("confusion_matrix", ints(10), in.positive(40), in.positive(40), in.any(40))));
    }

    private static void addChecks(Suite suite) {
        for (String op : List.of("eq", "neq", "lt", "lte", "gt", "gte")) {
            suite.program("math: " + op + "_scalar", 0, () -> Stream.of(1f, 2f, 3f)
                    .map(x -> custom(op + "_scalar", Nd4j.scalar(x), Nd4j.scalar(2f)))
                    .toArray());
        }
        for (String op : List.of("is_non_decreasing", "is_strictly_increasing")) {
            suite.op(
                    "math: " + op,
                    ONE_TYPE,
                    in -> List.of(custom(op, in.any()), custom(op, longs(1, 2, 2)), custom(op, longs(1, 2, 3))));
        }
        suite.arrayOp(
                "math: is_numeric_tensor", List.of(FLOAT, INT8, BOOL), in -> custom("is_numeric_tensor", in.any()));
        suite.arrayOp(
                "math: check_numerics",
                REALS,
                in -> List.of(
                        custom("check_numerics", in.any(), Nd4j.scalar("fine")),
                        refusal(() -> custom("check_numerics", in.any().div(0), Nd4j.scalar("infinite")))));
        suite.program(
                "math: Assert",
                0,
                () -> List.of(
                        refusal(() -> custom("Assert", Nd4j.scalar(true))),
                        refusal(() -> custom("Assert", Nd4j.scalar(false)))));
        suite.program("math: Assert's output", 0, () -> custom("Assert", Nd4j.scalar(true)));
        suite.expect("math: Assert's output .*", in -> Nd4j.scalar(true));
        for (DataType type : ALL_TYPES) {
            suite.program(
                    "math: min_max_datatype " + type,
                    1e-6,
                    () -> List.of(
                            run("min_max_datatype", ints(type.toInt(), 0)),
                            run("min_max_datatype", ints(type.toInt(), 1))));
        }
        for (DataType type : List.of(DataType.FLOAT16, DataType.FLOAT, DataType.DOUBLE)) {
            suite.expect("math: min_max_datatype " + type + " .*", in -> {
                INDArray greatest = custom("min_max_datatype", ints(type.toInt(), 1), floats())[0];
                return List.of(greatest.neg(), greatest);
            });
        }
        suite.expect(
                "math: min_max_datatype LONG .*",
                in -> List.of(Nd4j.scalar(Long.MIN_VALUE), Nd4j.scalar(Long.MAX_VALUE)));
    }
}
