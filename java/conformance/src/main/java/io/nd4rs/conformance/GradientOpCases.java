package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The custom reductions, and the gradients of those and of the ops that broadcast. */
final class GradientOpCases {
    static final List<String> BROADCASTING = List.of(
            "add",
            "subtract",
            "reversesubtract",
            "multiply",
            "divide",
            "realdiv",
            "reversedivide",
            "floordiv",
            "floormod",
            "mod",
            "reversemod",
            "maximum",
            "minimum",
            "squaredsubtract",
            "Pow");

    static final List<String> REDUCTIONS =
            List.of("sum", "prod", "max", "min", "mean", "norm1", "norm2", "sqnorm", "norm_max", "variance", "stdev");

    /** The ways in which two operands broadcast. */
    private enum Pairing {
        ALIKE(""),
        ROW(" of a row"),
        SCALAR(" of a scalar"),
        BOTH_WAYS(" both ways");

        final String suffix;

        Pairing(String suffix) {
            this.suffix = suffix;
        }

        /** Returns the two operands, and the gradient at their result. */
        INDArray[] operands(Operands in) {
            switch (this) {
                case ALIKE:
                    return new INDArray[] {in.positive(), in.any(), in.any()};
                case ROW:
                    return new INDArray[] {in.positive(3, 4), in.any(4), in.any(3, 4)};
                case SCALAR:
                    return new INDArray[] {in.positive(3, 4), scalar(in), in.any(3, 4)};
                default:
                    return new INDArray[] {in.positive(2, 1, 4), in.any(3, 1), in.any(2, 3, 4)};
            }
        }
    }

    private GradientOpCases() {}

    static void addTo(Suite suite) {
        BROADCASTING.forEach(op -> addBroadcasting(suite, op + "_bp"));
        REDUCTIONS.forEach(op -> addReduction(suite, "reduce_" + op));
        addOthers(suite);
        addClipping(suite);
        expectTrueGradients(suite);
    }

