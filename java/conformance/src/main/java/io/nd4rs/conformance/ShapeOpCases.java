package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.MovementCases.MOVED;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;
import static io.nd4rs.conformance.MovementCases.matrix;
import static io.nd4rs.conformance.MovementCases.run;
import static io.nd4rs.conformance.Suite.REALS;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The custom ops that make, reshape, cut and join arrays. */
final class ShapeOpCases {

    private ShapeOpCases() {}

    static void addTo(Suite suite) {
        addCopies(suite);
        addReshapes(suite);
        addCuts(suite);
        addMatrices(suite);
        addMakers(suite);
        suite.differsUnlessDense("shape: (bitcast|expand_dims|(space_to_depth|depth_to_space) .)");
        suite.expect("shape: squeeze FLOAT \\[EMPTY]", in -> Nd4j.create(in.type, 0, 4));
    }

    private static void addCopies(Suite suite) {
        suite.op(
                "shape: assign",
                MOVED,
                in -> List.of(
                        custom("assign", in.exactly(3, 4), in.exactly(4)),
                        custom("assign", in.exactly(3, 1), in.exactly(1, 4))));
        suite.op(
                "shape: assign_bp",
                REALS,
                in -> custom("assign_bp", in.exactly(3, 4), in.exactly(4), in.exactly(3, 4)));
        for (String op : List.of(
                "stop_gradient",
                "zeros_as",
                "ones_as",
                "shape_of",
                "rank",
                "size",
                "transpose",
                "squeeze",
                "to_double",
                "to_float16",
                "to_float32",
                "to_int32",
                "to_int64")) {
            suite.op("shape: " + op, ONE_TYPE, in -> custom(op, in.positive(3, 1, 4)));
        }
        for (String op : List.of("identity_n", "identity_bp", "shapes_of", "parallel_stack")) {
            suite.op("shape: " + op, ONE_TYPE, in -> custom(op, in.exactly(3, 4), in.exactly(3, 4)));
        }
        suite.opLike(
                "shape: to unsigned",
                ONE_TYPE,
                in -> List.of(custom("to_uint32", in.positive()), custom("to_uint64", in.positive())),
                in -> List.of(
                        in.positive().castTo(DataType.UINT32), in.positive().castTo(DataType.UINT64)));
        // The hashes are not nd4j-native's, but must tell the same arrays apart.
        suite.arrayOp("shape: hashcode", ONE_TYPE, in -> {
            INDArray x = in.any().dup('c');
            return List.of(
                    x.hashCode() == x.dup().hashCode(), x.hashCode() == x.add(1).hashCode());
        });
        suite.op("shape: cast", MOVED, in -> run("cast", ints(DataType.INT32.toInt()), in.any()));
        suite.op("shape: order", List.of(DataType.INT32), in -> {
            INDArray reordered = run("order", ints(1), in.exactly(3, 4))[0];
            return List.of(reordered, reordered.ordering());
        });
        suite.op("shape: bitcast", ONE_TYPE, in -> Stream.of(DataType.INT32, DataType.UINT8, DataType.INT64)
                .map(type -> run("bitcast", ints(type.toInt()), in.exactly(3, 2)))
                .toArray());
    }

