package io.nd4rs.onnx;

import static io.nd4rs.onnx.Spellings.ANY;
import static org.nd4j.linalg.api.buffer.DataType.INT64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterNdUpdate;
import org.nd4j.linalg.api.ops.impl.shape.StridedSlice;

/** Operators that pick parts of an array. */
final class SliceSpellings {
    /** ND4J's own limit, which also keeps a bit for each axis within an int. */
    private static final int MOST_AXES = 30;

    private SliceSpellings() {}

    static void addTo(Spellings all) {
        all.add("Slice", ANY, SliceSpellings::sliced);
        all.addMany("Split", SliceSpellings::split);
        all.add("Gather", ANY, SliceSpellings::gathered);
        all.add("GatherElements", ANY, SliceSpellings::elements);
        all.add(
                "GatherND",
                ANY,
                node -> node.attributes.flag("batch_dims") ? null : node.sd.gatherNd(node.x(0), coordinates(node)));
        all.add(
                "ScatterND",
                ANY,
                node -> node.attributes.text("reduction", "none").equals("none")
                        ? new ScatterNdUpdate(node.sd, node.x(0), coordinates(node), node.x(2)).outputVariable()
                        : null);
    }

    /**
     * The entries of a {@code strided_slice} along one axis. All are left open but one, so each list may have one number
     * throughout. An axis that counts from the end comes after an ellipsis.
     */
    private static final class Entries {
        final int count;
        final int own;
        final int others;
        final int ellipsis;

        Entries(int axis) {
            if (axis >= MOST_AXES || axis <= -MOST_AXES) {
                throw new IllegalArgumentException("there is no axis " + axis);
            }
            count = Math.abs(axis) + 1;
            ellipsis = axis < 0 ? 1 : 0;
            own = 1 << (axis < 0 ? 1 : axis);
            others = ((1 << count) - 1) & ~own & ~ellipsis;
        }

        long[] all(long value) {
            return LongStream.generate(() -> value).limit(count).toArray();
        }

        long[] steps(long step) {
            long[] steps = all(1);
            steps[Integer.numberOfTrailingZeros(own)] = step;
            return steps;
        }
    }

    static SDVariable part(SDVariable x, int axis, long start, long end) {
        return part(x, axis, start, end, 1);
    }

    private static SDVariable part(SDVariable x, int axis, long start, long end, long step) {
        Entries entries = new Entries(axis);
        // nd4j-native would cut such an end to 32 bits.
        boolean isOpen = step > 0 ? end >= Long.MAX_VALUE - 1 : end <= Long.MIN_VALUE + 1;
        return new StridedSlice(
                        x.getSameDiff(),
                        x,
                        entries.all(start),
                        entries.all(isOpen ? 0 : end),
                        entries.steps(step),
                        entries.others,
                        entries.others | (isOpen ? entries.own : 0),
                        entries.ellipsis,
                        0,
                        0)
                .outputVariable();
    }

    /** The start and the end are at this place in their lists. */
    private static SDVariable part(Node node, SDVariable x, int axis, SDVariable[] bounds, int place, long step) {
        SameDiff sd = node.sd;
        Entries entries = new Entries(axis);
        SDVariable places = node.longs(entries.all(place));
        return new StridedSlice(
                        sd,
                        x,
                        sd.gather(Node.as(INT64, bounds[0]), places, 0),
                        sd.gather(Node.as(INT64, bounds[1]), places, 0),
                        node.longs(entries.steps(step)),
                        entries.others,
                        entries.others,
                        entries.ellipsis,
                        0,
                        0)
                .outputVariable();
    }