    static INDArray[] flagged(String name, long[] ints, boolean[] flags, INDArray... inputs) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(inputs).build();
        op.addIArgument(ints);
        op.addBArgument(flags);
        return Nd4j.exec(op);
    }

    static INDArray scalar(Operands in) {
        return Nd4j.scalar(in.type, 1.625);
    }

    static boolean[] flags(boolean... values) {
        return values;
    }

    private static void addBroadcasting(Suite suite, String op) {
        for (Pairing pairing : Pairing.values()) {
            suite.arrayOp(
                    "math: " + op + pairing.suffix,
                    pairing == Pairing.ALIKE ? REALS : ONE_TYPE,
                    in -> custom(op, pairing.operands(in)));
        }
    }

    private static void expectTrueGradients(Suite suite) {
        Pairing[] all = Pairing.values();
        expectSlopes(suite, "(floor)?mod", (x, y) -> 1, (x, y) -> -Math.floor(x / y), all);
        expectSlopes(suite, "reversemod", (x, y) -> -(long) (y / x), (x, y) -> 1, all);
        expectSlopes(suite, "(divide|realdiv)", (x, y) -> 1 / y, (x, y) -> -x / (y * y), Pairing.SCALAR);
        expectSlopes(suite, "reversedivide", (x, y) -> -y / (x * x), (x, y) -> 1 / x, Pairing.SCALAR);
        expectSlopes(suite, "squaredsubtract", (x, y) -> 2 * (x - y), (x, y) -> 2 * (y - x), Pairing.SCALAR);
        expectSlopes(suite, "maximum", (x, y) -> share(x, y), (x, y) -> share(y, x), all);
        expectSlopes(suite, "minimum", (x, y) -> share(y, x), (x, y) -> share(x, y), all);
    }

    /** The share of a maximum's gradient that goes to the first of its operands. */
    private static double share(double own, double other) {
        return (1 + Math.signum(own - other)) / 2;
    }

    private static void expectSlopes(
            Suite suite, String ops, DoubleBinaryOperator byX, DoubleBinaryOperator byY, Pairing... pairings) {
        for (Pairing pairing : pairings) {
            suite.expect("math: " + ops + "_bp" + pairing.suffix + " (FLOAT|DOUBLE) .*", in -> {
                INDArray[] given = pairing.operands(in);
                return List.of(
                        Plain.gradient(given[0], given[0], given[1], given[2], byX),
                        Plain.gradient(given[1], given[0], given[1], given[2], byY));
            });
        }
    }

    private static void addReduction(Suite suite, String op) {
        suite.arrayOp("math: " + op + " of all", REALS, in -> custom(op, in.any()));
        suite.arrayOp(
                "math: " + op,
                ONE_TYPE,
                in -> List.of(
                        run(op, ints(0, -1), in.any(2, 3, 4)),
                        custom(op, ints(1), floats(1, 1), in.any(2, 3, 4)),
                        flagged(op, ints(), flags(true, false), in.any(2, 3, 4), longs(2))));
        suite.arrayOp(
                "math: " + op + "_bp",
                REALS,
                in -> List.of(
                        custom(op + "_bp", in.any(2, 3), scalar(in)),
                        run(op + "_bp", ints(0, 2), in.any(2, 3, 4), in.any(3)),
                        flagged(op + "_bp", ints(), flags(true, true), in.any(2, 3, 4), in.any(2, 1, 4), longs(1))));
    }

    private static void addOthers(Suite suite) {
        suite.arrayOp(
                "math: whole reductions",
                List.of(DataType.INT32, DataType.INT64),
                in -> List.of(run("reduce_sum", ints(1), in.any()), run("reduce_max", ints(0), in.any())));
        suite.arrayOp(
                "math: reduce_dot_bp",
                REALS,
                in -> List.of(
                        custom("reduce_dot_bp", in.any(), in.any(), scalar(in)),
                        run("reduce_dot_bp", ints(1), in.any(), in.any(), in.any(3))));
        suite.arrayOp(
                "math: reduce_logsumexp",
                REALS,
                in -> List.of(
                        custom("reduce_logsumexp", in.any()),
                        custom("reduce_logsumexp", ints(0), floats(1), in.any()),
                        custom("reduce_logsumexp", in.any(2, 3, 4), longs(0, 2))));
        for (int mode = 0; mode < 5; mode++) {
            double[] chosen = floats(mode);
            suite.arrayOp(
                    "math: norm of mode " + mode,
                    ONE_TYPE,
                    in -> List.of(
                            custom("norm", ints(), chosen, in.any()),
                            custom("norm", ints(0, 2), chosen, in.any(2, 3, 4))));
        }
        suite.arrayOp(
                "math: moments",
                REALS,
                in -> List.of(
                        custom("moments", in.any()),
                        flagged("moments", ints(0, 2), flags(true), in.any(2, 3, 4)),
                        custom("moments", in.any(2, 3, 4), longs(1))));
        suite.arrayOp(
                "math: sufficient_statistics",
                REALS,
                in -> custom("sufficient_statistics", in.any(2, 3, 4), longs(0, 1)));
        suite.arrayOp(
                "math: shifted sufficient_statistics",
                REALS,
                in -> custom("sufficient_statistics", ints(), floats(0.5), in.any(), longs(1)));
        suite.expect(
                "math: shifted sufficient_statistics .*",
                in -> custom(
                        "sufficient_statistics", ints(), floats(0.5), in.any().sub(0.5), longs(1)));
        suite.arrayOp(
                "math: normalize_moments",
                REALS,
                in -> custom(
                        "normalize_moments", ints(), floats(0.25), Nd4j.scalar(in.type, 5), in.any(), in.positive()));
        suite.op(
                "math: zero_fraction",
                REALS,
                in -> custom("zero_fraction", in.any().castTo(DataType.INT32)));
        suite.arrayOp(
                "math: knn_mindistance",
                REALS,
                in -> custom("knn_mindistance", in.any(9), in.positive(9).neg(), in.positive(9)));
        suite.arrayOp(
                "math: apply_sgd",
                REALS,
                in -> List.of(
                        custom("apply_sgd", ints(), floats(0.25), in.any(), in.any()),
                        custom("apply_sgd", in.any(), in.any(), scalar(in))));
        suite.program("math: broadcastgradientargs", 0, () -> custom("broadcastgradientargs", longs(2, 1), longs(3)));
        // Of the result's shape [2, 3], the first operand lacks axis 1 and the second axis 0.
        suite.expect("math: broadcastgradientargs .*", in -> List.of(longs(1), longs(0)));
        suite.expect("math: knn_mindistance .*", in -> {
            INDArray point = in.any(9);
            INDArray aboveLowest = Plain.zip(point, in.positive(9), (x, reach) -> Math.max(x, -reach));
            INDArray nearest = Plain.zip(aboveLowest, in.positive(9), Math::min);
            return Nd4j.scalar(in.type, Math.sqrt(Plain.sum(Plain.zip(point, nearest, (x, y) -> (x - y) * (x - y)))));
        });
        suite.expect("math: normalize_moments FLOAT .*", in -> {
            INDArray sums = in.any();
            return List.of(
                    Plain.map(sums, sum -> sum / 5 + 0.25),
                    Plain.zip(sums, in.positive(), (sum, squares) -> squares / 5 - sum * sum / 25));
        });
    }

    private static void addClipping(Suite suite) {
        for (String op : List.of("clipbynorm", "clipbyavgnorm")) {
            double[] limit = floats(op.equals("clipbynorm") ? 4 : 1.3);
            suite.arrayOp(
                    "math: " + op,
                    REALS,
                    in -> List.of(custom(op, ints(), floats(0.1), in.any()), custom(op, ints(0), limit, in.any())));
            suite.arrayOp("math: " + op + "_bp", REALS, in -> custom(op + "_bp", ints(0), limit, in.any(), in.any()));
            suite.expect("math: " + op + "_bp (FLOAT|DOUBLE) .*", in -> {
                INDArray x = in.any();
                return Plain.gradients(moved -> custom(op, ints(0), limit, moved)[0], in.any(), x);
            });
            suite.arrayOp(
                    "math: " + op + "_bp within the limit",
                    ONE_TYPE,
                    in -> custom(op + "_bp", ints(), floats(100), in.any(), in.any()));
        }
        suite.arrayOp(
                "math: clip_by_global_norm",
                REALS,
                in -> List.of(
                        custom("clip_by_global_norm", ints(), floats(2), in.any(), in.any(4)),
                        custom("clip_by_global_norm", ints(), floats(200), in.any())));
        suite.expect(
                "math: clipbyavgnorm FLOAT .*",
                in -> List.of(
                        custom("clipbynorm", ints(), floats(0.1 * 33), in.any()),
                        custom("clipbynorm", ints(0), floats(1.3 * 3), in.any())));
    }
}