    private static void addReshapes(Suite suite) {
        suite.op(
                "shape: reshape",
                MOVED,
                in -> List.of(
                        run("reshape", ints(-'c', 2, -1), in.exactly(3, 4)),
                        custom("reshape", in.exactly(3, 4), longs(2, 3, 2))));
        suite.op("shape: reshape to f", ONE_TYPE, in -> run("reshape", ints(-'f', 2, 6), in.exactly(3, 4)));
        suite.op(
                "shape: reshapeas",
                ONE_TYPE,
                in -> custom(
                        "reshapeas", in.exactly(3, 4).dup('c'), in.exactly(2, 6).dup('c')));
        suite.op("shape: flatten_2d", ONE_TYPE, in -> run("flatten_2d", ints(-1), in.exactly(2, 3, 4)));
        suite.op(
                "shape: expand_dims",
                ONE_TYPE,
                in -> List.of(run("expand_dims", ints(-1), in.any()), run("squeeze", ints(-1), in.exactly(1, 3, 1))));
        suite.op(
                "shape: permute",
                MOVED,
                in -> List.of(
                        run("permute", ints(2, 0, 1), in.exactly(2, 3, 4)),
                        custom("transpose", in.exactly(2, 3, 4), longs(1, 0, 2))));
        suite.op("shape: broadcast_to", MOVED, in -> custom("broadcast_to", in.exactly(3, 1), longs(2, 3, 4)));
        suite.op("shape: tile_to_shape", ONE_TYPE, in -> run("tile_to_shape", ints(2, 3, 4), in.exactly(2, 1, 4)));
        suite.op(
                "shape: tile_to_shape_bp",
                REALS,
                in -> run("tile_to_shape_bp", ints(2, 3, 4), in.exactly(2, 1, 4), in.exactly(2, 3, 4)));
        suite.op("shape: tile_bp", REALS, in -> run("tile_bp", ints(2, 3), in.exactly(2, 3), in.exactly(4, 9)));
        suite.op(
                "shape: meshgrid",
                ONE_TYPE,
                in -> run("meshgrid", ints(0), in.exactly(2), in.exactly(3), in.exactly(4)));
        suite.op("shape: reverse", MOVED, in -> run("reverse", ints(0, -1), in.exactly(2, 3, 4)));
        suite.op("shape: reverse_bp", ONE_TYPE, in -> run("reverse_bp", ints(1), in.exactly(3, 4), in.exactly(3, 4)));
        suite.op(
                "shape: reverse_sequence",
                MOVED,
                in -> run("reverse_sequence", ints(2, 0), in.exactly(3, 2, 4), longs(4, 0, 3)));
        suite.op(
                "shape: roll",
                MOVED,
                in -> List.of(
                        run("roll", ints(4), in.exactly(3, 4)),
                        run("roll", ints(2, 1), in.exactly(3, 5)),
                        custom("roll", in.exactly(3, 5), Nd4j.createFromArray(1, 2), Nd4j.createFromArray(0, 1))));
        suite.opLike(
                "shape: roll by a shift that does not divide the length",
                MOVED,
                in -> run("roll", ints(5), in.exactly(3, 4)),
                in -> {
                    INDArray line = in.exactly(3, 4).ravel();
                    return Nd4j.concat(
                                    0,
                                    line.get(interval(7, 12)).dup(),
                                    line.get(interval(0, 7)).dup())
                            .reshape(3, 4);
                });
        for (int mode = 0; mode < 2; mode++) {
            long[] chosen = {mode};
            suite.op(
                    "shape: mirror_pad " + mode,
                    ONE_TYPE,
                    in -> run("mirror_pad", chosen, in.exactly(3, 4), matrix(2, 1, 2, 3, 0)));
            suite.op(
                    "shape: space_to_depth " + mode,
                    MOVED,
                    in -> run("space_to_depth", ints(2, chosen[0]), in.exactly(2, 4, 6, 2)));
            suite.op(
                    "shape: depth_to_space " + mode,
                    MOVED,
                    in -> run("depth_to_space", ints(2, chosen[0]), in.exactly(2, 8, 3, 12)));
        }
        suite.op(
                "shape: space_to_batch",
                ONE_TYPE,
                in -> List.of(
                        run("space_to_batch", ints(2), in.exactly(2, 3, 4, 2), matrix(2, 1, 0, 1, 1)),
                        custom("space_to_batch_nd", in.exactly(2, 5, 4, 2), longs(3, 2), matrix(2, 0, 1, 2, 0))));
        suite.op(
                "shape: batch_to_space",
                ONE_TYPE,
                in -> List.of(
                        run("batch_to_space", ints(2), in.exactly(8, 2, 3, 2), matrix(2, 1, 0, 1, 1)),
                        custom("batch_to_space_nd", in.exactly(12, 2, 3, 2), longs(3, 2), matrix(2, 0, 1, 2, 0))));
    }

    private static void addCuts(Suite suite) {
        suite.op(
                "shape: slice",
                MOVED,
                in -> List.of(
                        run("slice", ints(1, 2, 2, -1), in.exactly(4, 5)),
                        custom("slice", in.exactly(4, 5), longs(0, 5), longs(2, 0))));
        suite.op(
                "shape: slice_bp",
                ONE_TYPE,
                in -> run("slice_bp", ints(1, 2, 2, 3), in.exactly(4, 5), in.exactly(2, 3)));
        long[][] strided = {
            {0, 0, 0, 0, 0, 1, 0, 3, 5, 1, 2},
            {1, 0, 2, 0, 0, 2, -3, -1, 0, 2, 1},
            {0, 0, 0, 0, 2, 0, 2, 1, 4, 3, 5, 1, 1, 2},
            {0, 0, 0, 2, 0, 1, 0, 1, 3, 0, 4, 1, 1, 1},
        };
        for (long[] arguments : strided) {
            suite.op(
                    "shape: strided_slice " + Arrays.toString(arguments),
                    ONE_TYPE,
                    in -> run("strided_slice", arguments, in.exactly(4, 5, 6)));
        }
        suite.opLike(
                "shape: strided_slice after an ellipsis",
                ONE_TYPE,
                in -> run("strided_slice", ints(0, 1, 0, 0, 0, 0, 1, 0, 4, 1, 1), in.exactly(4, 5, 6)),
                in -> in.exactly(4, 5, 6).get(all(), all(), interval(1, 4)));
        suite.opLike(
                "shape: strided_slice backwards",
                ONE_TYPE,
                in -> run("strided_slice", ints(0, 0, 0, 0, 0, 3, 4, 0, 1, -1, -2), in.exactly(4, 5, 6)),
                in -> run("gather", ints(1, 4, 2), run("gather", ints(0, 3, 2, 1), in.exactly(4, 5, 6))));
        suite.op(
                "shape: strided_slice by inputs",
                ONE_TYPE,
                in -> run("strided_slice", new long[5], in.exactly(4, 5), longs(1, 0), longs(3, 5), longs(1, 2)));
        suite.op(
                "shape: strided_slice_bp",
                ONE_TYPE,
                in -> run("strided_slice_bp", strided[0], in.exactly(4, 5), in.exactly(2, 3)));
        suite.op(
                "shape: unstack",
                MOVED,
                in -> List.of(run("unstack", ints(-2), in.exactly(2, 3, 4)), run("unstack", ints(0), in.exactly(3))));
        suite.op(
                "shape: split",
                MOVED,
                in -> List.of(
                        run("split", ints(3, -1), in.exactly(2, 6)),
                        run("split", ints(2), Nd4j.scalar(0), in.exactly(4, 3))));
        suite.op("shape: split_v", ONE_TYPE, in -> run("split_v", ints(1), in.exactly(2, 6), longs(1, 3, 2)));
        suite.op("shape: tear", ONE_TYPE, in -> run("tear", ints(1), in.exactly(2, 3, 2)));
        suite.op(
                "shape: concat_bp",
                ONE_TYPE,
                in -> run("concat_bp", ints(-1), in.exactly(2, 3), in.exactly(2, 2), in.exactly(2, 5)));
    }

