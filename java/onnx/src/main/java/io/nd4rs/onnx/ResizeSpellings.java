package io.nd4rs.onnx;

import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.INT64;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDMath;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Nearest and linear resizing, as gathers along one axis after another. ND4J's own ops take only constant sizes. */
final class ResizeSpellings {
    private static final int SCALES = 2;
    private static final int SIZES = 3;

    private static final Set<String> COORDINATES =
            Set.of("align_corners", "asymmetric", "half_pixel", "pytorch_half_pixel");

    private static final Map<String, BiFunction<SDMath, SDVariable, SDVariable>> ROUNDINGS = Map.of(
            "ceil",
            SDMath::ceil,
            "floor",
            SDMath::floor,
            "round_prefer_ceil",
            (math, source) -> math.floor(source.add(0.5)),
            "round_prefer_floor",
            (math, source) -> math.ceil(source.sub(0.5)));

    private ResizeSpellings() {}

    static void addTo(Spellings all) {
        all.add("Resize", Spellings.FLOATS, ResizeSpellings::resized);
    }

    private static String coordinates(Node node) {
        return node.attributes.text("coordinate_transformation_mode", "half_pixel");
    }

    private static SDVariable resized(Node node) {
        Attributes attributes = node.attributes;
        String mode = attributes.text("mode", "nearest");
        BiFunction<SDMath, SDVariable, SDVariable> rounding =
                ROUNDINGS.get(attributes.text("nearest_mode", "round_prefer_floor"));
        INDArray scales = node.has(SCALES) && !node.has(SIZES) ? node.value(SCALES).constant : null;
        boolean hasSizes = node.has(SIZES) && node.value(SIZES).length().orElse(node.rank(0)) > 0;
        boolean isPlain = node.opset() >= 11
                && node.rank(0) > 0
                && (hasSizes || (scales != null && scales.length() == node.rank(0)))
                && (mode.equals("linear") || (mode.equals("nearest") && rounding != null))
                && COORDINATES.contains(coordinates(node))
                && !attributes.flag("antialias")
                && attributes.integers("axes").length == 0
                && attributes.text("keep_aspect_ratio_policy", "stretch").equals("stretch");
        if (!isPlain) {
            return null;
        }
        SameDiff sd = node.sd;
        SDVariable result = node.wide(0);
        for (int axis = 0; axis < node.rank(0); axis++) {
            if (hasSizes || scales.getDouble(axis) != 1) {
                SDVariable last = sd.sizeAt(result, axis).castTo(DOUBLE).sub(1);
                SDVariable sources = sources(node, axis, last, hasSizes ? null : scales.getDouble(axis));
                // In FLOAT, as scales are, a source that should be whole or a half is so.
                result = mode.equals("linear")
                        ? between(result, axis, node.rank(0), within(sources, last))
                        : at(
                                result,
                                axis,
                                within(
                                        rounding.apply(
                                                sd.math, sources.castTo(FLOAT).castTo(DOUBLE)),
                                        last));
            }
        }
        return result;
    }

    /** Where in the input each place of the result lies. With no scale, the node has sizes. */
    private static SDVariable sources(Node node, int axis, SDVariable last, Double given) {
        SameDiff sd = node.sd;
        SDVariable old = last.add(1);
        SDVariable side = given == null
                ? sd.gather(node.x(SIZES), sd.constant(axis), 0).castTo(DOUBLE)
                : sd.math
                        .floor(old.castTo(FLOAT).mul(sd.constant(given.floatValue())))
                        .castTo(DOUBLE);
        SDVariable scale = given == null ? side.div(old) : sd.constant(given.doubleValue());
        SDVariable one = sd.constant(1.0);
        SDVariable places = sd.range(sd.constant(0L), side.castTo(INT64), sd.constant(1L), INT64)
                .castTo(DOUBLE);
        switch (coordinates(node)) {
            case "asymmetric":
                return places.div(scale);
            case "align_corners":
                return places.mul(last).div(sd.math.max(side.sub(one), one));
            case "pytorch_half_pixel":
                return places.add(0.5).div(scale).sub(0.5).mul(side.gt(one).castTo(DOUBLE));
            default:
                return places.add(0.5).div(scale).sub(0.5);
        }
    }

    private static SDVariable within(SDVariable sources, SDVariable last) {
        SameDiff sd = sources.getSameDiff();
        return sd.math.min(sd.nn.relu(sources, 0), last);
    }

    private static SDVariable at(SDVariable x, int axis, SDVariable places) {
        return x.getSameDiff().gather(x, places.castTo(INT64), axis);
    }

    private static SDVariable between(SDVariable x, int axis, int rank, SDVariable sources) {
        SameDiff sd = x.getSameDiff();
        long[] shape = new long[rank - axis];
        Arrays.fill(shape, 1);
        shape[0] = -1;
        SDVariable below = sd.math.floor(sources);
        SDVariable share = sd.reshape(Node.as(x.dataType(), sources.sub(below)), shape);
        SDVariable lower = at(x, axis, below);
        return lower.add(at(x, axis, sd.math.ceil(sources)).sub(lower).mul(share));
    }
}
