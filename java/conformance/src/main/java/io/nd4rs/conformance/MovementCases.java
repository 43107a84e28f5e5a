package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Suite.ALL_TYPES;
import static io.nd4rs.conformance.Suite.NUMBERS;
import static io.nd4rs.conformance.Suite.REALS;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.Pad;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The methods that index, join, sort and otherwise move elements. */
final class MovementCases {

    /** One type of each width. */
    static final List<DataType> MOVED = List.of(DataType.INT8, DataType.FLOAT16, DataType.FLOAT, DataType.INT64);

    static final List<DataType> ONE_TYPE = List.of(DataType.FLOAT);

    private MovementCases() {}

    static void addTo(Suite suite) {
        addOrdering(suite);
        addMerging(suite);
        addIndexing(suite);
        addRearranging(suite);
        suite.differsUnlessDense(
                "move: (average|accumulate|get by an array|put (by an array|listed|a range)|where|rot)");
        ShapeOpCases.addTo(suite);
        IndexOpCases.addTo(suite);
    }

    static INDArray[] run(String op, long[] arguments, INDArray... inputs) {
        return custom(op, arguments, floats(), inputs);
    }

    static INDArray longs(long... values) {
        return Nd4j.createFromArray(values);
    }

    static INDArray matrix(int rows, long... values) {
        return longs(values).reshape(rows, values.length / rows);
    }