    private static SDVariable sliced(Node node) {
        Optional<long[]> starts = node.list("starts", 1);
        Optional<long[]> ends = node.list("ends", 2);
        long[] axes = node.list("axes", 3)
                .flatMap(given -> given.length > 0
                        ? Optional.of(given)
                        : starts.map(all -> LongStream.range(0, all.length).toArray()))
                .orElse(new long[0]);
        long[] steps = node.list("steps", 4)
                .map(given -> given.length > 0
                        ? given
                        : Arrays.stream(axes).map(it -> 1).toArray())
                .orElse(new long[0]);
        // Going backwards from before an axis, ONNX takes its first element and ND4J none.
        boolean agree = Arrays.stream(steps).allMatch(step -> step > 0)
                || starts.filter(all -> Arrays.stream(all).allMatch(start -> start >= -1))
                        .isPresent();
        if (axes.length == 0 || steps.length != axes.length || !agree) {
            return null;
        }
        SDVariable result = node.x(0);
        for (int i = 0; i < axes.length; i++) {
            int axis = Math.toIntExact(axes[i]);
            result = starts.isPresent() && ends.isPresent()
                    ? part(result, axis, starts.get()[i], ends.get()[i], steps[i])
                    : part(node, result, axis, new SDVariable[] {node.x(1), node.x(2)}, i, steps[i]);
        }
        return result;
    }

    private static List<SDVariable> split(Node node) {
        int axis = node.attributes.integer("axis", 0);
        int count = node.outputs().size();
        Optional<long[]> lengths = node.list("split", 1).filter(all -> all.length == 0 || all.length == count);
        List<SDVariable> parts = new ArrayList<>();
        if (lengths.isEmpty()) {
            return parts;
        }
        if (lengths.get().length == 0) {
            SDVariable longest =
                    sideOf(node.x(0), axis).add(node.sd.constant(count - 1L)).div(node.sd.constant((long) count));
            SDVariable starts =
                    longest.mul(node.longs(LongStream.range(0, count).toArray()));
            SDVariable[] bounds = {starts, starts.add(longest)};
            for (int i = 0; i < count; i++) {
                parts.add(part(node, node.x(0), axis, bounds, i, 1));
            }
            return parts;
        }
        long start = 0;
        for (long length : lengths.get()) {
            parts.add(part(node.x(0), axis, start, start + length));
            start += length;
        }
        return parts;
    }

    private static SDVariable sideOf(SDVariable x, int axis) {
        return x.getSameDiff().sizeAt(x, axis);
    }

    private static SDVariable gathered(Node node) {
        int axis = node.attributes.integer("axis", 0);
        return node.sd.gather(node.x(0), fromStart(node, 1, () -> sideOf(node.x(0), axis)), axis);
    }

    /** Each index stands in for its own coordinate along the axis. */
    private static SDVariable elements(Node node) {
        SameDiff sd = node.sd;
        int rank = Math.max(node.rank(0), node.rank(1));
        int axis = node.attributes.integer("axis", 0);
        if (axis < -rank || axis >= rank) {
            return null;
        }
        SDVariable indices = Node.as(INT64, fromStart(node, 1, () -> sideOf(node.x(0), axis)));
        SDVariable[] coordinates = new SDVariable[rank];
        for (int other = 0; other < rank; other++) {
            long[] shape = LongStream.range(other, rank).map(unused -> 1).toArray();
            shape[0] = -1;
            SDVariable own = other == Math.floorMod(axis, rank)
                    ? indices
                    : sd.reshape(sd.range(sd.constant(0L), sideOf(indices, other), sd.constant(1L), INT64), shape)
                            .add(sd.zerosLike(indices));
            coordinates[other] = sd.expandDims(own, rank);
        }
        return sd.gatherNd(node.x(0), sd.concat(rank, coordinates));
    }

    /** A row of the indices names the leading axes. */
    private static SDVariable coordinates(Node node) {
        SameDiff sd = node.sd;
        return fromStart(
                node,
                1,
                () -> sd.slice(sd.shape(node.x(0)), node.longs(0), part(sd.shape(node.x(1)), 0, -1, Long.MAX_VALUE)));
    }

    /** An input's indices. ND4J refuses those that count from the end. */
    static SDVariable fromStart(Node node, int place, Supplier<SDVariable> sides) {
        INDArray known = node.value(place).constant;
        if (known != null && (known.isEmpty() || known.minNumber().longValue() >= 0)) {
            return node.x(place);
        }
        SDVariable indices = Node.as(INT64, node.x(place));
        return indices.add(indices.lt(node.sd.constant(0L)).castTo(INT64).mul(sides.get()));
    }
}
