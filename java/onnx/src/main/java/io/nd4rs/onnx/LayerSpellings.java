package io.nd4rs.onnx;

import static io.nd4rs.onnx.Spellings.FLOATS;
import static io.nd4rs.onnx.Value.ANY_RANK;

import io.nd4rs.onnx.Spellings.Spelling;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;

/** Products, reductions, softmax and normalisations. */
final class LayerSpellings {
    /** ONNX's default, which is a FLOAT. */
    private static final double EPSILON = 1e-5f;

    private LayerSpellings() {}

    static void addTo(Spellings all) {
        all.add("MatMul", FLOATS, LayerSpellings::product);
        all.add("Gemm", FLOATS, LayerSpellings::gemm);
        all.add("Softmax", FLOATS, node -> alongLanes(node, node.sd.nn::softmax));
        all.add("LogSoftmax", FLOATS, node -> alongLanes(node, LayerSpellings::logSoftmax));
        all.add("ReduceSum", Spellings.NUMBERS, reducing(Reduction.SUM));
        all.add("ReduceMean", FLOATS, reducing(Reduction.MEAN));
        all.add("ReduceMax", FLOATS, reducing(Reduction.MAX));
        all.add("ReduceMin", FLOATS, reducing(Reduction.MIN));
        all.add("ReduceProd", FLOATS, reducing(Reduction.PRODUCT));
        all.add("ReduceL1", FLOATS, reducing(Reduction.NORM_1));
        all.add("ReduceL2", FLOATS, reducing(Reduction.NORM_2));
        all.add("ReduceSumSquare", FLOATS, reducing(Reduction.SQUARES));
        all.add("ReduceLogSum", FLOATS, node -> {
            SDVariable sums = reducing(Reduction.SUM).apply(node);
            return sums == null ? null : node.sd.math.log(sums);
        });
        all.add("CumSum", Spellings.NUMBERS, LayerSpellings::runningSum);
        all.add("GlobalAveragePool", FLOATS, node -> ofPlanes(node, Reduction.MEAN));
        all.add("GlobalMaxPool", FLOATS, node -> ofPlanes(node, Reduction.MAX));
        all.add("LayerNormalization", FLOATS, node -> layerNorm(node, true));
        all.add("RMSNormalization", FLOATS, node -> layerNorm(node, false));
        all.add("BatchNormalization", FLOATS, LayerSpellings::batchNorm);
        all.add("InstanceNormalization", FLOATS, node -> byGroups(node, 0));
        all.add("GroupNormalization", FLOATS, node -> byGroups(node, node.attributes.integer("num_groups", 0)));
    }

    /** nd4j-native wants factors of one rank, so a batch that meets a matrix becomes a matrix too. */
    private static SDVariable product(Node node) {
        SameDiff sd = node.sd;
        SDVariable x = node.x(0);
        SDVariable weights = node.x(1);
        if (node.rank(1) != 2 || node.rank(0) == 2) {
            return sd.mmul(x, weights);
        }
        long[] known = node.value(1).shape;
        SDVariable columns = known == null ? SliceSpellings.part(sd.shape(weights), 0, 1, 2) : node.longs(known[1]);
        SDVariable shape = sd.concat(0, SliceSpellings.part(sd.shape(x), 0, 0, -1), columns);
        return sd.reshape(sd.mmul(ShapeSpellings.matrix(x, -1), weights), shape);
    }

    private static SDVariable gemm(Node node) {
        Attributes attributes = node.attributes;
        SDVariable product =
                node.sd.mmul(node.wide(0), node.wide(1), attributes.flag("transA"), attributes.flag("transB"), false);
        SDVariable result = scaled(node, product, attributes.real("alpha", 1));
        double beta = attributes.real("beta", 1);
        return node.has(2) && beta != 0 ? result.add(scaled(node, node.wide(2), beta)) : result;
    }

    private static SDVariable scaled(Node node, SDVariable x, double factor) {
        return factor == 1 ? x : x.mul(node.number(factor));
    }

    /** Before opset 13, a lane is all that lies from the axis on. */
    private static SDVariable alongLanes(Node node, BiFunction<SDVariable, Integer, SDVariable> function) {
        int axis = node.attributes.integer("axis", node.opset() >= 13 ? -1 : 1);
        SDVariable x = node.x(0);
        if (node.opset() >= 13 || axis == -1 || (node.rank(0) > 0 && axis == node.rank(0) - 1)) {
            return function.apply(x, axis);
        }
        return node.sd.reshape(function.apply(ShapeSpellings.matrix(x, axis), 1), node.sd.shape(x));
    }

