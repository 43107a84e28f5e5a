package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.ALL_TYPES;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.NUMBERS;
import static io.nd4rs.conformance.Suite.REALS;
import static io.nd4rs.conformance.Suite.SIGNED;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.newAxis;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Making, viewing, copying and multiplying arrays. */
final class ArrayCases {
    private ArrayCases() {}

    static void addTo(Suite suite) {
        suite.program("strides of empty arrays", 0, () -> Stream.of(
                        new long[] {0}, new long[] {0, 1}, new long[] {2, 0, 3})
                .map(shape -> Arrays.toString(Nd4j.create(DataType.FLOAT, shape).stride()))
                .toArray());

        suite.op("dup", ALL_TYPES, in -> List.of(in.any().dup('c'), in.any().dup('f')));
        suite.op("assign", ALL_TYPES, in -> in.any().assign(in.any()));
        suite.op("assign a number", NUMBERS, in -> in.any().assign(3));
        suite.op("assign a vector of another shape", REALS, in -> in.exactly(1, 6)
                .assign(in.exactly(6, 1)));
        for (DataType target : ALL_TYPES) {
            suite.op("cast to " + target, ALL_TYPES, in -> in.positive().castTo(target));
        }
        suite.op("transpose", REALS, in -> described(in.exactly(3, 5).transpose()));
        suite.op("permute", REALS, in -> described(in.exactly(2, 3, 4).permute(2, 0, 1)));
        suite.op(
                "reshape",
                REALS,
                in -> List.of(
                        in.exactly(2, 3, 4).reshape(6, 4), in.exactly(2, 3, 4).reshape('f', 4, 6)));
        suite.op("get", REALS, in -> described(in.exactly(4, 5, 6).get(interval(0, 2, 4), point(1), interval(2, 5))));
        suite.op("get with a new axis", REALS, in -> described(in.exactly(4, 5).get(all(), newAxis(), interval(1, 3))));
        suite.op("get listed", REALS, in -> in.exactly(4, 5).get(indices(1, 0, 0), indices(3, 1)));
        suite.op(
                "pullRows",
                SIGNED,
                in -> List.of(
                        Nd4j.pullRows(in.exactly(4, 5), 1, 3, 0, 3),
                        Nd4j.pullRows(in.exactly(4, 5), 0, new int[] {4, 1}, 'f'),
                        Nd4j.pullRows(in.exactly(4, 5), in.exactly(2, 5), 1, 2, 1)));
        suite.op(
                "rows and columns",
                REALS,
                in -> List.of(
                        described(in.exactly(4, 5).getRow(2)),
                        described(in.exactly(4, 5).getColumn(3))));
        suite.op(
                "tensorAlongDimension",
                REALS,
                in -> described(in.exactly(2, 3, 4, 5).tensorAlongDimension(4, 0, 3)));
        suite.op(
                "linear index",
                NUMBERS,
                in -> List.of(in.exactly(3, 5).getDouble(7), in.exactly(3, 5).putScalar(8, 2)));
        suite.op("toString", List.of(DataType.FLOAT, DataType.INT32, DataType.BOOL), in -> in.any()
                .toString());
        suite.op("Object.equals", ALL_TYPES, in -> equalities(in.any(), in.any()));
        suite.op("write and read", ALL_TYPES, in -> written(in.exactly(3, 5)));
        suite.op("concat", ALL_TYPES, in -> Nd4j.concat(0, in.any(), in.any()));
        suite.op("concat columns", REALS, in -> Nd4j.concat(1, in.any(3, 2), in.any(3, 4), in.any(3, 1)));
        suite.op(
                "flatten",
                REALS,
                in -> List.of(
                        Nd4j.toFlattened('c', in.any(), in.exactly(4)),
                        Nd4j.toFlattened('f', in.any(), in.exactly(4))));
        suite.op("tile", SIGNED, in -> Nd4j.tile(in.exactly(2, 3), 2, 3));
        suite.op(
                "onehot",
                List.of(DataType.INT32, DataType.FLOAT),
                in -> custom("onehot", ints(-1, 6), floats(2, -1), in.positive()));
        suite.expect("onehot \\w+ \\[EMPTY]", in -> Nd4j.create(DataType.FLOAT, 0, 11, 6));
        suite.op("mmul", FLOATS, in -> in.any(5, 7).mmul(in.exactly(7, 9)));
        suite.op("mmul of integers", List.of(DataType.INT32, DataType.INT64), in -> in.exactly(5, 7)
                .mmul(in.exactly(7, 9)));
        suite.op(
                "mmul by a vector",
                REALS,
                in -> List.of(
                        in.exactly(5, 7).mmul(in.exactly(7)), in.exactly(5, 7).mmul(in.exactly(7, 1))));
        suite.op("mmuli", REALS, in -> in.exactly(5, 7).mmuli(in.exactly(7, 9), in.exactly(5, 9)));
        suite.op(
                "gemm",
                REALS,
                in -> Nd4j.gemm(
                        in.exactly(7, 5), in.exactly(9, 7), in.exactly(5, 9).dup('f'), true, true, 2, 0.5));
        suite.op(
                "matmul, batched",
                REALS,
                in -> Nd4j.matmul(in.exactly(2, 3, 4), in.exactly(2, 5, 4), false, true, true));
        suite.op("matmul of vectors", REALS, in -> Nd4j.matmul(in.exactly(4), in.exactly(4)));
        suite.op("dot", REALS, in -> Nd4j.getBlasWrapper().dot(in.exactly(9), in.exactly(9)));
        suite.program(
                "creation",
                0,
                () -> List.of(
                        Nd4j.create(new double[][] {{1, 2, 3}, {4, 5, 6}}, 'f'),
                        Nd4j.create(new float[] {1, 2, 3}),
                        Nd4j.create(new double[] {1, 2, 3}),
                        Nd4j.createFromArray(new long[][] {{1}, {2}}),
                        Nd4j.eye(3),
                        Nd4j.ones(2, 2),
                        Nd4j.scalar(true),
                        Nd4j.empty(),
                        Nd4j.valueArrayOf(2, 3, 0.5),
                        Nd4j.arange(2, 7),
                        Nd4j.linspace(DataType.INT32, 3, 4, 2),
                        Nd4j.create(List.of(Nd4j.ones(2), Nd4j.zeros(2)), 2, 2)));
        suite.program(
                "shape information",
                0,
                () -> List.of(
                        Arrays.toString(Nd4j.create(DataType.UINT16, new long[] {2, 3, 4}, 'f')
                                .shapeInfoDataBuffer()
                                .asLong()),
                        Arrays.toString(Nd4j.create(1, 4).shapeInfoJava()),
                        Arrays.toString(Nd4j.scalar(1L).shapeInfoJava())));
    }

    /** A view, with the facts about its layout that DL4J's code branches on. */
    @SuppressWarnings("deprecation")
    private static Object described(INDArray view) {
        return List.of(
                view,
                view.ordering() + " " + view.offset() + " " + view.isView() + " " + view.elementWiseStride()
                        + Arrays.toString(view.stride()));
    }

    private static Object equalities(INDArray a, INDArray b) {
        INDArray copy = a.dup('f');
        return a.equals(b) + " " + a.equals(copy);
    }

    private static Object written(INDArray array) {
        try {
            byte[] bytes = Nd4j.toByteArray(array);
            return List.of(Base64.getEncoder().encodeToString(bytes), Nd4j.fromByteArray(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
