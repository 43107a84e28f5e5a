package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.KnownDifference.ANSWERS;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.List;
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

    private GradientOpCases() {}

    static void addTo(Suite suite) {
        BROADCASTING.forEach(op -> addBroadcasting(suite, op + "_bp"));
        REDUCTIONS.forEach(op -> addReduction(suite, "reduce_" + op));
        addOthers(suite);
        addClipping(suite);
        // ArrayGradientsTest judges these by finite differences.
        suite.differs("math: (floormod|mod|reversemod)_bp .*", ANSWERS);
        suite.differs("math: (divide|realdiv|reversedivide|squaredsubtract)_bp of a scalar .*", ANSWERS);
        suite.differs("math: (maximum|minimum)_bp (of a|both) .*", ANSWERS);
        suite.differs("math: clipby(avg)?norm_bp (FLOAT|DOUBLE) .*", ANSWERS);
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
        suite.arrayOp("math: " + op, REALS, in -> custom(op, in.positive(), in.any(), in.any()));
        suite.arrayOp(
                "math: " + op + " of a row", ONE_TYPE, in -> custom(op, in.positive(3, 4), in.any(4), in.any(3, 4)));
        suite.arrayOp(
                "math: " + op + " of a scalar",
                ONE_TYPE,
                in -> custom(op, in.positive(3, 4), scalar(in), in.any(3, 4)));
        suite.arrayOp(
                "math: " + op + " both ways",
                ONE_TYPE,
                in -> custom(op, in.positive(2, 1, 4), in.any(3, 1), in.any(2, 3, 4)));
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
                in -> List.of(
                        custom("sufficient_statistics", in.any(2, 3, 4), longs(0, 1)),
                        custom("sufficient_statistics", ints(), floats(0.5), in.any(), longs(1))));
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
        suite.differs("math: (broadcastgradientargs|knn_mindistance) .*", ANSWERS);
    }

    private static void addClipping(Suite suite) {
        for (String op : List.of("clipbynorm", "clipbyavgnorm")) {
            double[] limit = floats(op.equals("clipbynorm") ? 4 : 1.3);
            suite.arrayOp(
                    "math: " + op,
                    REALS,
                    in -> List.of(custom(op, ints(), floats(0.1), in.any()), custom(op, ints(0), limit, in.any())));
            suite.arrayOp("math: " + op + "_bp", REALS, in -> custom(op + "_bp", ints(0), limit, in.any(), in.any()));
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
        suite.differs("math: (clipbyavgnorm|normalize_moments) FLOAT .*", ANSWERS);
    }
}
