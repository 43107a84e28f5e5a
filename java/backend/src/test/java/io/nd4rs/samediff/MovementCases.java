package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.FLAG;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.axes;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.constant;
import static io.nd4rs.samediff.Arguments.intRows;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.labelled;
import static io.nd4rs.samediff.Arguments.longs;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.scalar;
import static io.nd4rs.samediff.Arguments.several;
import static io.nd4rs.samediff.Arguments.sizes;
import static io.nd4rs.samediff.Arguments.tied;
import static io.nd4rs.samediff.Arguments.withZeros;

import org.nd4j.autodiff.samediff.SDIndex;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.enums.PadMode;
import org.nd4j.enums.PartitionMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.factory.Nd4j;

/** Methods that move, pick and scatter elements. */
final class MovementCases {
    private static final Arguments.Made CUBE = any(3, 3, 3);
    private static final Arguments.Choice AXIS = oneOf(0, 1, 2, -1);

    private MovementCases() {}

    static void addTo(Sweep sweep) {
        shapes(sweep);
        joins(sweep);
        slices(sweep);
        picks(sweep);
        scatters(sweep);
    }

    private static void shapes(Sweep sweep) {
        sweep.base.call("expandDims", any(2, 3), AXIS);
        sweep.base.call("squeeze", any(1, 3, 1), oneOf(0, 2, -1));
        sweep.base.call("reshape", any(2, 6), oneOf(sizes(3, 4), sizes(-1), longs(4, -1), ints(2, 2, 3)));
        sweep.base.call("setShape", any(2, 6), longs(3, 4));
        sweep.base.call(
                "permute",
                oneOf(CUBE, any(2, 3, 4)),
                oneOf(axes(1, 2, 0), axes(0, 2, 1), ints(2, 0, 1), longs(1, 2, 0)));
        sweep.base.call("transpose", oneOf(any(2, 3), CUBE, any(3)));
        sweep.base.call("reverse", CUBE, oneOf(axes(0), axes(-1), axes(0, 2)));
        sweep.base.call("reverseSequence", CUBE, ints(2, 3, 1));
        sweep.base.call("reverseSequence", CUBE, ints(2, 3, 1), oneOf(0, 2), 1);
        sweep.base.call("tile", any(2, 3), oneOf(axes(2, 1), axes(2, 3), ints(1, 2), longs(3, 2)));
        sweep.base.call("repeat", any(3, 3), oneOf(ints(2), ints(2, 0, 1)), oneOf(0, 1));
        sweep.nn.call("pad", any(3, 4), intRows(2, 1, 2, 0, 2), oneOf((Object[]) PadMode.values()), 1.5);
        sweep.nn.call("pad", any(3, 4), intRows(2, 1, 2, 0, 2), oneOf(0.0, 2.0));
        sweep.image.call("pad", any(3, 4), intRows(2, 1, 2, 0, 2), oneOf((Object[]) org.nd4j.enums.Mode.values()), 1.5);
        sweep.base.call("linspace", any(), any(), scalar(5), DataType.DOUBLE);
        sweep.base.call("range", between(0, 0.1), between(3.4, 3.5), between(0.95, 1), DataType.DOUBLE);
        sweep.variable.call("reshape", any(2, 6), oneOf(sizes(3, 4), axes(4, 3), longs(4, -1)));
        sweep.variable.call("permute", CUBE, oneOf(axes(1, 2, 0), ints(2, 0, 1)));
    }

    private static void joins(Sweep sweep) {
        sweep.base.call("concat stack", AXIS, oneOf(several(CUBE, CUBE, CUBE), several(CUBE)));
        sweep.base.call("concat", 0, oneOf(several(any(2), any(3)), several(any(), any())));
        sweep.base.call("stack", 0, several(any(), any()));
        sweep.base.call("unstack", CUBE, AXIS, 3);
        sweep.base.call("split", any(4, 4, 4), oneOf(2, scalar(2)), AXIS);
        sweep.base.call("splitV", CUBE, ints(1, 2), 2, AXIS);
        sweep.base.call("flatten", oneOf(several(any(2, 3)), several(any(2, 3), any(4))));
        sweep.base.call("flatten", several(any(2, 3), any(2, 2)), oneOf("c", "f"));
        sweep.math.call("meshgrid", oneOf(several(any(3), any(3)), several(any(2), any(3), any(4))), FLAG);
        sweep.base.call("dynamicPartition", oneOf(any(4), any(4, 2)), ints(1, 0, 1, 2), 3);
        sweep.base.call(
                "dynamicStitch",
                oneOf(several(ints(2, 0), ints(1, 3)), several(ints(2, 0), ints(1, 0))),
                several(any(2, 3), any(2, 3)));
    }

