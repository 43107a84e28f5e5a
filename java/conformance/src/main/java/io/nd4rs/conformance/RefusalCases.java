package io.nd4rs.conformance;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.factory.Nd4j;

/** Mistakes that programs make and catch. Each has one fault, where {@link ApiWalk}'s made-up calls may have several. */
final class RefusalCases {
    private RefusalCases() {}

    static void addTo(Suite suite) {
        addElements(suite);
        addViews(suite);
        addOperands(suite);
    }

    private static INDArray ones(long... shape) {
        return Nd4j.ones(DataType.FLOAT, shape);
    }

    /** nd4j-native throws one exception for an index just past its axis, and may throw another for one further on. */
    private static void addElements(Suite suite) {
        for (int past : new int[] {2, 9}) {
            suite.refusal("getDouble of a row " + past, () -> ones(2, 3).getDouble(past, 0));
            suite.refusal("getDouble of a slice " + past, () -> ones(2, 3, 2).getDouble(past, 0, 0));
            suite.refusal("getDouble in line " + past, () -> ones(2).getDouble(past));
            suite.refusal("getInt " + past, () -> ones(2).getInt(past));
            suite.refusal("getLong of a row " + past, () -> ones(2, 3).getLong(past, 0));
            suite.refusal("getScalar " + past, () -> ones(2).getScalar(past));
            suite.refusal("putScalar in a vector " + past, () -> ones(2).putScalar(past, 1));
            suite.refusal("putScalar in line " + past, () -> ones(2, 1).putScalar(past, 1));
            for (int rank = 2; rank <= 5; rank++) {
                long[] shape = LongStream.generate(() -> 2).limit(rank).toArray();
                long[] index = Arrays.copyOf(new long[] {past}, rank);
                suite.refusal("putScalar of rank " + rank + " " + past, () -> ones(shape)
                        .putScalar(index, 1.0));
            }
        }
        suite.refusal("getDouble of a string", () -> Nd4j.create("a").getDouble(0));
        suite.refusal("getDouble of nothing", () -> Nd4j.empty().getDouble(0));
        suite.refusal("getDouble past a buffer", () -> ones(3).data().getDouble(5));
        suite.refusal("getDouble of a closed array", () -> closed().getDouble(1));
    }

    private static INDArray closed() {
        INDArray array = ones(20);
        array.close();
        return array;
    }

    private static void addViews(Suite suite) {
        suite.refusal("an interval past the end", () -> ones(2, 3).get(all(), interval(1, 5)));
        suite.refusal("too many points", () -> ones(2, 3).get(point(0), point(0), point(0)));
        suite.refusal("too many axes", () -> ones(2, 3).get(all(), all(), all()));
        suite.refusal("a slice past the end", () -> ones(2, 3).slice(2));
        suite.refusal("a tensor past the end", () -> ones(2, 3, 4).tensorAlongDimension(9, 0, 1));
        suite.refusal("a tensor along no axis", () -> ones(2, 3, 4).tensorAlongDimension(0, 5));
        suite.refusal("a repeated axis", () -> ones(2, 3).permute(0, 0));
        suite.refusal("a negative side", () -> Nd4j.create(DataType.FLOAT, -2, 3));
    }

    @SuppressWarnings("deprecation") // scatterUpdate has no replacement that takes axes.
    private static void addOperands(Suite suite) {
        suite.refusal("add of other shapes", () -> ones(2, 3).add(ones(4, 5)));
        suite.refusal("add to a closed array", () -> closed().add(1));
        suite.refusal(
                "a row of another length", () -> Nd4j.exec(new BroadcastAddOp(ones(2, 3), ones(5), ones(2, 3), 1)));
        suite.refusal("tanh of integers", () -> Nd4j.exec(new Tanh(Nd4j.createFromArray(1, 2))));
        suite.refusal("sum along no axis", () -> ones(2, 3).sum(4));
        suite.refusal("sum into another shape", () -> ones(2, 3).sum(ones(4), 0));
        suite.refusal("mmul of other shapes", () -> ones(2, 3).mmul(ones(2, 3)));
        suite.refusal("mmul of two types", () -> ones(2, 2).mmul(Nd4j.ones(DataType.DOUBLE, 2, 2)));
        suite.refusal(
                "axpy of two types",
                () -> Nd4j.getBlasWrapper().level1().axpy(2, 1, ones(2), Nd4j.ones(DataType.DOUBLE, 2)));
        suite.refusal("concat of other shapes", () -> Nd4j.concat(0, ones(2, 3), ones(2, 4)));
        suite.refusal(
                "shuffle of other lengths", () -> Nd4j.shuffle(List.of(ones(2, 2), ones(3, 2)), new Random(1), 1));
        suite.refusal(
                "scatterUpdate of too many",
                () -> Nd4j.scatterUpdate(
                        ScatterUpdate.UpdateOp.ADD, ones(3, 2), Nd4j.createFromArray(0, 1), ones(3, 2), 1));
    }
}