    private static void addOrdering(Suite suite) {
        suite.op(
                "move: sort",
                NUMBERS,
                in -> List.of(Nd4j.sort(in.exactly(300), true), Nd4j.sort(in.exactly(9), false)));
        suite.op("move: sort a matrix", MOVED, in -> Nd4j.sort(in.exactly(3, 5), true));
        suite.op(
                "move: sort lanes",
                MOVED,
                in -> List.of(Nd4j.sort(in.exactly(4, 7), 0, true), Nd4j.sort(in.exactly(2, 3, 5), 2, false)));
        suite.op("move: sortWithIndices", REALS, in -> Nd4j.sortWithIndices(in.exactly(3, 6), 1, false));
        suite.op(
                "move: sortRows",
                ONE_TYPE,
                in -> List.of(Nd4j.sortRows(in.exactly(5, 3), 1, true), Nd4j.sortColumns(in.exactly(3, 5), 1, false)));
        for (int rows : new int[] {2, 7, 10}) {
            suite.op("move: shuffle " + rows, MOVED, in -> {
                List<INDArray> arrays = List.of(in.exactly(rows, 5), in.exactly(rows), in.exactly(2, rows, 3));
                Random random = new Random(rows);
                Nd4j.shuffle(arrays, random, List.of(new int[] {1}, new int[] {0}, new int[] {0, 2}));
                return random.nextInt();
            });
        }
        suite.op(
                "move: percentile",
                REALS,
                in -> List.of(
                        in.exactly(4, 9).percentile(30, 1),
                        in.exactly(3, 4, 5).percentile(95, 0),
                        in.exactly(3, 4, 5).median(0, 2),
                        in.exactly(4, 5).percentileNumber(62.5),
                        in.exactly(7).medianNumber()));
        suite.op(
                "move: cumsum method",
                List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32),
                in -> List.of(
                        in.any().cumsum(0),
                        in.exactly(2, 3, 4).cumsumi(1),
                        in.exactly(1, 5).cumsum(0),
                        in.exactly(3, 4).cumsum(Integer.MAX_VALUE)));
    }

    @SuppressWarnings("deprecation") // scatterUpdate
    private static void addMerging(Suite suite) {
        suite.op(
                "move: average",
                REALS,
                in -> Nd4j.averageAndPropagate(new INDArray[] {in.exactly(3, 5), in.exactly(3, 5), in.exactly(3, 5)}));
        suite.op(
                "move: accumulate",
                REALS,
                in -> Nd4j.accumulate(in.exactly(3, 5), new INDArray[] {in.exactly(3, 5), in.exactly(3, 5)}));
        suite.op("move: tear", ONE_TYPE, in -> Nd4j.tear(in.exactly(2, 3, 4), 0, 2));
        suite.op(
                "move: stack",
                ALL_TYPES,
                in -> List.of(Nd4j.stack(0, in.any(), in.any()), Nd4j.stack(-1, in.any(), in.any())));
        suite.op(
                "move: pile",
                MOVED,
                in -> List.of(
                        Nd4j.pile(in.exactly(2, 3), in.exactly(2, 3)),
                        Nd4j.hstack(in.exactly(2, 3), in.exactly(2, 1)),
                        Nd4j.vstack(in.exactly(3), in.exactly(3))));
        suite.op(
                "move: append",
                REALS,
                in -> List.of(Nd4j.append(in.exactly(2, 3), 2, 7, -1), Nd4j.prepend(in.exactly(2, 3), 1, 7, 0)));
        for (ScatterUpdate.UpdateOp op : ScatterUpdate.UpdateOp.values()) {
            suite.op("move: scatterUpdate " + op, REALS, in -> {
                Nd4j.getExecutioner()
                        .scatterUpdate(op, in.exactly(4, 5), longs(3, 0, 3), in.exactly(3, 5), new int[] {1});
                Nd4j.getExecutioner().scatterUpdate(op, in.exactly(4, 5), longs(4, 1), in.exactly(4, 2), new int[] {0});
                return op;
            });
        }
    }

    private static void addIndexing(Suite suite) {
        suite.op(
                "move: getRows",
                MOVED,
                in -> List.of(
                        in.exactly(4, 5).getRows(3, 0, 3), in.exactly(4, 5).getColumns(4, 1)));
        suite.op("move: pullRows into", MOVED, in -> Nd4j.pullRows(in.exactly(4, 5), in.exactly(3, 5), 1, 3, 0, 3));
        suite.op(
                "move: get by an array",
                MOVED,
                in -> List.of(
                        in.exactly(6).get(longs(5, 0, 5)),
                        in.exactly(4, 5).get(matrix(2, 0, 3, 1, 4, 4, 0)),
                        in.exactly(3, 4, 2).get(matrix(2, 2, 0, 1, 3))));
        suite.opLike("move: get by one row", MOVED, in -> in.exactly(4, 5).get(matrix(1, 2, 0)), in -> in.exactly(4, 5)
                .getRows(2, 0));
        suite.op(
                "move: put by an array",
                MOVED,
                in -> List.of(
                        in.exactly(4, 5).put(matrix(2, 0, 3, 1, 4, 4, 0), in.exactly(3)),
                        in.exactly(4, 2, 3).put(matrix(2, 3, 1), in.exactly(2, 3))));
        suite.op(
                "move: put listed",
                MOVED,
                in -> List.of(
                        in.exactly(4, 5).put(new INDArrayIndex[] {indices(3, 0), all()}, in.exactly(2, 5)),
                        in.exactly(4, 3, 5)
                                .put(
                                        new INDArrayIndex[] {indices(1, 2), interval(0, 2), indices(4, 0, 2)},
                                        in.exactly(2, 2, 3)),
                        in.exactly(4, 5).put(new INDArrayIndex[] {point(2), indices(4, 1)}, in.exactly(1, 2))));
        suite.op(
                "move: put a range",
                MOVED,
                in -> List.of(
                        in.exactly(4, 5).put(new INDArrayIndex[] {interval(0, 2), all()}, 3),
                        in.exactly(4, 5).put(new INDArrayIndex[] {all(), point(2)}, in.exactly(4)),
                        in.exactly(3, 4).putRow(1, in.exactly(4)),
                        in.exactly(3, 4).putColumn(1, in.exactly(3)),
                        in.exactly(2, 3, 4).putSlice(1, in.exactly(3, 4)),
                        in.exactly(4).putSlice(0, in.exactly(4))));
        suite.op("move: putWhereWithMask", MOVED, in -> in.exactly(3, 5)
                .putWhereWithMask(in.exactly(3, 5).gt(0), 2.0));
        suite.opLike(
                "move: putWhereWithMask of an array",
                MOVED,
                in -> {
                    INDArray mask = in.exactly(3, 5).gt(0);
                    INDArray values = in.exactly(3, 5);
                    return in.exactly(3, 5).putWhereWithMask(mask, values);
                },
                MovementCases::selection);
        suite.opLike(
                "move: putWhereWithMask of an integer",
                ONE_TYPE,
                in -> in.exactly(3, 5).putWhereWithMask(in.exactly(3, 5).gt(0), 2),
                in -> in.exactly(3, 5).putWhereWithMask(in.exactly(3, 5).gt(0), 2.0));
        suite.op("move: where", MOVED, in -> Nd4j.where(in.exactly(2, 3, 4).gt(0), null, null));
        suite.opLike(
                "move: where of three",
                MOVED,
                in -> Nd4j.where(in.exactly(3, 5).gt(0), in.exactly(3, 5), in.exactly(3, 5)),
                MovementCases::selection);
        for (Condition condition : List.of(
                Conditions.equals(0),
                Conditions.notEquals(0),
                Conditions.lessThan(0),
                Conditions.greaterThan(0),
                Conditions.lessThanOrEqual(0),
                Conditions.greaterThanOrEqual(0),
                Conditions.absLessThan(0),
                Conditions.absGreaterThan(0),
                Conditions.absGreaterThanOrEqual(0),
                Conditions.isNan())) {
            suite.op(
                    "move: getWhere " + condition.getClass().getSimpleName(),
                    REALS,
                    in -> Arrays.asList(
                            in.exactly(7, 9).getWhere(1.5, condition),
                            in.exactly(7, 9).getWhere(in.exactly(7, 9), condition)));
        }
    }

    private static INDArray[] selection(Operands in) {
        return custom("select", in.exactly(3, 5).gt(0), in.exactly(3, 5), in.exactly(3, 5));
    }

    private static void addRearranging(Suite suite) {
        suite.op(
                "move: repeat",
                MOVED,
                in -> List.of(
                        in.exactly(2, 3).repeat(0, 2),
                        in.exactly(2, 3).repeat(-1, 2, 0, 3),
                        in.exactly(2, 3).repmat(2L, 2L),
                        Nd4j.repeat(in.exactly(2, 3), 2)));
        suite.op(
                "move: broadcast",
                MOVED,
                in -> List.of(
                        in.exactly(1, 4).broadcast(3, 4),
                        in.exactly(3, 1).broadcast(3, 4),
                        in.exactly(2, 1, 3).broadcast(2, 4, 3)));
        for (Pad.Mode mode : Pad.Mode.values()) {
            suite.op(
                    "move: pad " + mode,
                    MOVED,
                    in -> Nd4j.pad(in.exactly(3, 2, 4), new int[][] {{2, 1}, {0, 0}, {1, 3}}, mode, 5));
        }
        suite.op(
                "move: reverse",
                MOVED,
                in -> List.of(Nd4j.reverse(in.exactly(3, 4)), Transforms.reverse(in.exactly(7), true)));
        suite.op("move: rot", ONE_TYPE, in -> {
            Nd4j.factory().rot90(in.exactly(3, 4));
            return List.of(
                    Nd4j.factory().rot(in.exactly(3, 4)),
                    Nd4j.factory().rot(in.exactly(5)),
                    Nd4j.rollAxis(in.exactly(2, 3, 4), 2));
        });
        suite.op(
                "move: diag",
                MOVED,
                in -> List.of(Nd4j.diag(in.exactly(4)), Nd4j.diag(in.exactly(1, 3)), Nd4j.diag(in.exactly(4, 4))));
        suite.op(
                "move: triu",
                ONE_TYPE,
                in -> List.of(
                        Nd4j.triu(in.exactly(4, 5), 0),
                        Nd4j.triu(in.exactly(4, 5), 2),
                        Nd4j.triu(in.exactly(5, 4), -1)));
        suite.op("move: meshgrid", MOVED, in -> Nd4j.meshgrid(in.exactly(3), in.exactly(4)));
        suite.op("move: identity", ALL_TYPES, in -> Transforms.identity(in.any(), true));
        suite.program(
                "move: eye and tri",
                0,
                () -> List.of(Nd4j.eye(1), Nd4j.eye(4), Nd4j.tri(3, 5, 0), Nd4j.tri(3, 5, 2), Nd4j.tri(4, 3, -1)));
    }
}