    private static void slices(Sweep sweep) {
        sweep.base.call("slice", any(3, 4), axes(1, 1), oneOf(axes(2, 2), axes(1, -1)));
        sweep.base.call("slice", any(3, 4), ints(1, 1), oneOf(ints(2, 2), ints(1, -1)));
        sweep.base.call("stridedSlice", any(4, 5), sizes(0, 1), sizes(3, 5), sizes(1, 2));
        sweep.base.call("stridedSlice", any(4, 5), sizes(3, -1), sizes(0, 0), sizes(-1, -2));
        sweep.base.call("stridedSlice", any(4, 5), longs(0, 1), longs(3, 5), longs(1, 2));
        for (int[] masks : new int[][] {{1, 2, 0, 0, 0}, {0, 0, 1, 0, 0}, {0, 0, 0, 1, 0}, {0, 0, 0, 0, 2}}) {
            sweep.base.call(
                    "stridedSlice",
                    CUBE,
                    sizes(1, 1),
                    sizes(3, 2),
                    sizes(1, 1),
                    masks[0],
                    masks[1],
                    masks[2],
                    masks[3],
                    masks[4]);
            sweep.base.call(
                    "stridedSlice",
                    CUBE,
                    ints(1, 1),
                    ints(3, 2),
                    ints(1, 1),
                    masks[0],
                    masks[1],
                    masks[2],
                    masks[3],
                    masks[4]);
        }
        Arguments.Choice indices = oneOf(
                labelled("interval, point", scene -> new SDIndex[] {SDIndex.interval(1, 3), SDIndex.point(1)}),
                labelled("all, stride", scene -> new SDIndex[] {SDIndex.all(), SDIndex.interval(0, 2, 3)}));
        sweep.variable.call("get getView", any(3, 3), indices);
        sweep.variable.call("get", any(3, 3), ints(2, 0));
        sweep.variable.call("put", any(3, 3), ints(2, 0), any(2, 3), ints(0, 1));
        sweep.base.call("createView", any(3, 3), labelled("point, all", scene ->
                new SDVariable[] {CreateView.createPoint(scene.graph, 1), CreateView.createAll(scene.graph)}));
        sweep.math.call("diag", any(3));
        sweep.math.call("diagPart", any(3, 3));
        sweep.math.call("setDiag", any(3, 3), any(3));
        sweep.math.call("setDiag", any(2, 3, 4), any(2, 3));
        sweep.linalg.call("diag", oneOf(any(3), any(2, 2)));
        sweep.linalg.call("diag_part triu", any(3, 3));
        sweep.linalg.call("triu", oneOf(any(3, 4), CUBE), oneOf(-1, 0, 1));
        sweep.linalg.call("matrixBandPart", any(2, 4, 4), oneOf(-1, 1), oneOf(0, 2));
    }

    private static void picks(Sweep sweep) {
        Arguments.Choice indices =
                oneOf(axes(2, 0), axes(2, 0, 2), ints(2, 0, 2), longs(1), intRows(2, 1, 2, 2, 0), scalar(1));
        sweep.base.call("gather", oneOf(CUBE, any(3, 4, 5)), indices, AXIS);
        sweep.base.call("gather", oneOf(any(3), any(3, 2)), indices, 0);
        sweep.base.call(
                "gatherNd", CUBE, oneOf(intRows(1, 2, 0, 2), intRows(2, 0, 1, 2, 2, 0, 1), intRows(3, 0, 1, 2)));
        sweep.math.call(
                "embeddingLookup", any(4, 3), oneOf(ints(3, 0, 3), ints(1)), oneOf((Object[]) PartitionMode.values()));
        sweep.nn.call("topK", oneOf(any(5), any(2, 3, 5), tied(3, 5)), oneOf(1.0, 3.0), FLAG);
        sweep.math.call("listDiff", any(4), constant(Nd4j.createFromArray(7.0)));
        Arguments.Made mask = constant(
                Nd4j.createFromArray(true, false, false, true, true, false).reshape(2, 3));
        sweep.base.call("where", any(2, 3), any(2, 3), mask);
        sweep.base.call("whereNumpy", any(2, 3), any(2, 3), intRows(3, 1, 0, 0, 1, 1, 0));
        sweep.base.call("where", any(2, 3), mask);
    }

    private static void scatters(Sweep sweep) {
        String scatters = "scatterAdd scatterSub scatterMul scatterDiv scatterMax scatterMin scatterUpdate";
        sweep.base.call(scatters, any(4, 2), oneOf(ints(3, 0, 1), ints(2, 0, 2)), any(3, 2));
        sweep.base.call(scatters, tied(4), ints(2, 0, 2, 2, 0, 1), tied(6));
        sweep.base.call(scatters, any(4, 2), scalar(1), any(2));
        sweep.base.call("scatterMul", any(3, 4), ints(2, 0, 2), withZeros(3, 4));
        Arguments.Choice data = oneOf(any(5), any(5, 2), tied(5, 3));
        sweep.base.call("segmentMax segmentMean segmentMin segmentProd segmentSum", data, ints(0, 0, 1, 1, 1));
        sweep.base.call("segmentMean segmentProd segmentSum", withZeros(5, 3), longs(0, 0, 2, 2, 2));
        String unsorted = "unsortedSegmentMean unsortedSegmentProd unsortedSegmentSqrtN unsortedSegmentSum";
        sweep.base.call(
                unsorted + " unsortedSegmentMax unsortedSegmentMin", data, ints(1, 0, 1, 2, 1), oneOf(3, scalar(3)));
        sweep.base.call(unsorted, withZeros(5, 3), ints(3, 0, 3, 3, 0), 5);
    }
}
