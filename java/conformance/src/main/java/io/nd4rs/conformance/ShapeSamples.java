package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Sample.array;
import static io.nd4rs.conformance.Sample.arrays;
import static io.nd4rs.conformance.Sample.axes;
import static io.nd4rs.conformance.Sample.indices;

import java.util.List;
import org.nd4j.enums.Mode;
import org.nd4j.enums.PadMode;
import org.nd4j.enums.PartitionMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Samples for the ops that make arrays or move their elements. */
final class ShapeSamples {
    private ShapeSamples() {}

    static void addTo(Sample.Table table) {
        making(table);
        rearranging(table);
        picking(table);
    }

    private static void making(Sample.Table table) {
        table.add("fill", in -> List.of(indices(2, 3), DataType.DOUBLE, 0.1));
        table.add("create", in -> List.of(indices(2, 3), DataType.DOUBLE, "f", 'f', true))
                .means(pool -> Nd4j.zeros(DataType.DOUBLE, 2, 3));
        table.add(
                "linspace",
                in -> List.of(DataType.DOUBLE, 1.0, 4.0, 5L, Nd4j.scalar(1.0), Nd4j.scalar(4.0), Nd4j.scalar(5L)));
        table.add(
                "range",
                in -> List.of(DataType.DOUBLE, 1.0, 4.0, 0.5, Nd4j.scalar(1.0), Nd4j.scalar(4.0), Nd4j.scalar(0.5)));
        table.add("minMax", in -> List.of(DataType.FLOAT.toInt(), 1));
        table.add("minMax", in -> List.of(DataType.FLOAT.toInt(), 0)).means(pool -> Nd4j.scalar(-Float.MAX_VALUE));
        table.add("oneHot", in -> List.of(indices(2, 0, 1), 4, 0, 5.0, -1.0, DataType.DOUBLE));
        table.add("sequenceMask", in -> List.of(indices(2, 0, 3), Nd4j.scalar(5), 5, DataType.DOUBLE));
        table.add(
                "castTo|Cast|ones(Like|As)|zerosLike|identity|rank|shape|size|sizeAt|transpose|Flatten2D",
                in -> List.of(in.any(3, 4), DataType.FLOAT, 1, 1L));
        table.add("BitCast", in -> List.of(in.any(3, 4), DataType.INT64, DataType.INT64.toInt()));
        table.add("CompareAndBitpack", in -> List.of(in.any(2, 8), 0.5));
        table.add("Base.assign", in -> List.of(in.any(3, 4), in.any(4))).means(pool -> {
            INDArray target = array(pool);
            return array(pool).broadcast(target.shape());
        });
        table.add("sparseToDense\\(A,A,A,A\\)|CompatSparseToDense\\(A,A,A,A\\)", ShapeSamples::sparse);
        table.add("sparseToDense\\(A,A,A\\)|CompatSparseToDense\\(A,A,A\\)", ShapeSamples::sparse)
                .means(pool -> Nd4j.createFromArray(new long[][] {{0, 7, 0}, {0, 0, 8}}));
    }

    private static List<Object> sparse(Operands in) {
        INDArray places = Nd4j.createFromArray(new long[][] {{0, 1}, {1, 2}});
        return List.of(places, Nd4j.createFromArray(2L, 3L), Nd4j.createFromArray(7L, 8L), Nd4j.scalar(-1L));
    }