    private static void addMatrices(Suite suite) {
        suite.op(
                "shape: diag",
                ONE_TYPE,
                in -> List.of(custom("diag", in.exactly(2, 3)), custom("diag_part", in.exactly(2, 2, 2, 2))));
        suite.op(
                "shape: matrix_diag",
                MOVED,
                in -> List.of(
                        custom("matrix_diag", in.exactly(2, 3)),
                        custom("matrix_diag_part", in.exactly(2, 3, 4)),
                        custom("matrix_set_diag", in.exactly(2, 4, 3), in.exactly(2, 3))));
        suite.op(
                "shape: matrix_band_part",
                REALS,
                in -> List.of(
                        run("matrix_band_part", ints(1, 2), in.exactly(2, 4, 5)),
                        run("matrix_band_part", ints(-1, 0), in.exactly(4, 4))));
        suite.op("shape: triu", Suite.FLOATS, in -> run("triu", ints(1), in.exactly(2, 3, 4)));
        suite.opLike(
                "shape: triu of integers",
                List.of(DataType.INT8, DataType.INT64),
                in -> run("triu", ints(1), in.any()),
                in -> run("triu", ints(1), in.any().castTo(DataType.FLOAT))[0].castTo(in.type));
        suite.op("shape: triu_bp", REALS, in -> run("triu_bp", ints(1), in.exactly(3, 4), in.exactly(3, 4)));
    }

    private static void addMakers(Suite suite) {
        suite.program(
                "shape: eye",
                0,
                () -> List.of(
                        run("eye", ints(3)),
                        custom("eye", ints(-'f', 2, 3, 2), floats(DataType.DOUBLE.toInt())),
                        custom("eye", longs(3, 2))));
        suite.opLike(
                "shape: eye of integers",
                List.of(DataType.INT32),
                in -> custom("eye", ints(3), floats(in.type.toInt())),
                in -> Nd4j.eye(3).castTo(in.type));
        suite.program(
                "shape: fill",
                0,
                () -> List.of(
                        custom("fill", ints(), floats(1.5), longs(2, 3)),
                        run("fill", ints(4), longs(2)),
                        custom("fill", longs(2, 0), Nd4j.scalar(2L)),
                        run("fill_as", ints(3), longs(1, 2)),
                        run("create", ints('f', DataType.INT8.toInt()), longs(2, 3))));
        suite.program(
                "shape: lin_space",
                1e-6,
                () -> List.of(
                        custom("lin_space", ints(5), floats(1, -2)),
                        custom("lin_space", Nd4j.scalar(0.5), Nd4j.scalar(2.0), Nd4j.scalar(1))));
        suite.program(
                "shape: onehot by inputs",
                0,
                () -> run("onehot", ints(0), longs(2, 0), Nd4j.scalar(3), Nd4j.scalar(5f), Nd4j.scalar(-1f)));
        suite.program(
                "shape: sequence_mask",
                0,
                () -> List.of(
                        custom("sequence_mask", matrix(2, 1, 3, 0, 2)),
                        run("sequence_mask", ints(5, DataType.FLOAT.toInt()), longs(1, 3)),
                        custom("sequence_mask", longs(1, 3), Nd4j.scalar(4))));
        suite.program(
                "shape: shape arithmetic",
                0,
                () -> List.of(
                        custom("broadcast_dynamic_shape", longs(3, 1), longs(2, 1, 4)),
                        custom("evaluate_reduction_shape", longs(2, 3, 4), longs(0, -1)),
                        run("size_at", ints(-1), matrix(2, 1, 2))));
    }
}
