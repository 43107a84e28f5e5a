package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.MovementCases.MOVED;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;
import static io.nd4rs.conformance.Suite.SIGNED;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The custom ops that gather, scatter, rank and merge. */
final class IndexOpCases {

    private static final List<DataType> COMBINED = List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32);

    private IndexOpCases() {}

    static void addTo(Suite suite) {
        addPicks(suite);
        addSegments(suite);
        addRanks(suite);
        addFolds(suite);
        suite.differsUnlessDense("index: (Where of a mask|dynamic_partition|mergemax_bp)");
    }

    private static void addPicks(Suite suite) {
        suite.op(
                "index: gather",
                Suite.NUMBERS,
                in -> List.of(
                        run("gather", ints(1), in.exactly(3, 4, 5), matrix(2, 3, 0, 1, 3)),
                        run("gather", ints(-1, 4, 0), in.exactly(3, 5)),
                        custom("gather", in.exactly(3, 5), Nd4j.scalar(2))));
        suite.opLike(
                "index: gather of booleans",
                List.of(DataType.BOOL),
                in -> run("gather", ints(1, 4, 0), in.any()),
                in -> run("gather", ints(1, 4, 0), in.any().castTo(DataType.INT32))[0].castTo(in.type));
        suite.op(
                "index: gather_nd",
                MOVED,
                in -> List.of(
                        custom("gather_nd", in.exactly(3, 4, 5), matrix(3, 2, 3, 0, 1, 2, 3)),
                        custom("gather_nd", in.exactly(3, 4), longs(2, 1))));
        suite.op(
                "index: embedding_lookup",
                ONE_TYPE,
                in -> run("embedding_lookup", ints(0), in.exactly(4, 5), longs(3, 0, 3)));
        for (String op : List.of("add", "sub", "mul", "div", "max", "min", "upd")) {
            suite.op(
                    "index: scatter_" + op,
                    COMBINED,
                    in -> List.of(
                            custom("scatter_" + op, in.exactly(4, 5), longs(3, 0, 3), in.exactly(3, 5)),
                            custom("scatter_" + op, in.exactly(6), matrix(2, 5, 0, 2, 1), in.exactly(2, 2))));
        }
        for (String op : List.of("add", "sub", "update")) {
            suite.op(
                    "index: scatter_nd_" + op,
                    COMBINED,
                    in -> custom(
                            "scatter_nd_" + op, in.exactly(3, 4, 5), matrix(3, 2, 3, 0, 1, 2, 3), in.exactly(3, 5)));
        }
        suite.op(
                "index: scatter_nd",
                COMBINED,
                in -> custom("scatter_nd", matrix(3, 2, 0, 2), in.exactly(3, 4), longs(5, 4)));
        suite.op("index: scatter_update", REALS, in -> {
            INDArray x = in.exactly(4, 5);
            Nd4j.exec(DynamicCustomOp.builder("scatter_update")
                    .addInputs(x, in.exactly(2, 5))
                    .addIntegerArguments(0, 1, 1, 2, 3, 1)
                    .callInplace(true)
                    .build());
            return x;
        });
        for (String op : List.of("select", "Where")) {
            suite.op(
                    "index: " + op,
                    MOVED,
                    in -> List.of(
                            custom(op, in.exactly(3, 4).gt(0), in.exactly(3, 4), in.exactly(3, 4)),
                            custom(op, in.exactly(3).gt(0), in.exactly(3, 4), in.exactly(3, 4))));
        }
        suite.op(
                "index: Where of a mask",
                ONE_TYPE,
                in -> custom("Where", in.exactly(2, 3, 4).gt(0)));
        suite.op(
                "index: dynamic_partition",
                MOVED,
                in -> run("dynamic_partition", ints(3), in.exactly(5, 3), longs(2, 0, 2, 1, 0)));
        suite.op(
                "index: dynamic_partition_bp",
                ONE_TYPE,
                in -> run(
                        "dynamic_partition_bp",
                        ints(2),
                        in.exactly(5),
                        longs(1, 0, 1, 1, 0),
                        in.exactly(2),
                        in.exactly(3)));
        suite.op(
                "index: dynamic_stitch",
                MOVED,
                in -> custom("dynamic_stitch", longs(3, 0), longs(1, 2, 0), in.exactly(2, 4), in.exactly(3, 4)));
        suite.program("index: invert_permutation", 0, () -> custom("invert_permutation", longs(3, 0, 2, 1)));
    }

    private static void addSegments(Suite suite) {
        for (String kind : List.of("sum", "prod", "max", "min", "mean", "sqrt_n")) {
            String unsorted = "unsorted_segment_" + kind;
            suite.op(
                    "index: " + unsorted,
                    REALS,
                    in -> List.of(
                            run(unsorted, ints(4), in.exactly(5, 3), longs(3, 0, 3, 1, 0)),
                            run(unsorted, ints(4), in.exactly(5), longs(3, 0, 3, 1, 0))));
            suite.op(
                    "index: " + unsorted + "_bp",
                    REALS,
                    in -> run(unsorted + "_bp", ints(3), in.exactly(5, 3), longs(2, 0, 2, 1, 0), in.exactly(3, 3))[0]);
            if (!kind.equals("sqrt_n")) {
                String sorted = "segment_" + kind;
                suite.op(
                        "index: " + sorted,
                        REALS,
                        in -> List.of(
                                custom(sorted, in.exactly(5, 3), longs(0, 0, 1, 3, 3)),
                                custom(sorted, in.exactly(5), longs(0, 0, 1, 3, 3))));
                suite.op("index: " + sorted + "_bp", REALS, in -> {
                    INDArray[] gradients =
                            custom(sorted + "_bp", in.exactly(5, 3), longs(0, 0, 1, 2, 2), in.exactly(3, 3));
                    // For a sum, nd4j-native never writes the output that belongs to the ids.
                    return kind.equals("sum") ? gradients[0] : gradients;
                });
            }
        }
    }

    private static void addRanks(Suite suite) {
        suite.op(
                "index: top_k",
                REALS,
                in -> List.of(run("top_k", ints(3), in.exactly(2, 7)), run("top_k", ints(1), in.exactly(2, 3, 5))));
        suite.op("index: in_top_k", REALS, in -> run("in_top_k", ints(2), in.exactly(5, 4), longs(0, 3, 1, 2, 2)));
        suite.op(
                "index: nth_element",
                REALS,
                in -> List.of(
                        custom("nth_element", in.exactly(3, 7), Nd4j.scalar(2)),
                        run("nth_element", ints(1), in.exactly(7), Nd4j.scalar(2))));
        for (int interpolation = 0; interpolation < 3; interpolation++) {
            double[] arguments = {30, interpolation, interpolation % 2};
            suite.op(
                    "index: percentile " + interpolation,
                    REALS,
                    in -> custom("percentile", ints(0, 2), arguments, in.exactly(2, 3, 4)));
        }
        suite.op(
                "index: unique",
                MOVED,
                in -> List.of(custom("unique", in.exactly(40)), custom("unique_with_counts", in.exactly(5, 8))));
        suite.op("index: listdiff", MOVED, in -> custom("listdiff", in.exactly(20), in.exactly(9)));
    }

    private static void addFolds(Suite suite) {
        for (long[] arguments : new long[][] {{0, 0}, {0, 0, 0}, {1, 0, -1}, {0, 1, 1}, {1, 1, 0, 2}}) {
            for (String op : List.of("cumsum", "cumprod")) {
                suite.op(
                        "index: " + op + " " + Arrays.toString(arguments),
                        REALS,
                        in -> run(op, arguments, in.exactly(2, 3, 2)));
            }
            Function<String, Function<Operands, Object>> gradient =
                    op -> in -> run(op, arguments, in.exactly(2, 3, 2), in.exactly(2, 3, 2));
            suite.op(
                    "index: cumsum_bp " + Arrays.toString(arguments),
                    List.of(DataType.DOUBLE),
                    gradient.apply("cumsum_bp"));
            suite.opLike(
                    "index: cumprod_bp " + Arrays.toString(arguments),
                    List.of(DataType.DOUBLE),
                    gradient.apply("cumprod_bp"),
                    in -> productGradient(arguments, in.exactly(2, 3, 2), in.exactly(2, 3, 2)));
        }
        suite.opLike(
                "index: cumsum by an input",
                SIGNED,
                in -> run("cumsum", ints(0, 0), in.exactly(3, 4), longs(1)),
                in -> run("cumsum", ints(0, 0, 1), in.exactly(3, 4).castTo(DataType.DOUBLE))[0].castTo(in.type));
        for (String op : List.of(
                "mergeadd", "mergeavg", "mergemax", "mergemaxindex", "mergeadd_bp", "mergeavg_bp", "mergemax_bp")) {
            suite.op(
                    "index: " + op,
                    REALS,
                    in -> custom(op, in.exactly(3, 5), in.exactly(3, 5), in.exactly(3, 5), in.exactly(3, 5)));
        }
    }

    /** Each product that has an element as a factor adds its own share, over that element. */
    private static INDArray productGradient(long[] arguments, INDArray x, INDArray gradient) {
        long[] backwards = arguments.clone();
        backwards[1] = 1 - arguments[1];
        return run("cumsum", backwards, run("cumprod", arguments, x)[0].mul(gradient))[0].div(x);
    }
}