    private static void rearranging(Sample.Table table) {
        table.add(
                "concat|(parallel)?Stack|flatten\\((A\\[|char).*|meshgrid",
                in -> List.of(arrays(in.any(3), in.any(3)), 0, "c", 'c', false));
        table.add("flatten\\(A\\[],String\\)", in -> List.of(arrays(in.any(2, 3), in.any(3, 2)), "f"));
        table.add("expandDims", in -> List.of(in.any(3, 4), -1));
        table.add("squeeze", in -> List.of(in.any(1, 3, 1), 2));
        table.add("permute", in -> List.of(in.any(2, 3, 4), axes(1, 2, 0), indices(1, 2, 0)));
        table.add("reshape", in -> List.of(in.any(3, 4), ints(2, 6), indices(2, 6)));
        table.add("setShape", in -> List.of(in.any(3, 4), indices(2, 6)))
                .means(pool -> array(pool).reshape(2, 6));
        table.add("tile", in -> List.of(in.any(2, 3), axes(2, 3), indices(2, 3)));
        table.add("repeat", in -> List.of(in.any(2, 3), indices(2, 0, 1), 1))
                .means(pool -> custom("gather", ints(1), floats(), array(pool), indices(0, 0, 2)));
        table.add("reverse", in -> List.of(in.any(3, 4), axes(1)));
        table.add("reverseSequence", in -> List.of(in.any(3, 4), indices(2, 4, 3), 1, 0));
        table.add("Roll", in -> List.of(in.any(3, 4), indices(1), indices(1), 1));
        table.add(
                "pad",
                in -> List.of(in.any(3, 4), indices(1, 0, 2, 1).reshape(2, 2), Mode.REFLECT, PadMode.SYMMETRIC, 9.0));
        table.add("split", in -> List.of(in.any(4, 6), 3, 1));
        table.add("split\\(A,A,int\\)", in -> List.of(in.any(4, 6), Nd4j.scalar(3), 1))
                .means(pool -> custom("split", ints(3, 1), floats(), array(pool)));
        table.add("splitV", in -> List.of(in.any(4, 6), indices(1, 5), 2, 1));
        table.add("unstack", in -> List.of(in.any(2, 3), 1, 3));
        table.add("slice", in -> List.of(in.any(4, 5), axes(1, 2), axes(2, 3), indices(1, 2), indices(2, 3)));
        table.add(
                "stridedSlice",
                in -> List.of(
                        in.any(4, 5),
                        ints(1, 1),
                        ints(3, 4),
                        ints(1, 2),
                        axes(1, 1),
                        axes(3, 4),
                        axes(1, 2),
                        indices(1, 1),
                        indices(3, 4),
                        indices(1, 2),
                        1,
                        2,
                        0,
                        0,
                        0));
        table.add("createView", in -> List.of(in.any(4, 5), arrays(Nd4j.createFromArray(1L, 2, 1, 1, 3, 1, 0))))
                .means(pool -> array(pool).get(NDArrayIndex.interval(1, 3)));
        table.add("merge|switchOp", in -> List.of(in.any(3), Nd4j.scalar(true)));
    }

    private static void picking(Sample.Table table) {
        table.add("gather", in -> List.of(in.any(3, 4), axes(3, 0, 3), indices(3, 0, 3), 1));
        table.add("gather\\(A,int\\[],int\\)", in -> List.of(in.any(3, 4), axes(2), 1));
        table.add("gatherNd", in -> List.of(in.any(3, 4), indices(2, 3, 0, 1).reshape(2, 2)));
        table.add("embeddingLookup", in -> List.of(in.any(3, 4), indices(2, 0), PartitionMode.MOD));
        table.add("scatter(Add|Div|Max|Min|Mul|Sub)", in -> List.of(in.any(3, 4), indices(2, 0), in.any(2, 4)));
        table.add("scatterUpdate\\(A,A,A\\)", in -> List.of(in.any(3, 4), indices(2, 0), in.any(2, 4)))
                .means(pool -> custom("scatter_upd", array(pool), array(pool), array(pool)));
        table.add("segment(Max|Mean|Min|Prod|Sum)", in -> List.of(in.any(4, 3), indices(0, 0, 1, 2)));
        table.add(
                "unsortedSegment(Max|Mean|Min|Prod|SqrtN|Sum)",
                in -> List.of(in.any(4), indices(1, 0, 1, 2), 3, Nd4j.scalar(3)));
        table.add("dynamicPartition\\(A,A,int\\)", in -> List.of(in.any(4, 3), indices(1, 0, 1, 1), 2));
        table.add(
                "dynamicStitch", in -> List.of(arrays(indices(2, 0), indices(1)), arrays(in.any(2, 3), in.any(1, 3))));
        table.add("invertPermutation", in -> List.of(indices(2, 0, 1)));
        table.add("listDiff", in -> List.of(indices(5, 2, 7, 1), indices(2, 1)));
        table.add(
                "where\\(A,A,A\\)",
                in -> List.of(in.any(3, 4), in.any(3, 4), in.any(3, 4).gt(0)));
        table.add(
                        "whereNumpy\\(A,A,A\\)",
                        in -> List.of(
                                in.any(3, 4), in.any(3, 4), in.any(3, 4).gt(0).castTo(in.type)))
                .means(pool -> {
                    INDArray[] choices = {array(pool), array(pool)};
                    return custom("select", array(pool).castTo(DataType.BOOL), choices[0], choices[1]);
                });
        table.add("where\\(A,A\\)", in -> List.of(in.any(3, 4), in.any(3, 4).gt(0)));
        table.add("where\\(A\\)", in -> List.of(in.any(3, 4).gt(0)));
        table.add("topK", in -> List.of(Nd4j.createFromArray(3.0, 9, 1, 5), 2.0, true))
                .means(pool -> arrays(Nd4j.createFromArray(9.0, 5), Nd4j.createFromArray(1L, 3L)));
    }
}