    /** ND4J's op loses the digits of a DOUBLE near 0. They are kept if the peak's own term of 1 stays out of the sum. */
    private static SDVariable logSoftmax(SDVariable x, int axis) {
        SameDiff sd = x.getSameDiff();
        if (x.dataType() != DataType.DOUBLE) {
            return sd.nn.logSoftmax(x, axis);
        }
        SDVariable peak = Reduction.MAX.of(x, ANY_RANK, true, axis);
        SDVariable belowPeak = x.sub(peak);
        SDVariable isPeak = x.eq(peak).castTo(DataType.DOUBLE);
        SDVariable ties = Reduction.SUM.of(isPeak, ANY_RANK, true, axis).sub(sd.constant(1.0));
        SDVariable others = Reduction.SUM.of(sd.math.exp(belowPeak).sub(isPeak), ANY_RANK, true, axis);
        return belowPeak.sub(sd.math.log1p(others.add(ties)));
    }

    private static Spelling reducing(Reduction reduction) {
        return node -> node.list("axes", 1)
                .filter(axes -> axes.length > 0 || !node.attributes.flag("noop_with_empty_axes"))
                .map(axes -> reduction.of(
                        node.x(0), node.rank(0), node.attributes.integer("keepdims", 1) != 0, Node.narrowed(axes)))
                .orElse(null);
    }

    private static SDVariable runningSum(Node node) {
        Attributes attributes = node.attributes;
        return node.item(1, 0)
                .map(axis -> node.sd.cumsum(
                        node.x(0), attributes.flag("exclusive"), attributes.flag("reverse"), axis.intValue()))
                .orElse(null);
    }

    /** The first input's axes from this one on, if they are known. */
    private static Optional<int[]> axesFrom(Node node, int first) {
        return first >= 0 && node.rank(0) == ANY_RANK
                ? Optional.empty()
                : Optional.of(IntStream.range(first, first < 0 ? 0 : node.rank(0))
                                .toArray())
                        .filter(axes -> axes.length > 0);
    }

    private static SDVariable ofPlanes(Node node, Reduction reduction) {
        return axesFrom(node, 2)
                .map(axes -> reduction.of(node.x(0), node.rank(0), true, axes))
                .orElse(null);
    }

    /** ND4J's own ops have a fixed epsilon. */
    private static SDVariable normalised(Node node, SDVariable x, int rank, boolean isCentred, int... axes) {
        SameDiff sd = node.sd;
        SDVariable gaps = isCentred ? x.sub(Reduction.MEAN.of(x, rank, true, axes)) : x;
        SDVariable epsilon = node.number(node.attributes.real("epsilon", EPSILON));
        return gaps.div(sd.math.sqrt(
                Reduction.MEAN.of(sd.math.square(gaps), rank, true, axes).add(epsilon)));
    }

    /** Applies the gain and any shift, once they are in shape. */
    private static SDVariable affine(Node node, SDVariable x, UnaryOperator<SDVariable> shaped) {
        SDVariable scaled = node.has(1) ? x.mul(shaped.apply(node.wide(1))) : x;
        return node.has(2) ? scaled.add(shaped.apply(node.wide(2))) : scaled;
    }

    private static SDVariable layerNorm(Node node, boolean isCentred) {
        return axesFrom(node, node.attributes.integer("axis", -1))
                .map(axes -> affine(
                        node, normalised(node, node.wide(0), node.rank(0), isCentred, axes), UnaryOperator.identity()))
                .orElse(null);
    }

    private static SDVariable batchNorm(Node node) {
        if (node.attributes.flag("training_mode") || node.attributes.integer("spatial", 1) == 0) {
            return null;
        }
        double epsilon = node.attributes.real("epsilon", EPSILON);
        return node.sd.nn.batchNorm(node.wide(0), node.wide(3), node.wide(4), node.wide(1), node.wide(2), epsilon, 1);
    }

    /** With no count of groups, each channel is one. The gain has a value for each channel, or before opset 21 each group. */
    private static SDVariable byGroups(Node node, int groups) {
        SameDiff sd = node.sd;
        SDVariable shape = sd.shape(node.x(0));
        SDVariable examples = SliceSpellings.part(shape, 0, 0, 1);
        SDVariable count = groups > 0 ? node.longs(groups) : SliceSpellings.part(shape, 0, 1, 2);
        SDVariable grouped = sd.reshape(node.wide(0), sd.concat(0, examples, count, node.longs(-1)));
        SDVariable byGain = sd.reshape(
                normalised(node, grouped, 3, true, 2), sd.concat(0, examples, sd.shape(node.x(1)), node.longs(-1)));
        return sd.reshape(affine(node, byGain, term -> sd.expandDims(term, 1)), shape);
    }
}
