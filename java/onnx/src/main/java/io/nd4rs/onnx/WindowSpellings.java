package io.nd4rs.onnx;

import static io.nd4rs.onnx.Spellings.FLOATS;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;

/** Convolution and pooling of sequences and images. */
final class WindowSpellings {
    /** Each group is an op of its own. */
    private static final int MOST_GROUPS = 256;

    private WindowSpellings() {}

    static void addTo(Spellings all) {
        all.add("Conv", FLOATS, node -> withWindows(node, WindowSpellings::convolved));
        all.add("ConvTranspose", FLOATS, node -> withWindows(node, WindowSpellings::spread));
        all.add("MaxPool", FLOATS, node -> withWindows(node, WindowSpellings::maxima));
        all.add("AveragePool", FLOATS, node -> withWindows(node, WindowSpellings::averages));
    }

    private static SDVariable withWindows(Node node, BiFunction<Node, Windows, SDVariable> planar) {
        long[] weights = node.has(1) ? node.value(1).shape : null;
        long[] kernel = weights != null && weights.length > 2
                ? Arrays.copyOfRange(weights, 2, weights.length)
                : node.attributes.integers("kernel_shape");
        return Windows.of(node.attributes, kernel)
                .flatMap(it -> Optional.ofNullable(planar.apply(node, it)).map(it::restored))
                .orElse(null);
    }

    private static SDVariable convolved(Node node, Windows windows) {
        SameDiff sd = node.sd;
        int groups = node.attributes.integer("group", 1);
        long[] shape = node.rank(1) > 2 ? node.value(1).shape : null;
        boolean isDepthwise = groups > 1 && shape != null && shape[0] == groups && shape[1] == 1;
        if (groups != 1 && !isDepthwise && (shape == null || groups < 1 || groups > MOST_GROUPS)) {
            return null;
        }
        SDVariable x = windows.padded(node.x(0), 0);
        SDVariable weights = windows.planar(node.x(1));
        if (isDepthwise) {
            // A saved graph loses this op's format for the weights.
            Conv2DConfig config = convolution(windows, WeightsFormat.YXIO);
            return biased(node, sd.cnn.depthWiseConv2d(x, sd.permute(weights, 2, 3, 0, 1), config));
        }
        Conv2DConfig config = convolution(windows, WeightsFormat.OIYX);
        if (groups == 1) {
            return node.has(2) ? sd.cnn.conv2d(x, weights, node.x(2), config) : sd.cnn.conv2d(x, weights, config);
        }
        long filters = shape[0] / groups;
        SDVariable[] parts = IntStream.range(0, groups)
                .mapToObj(group -> sd.cnn.conv2d(
                        SliceSpellings.part(x, 1, group * shape[1], (group + 1) * shape[1]),
                        SliceSpellings.part(weights, 0, group * filters, (group + 1) * filters),
                        config))
                .toArray(SDVariable[]::new);
        return biased(node, sd.concat(1, parts));
    }

    private static SDVariable biased(Node node, SDVariable images) {
        return node.has(2) ? images.add(node.sd.reshape(node.x(2), -1, 1, 1)) : images;
    }

    private static Conv2DConfig convolution(Windows it, WeightsFormat format) {
        return new Conv2DConfig(
                it.kernel[0],
                it.kernel[1],
                it.strides[0],
                it.strides[1],
                it.before[0],
                it.before[1],
                it.dilations[0],
                it.dilations[1],
                it.mode,
                Conv2DConfig.NCHW,
                format);
    }

    private static SDVariable spread(Node node, Windows it) {
        boolean isPlain = node.attributes.integer("group", 1) == 1
                && it.mode == PaddingMode.VALID
                && it.isSymmetric()
                && node.attributes.integers("output_shape").length == 0
                && Arrays.stream(node.attributes.integers("output_padding")).allMatch(extra -> extra == 0);
        if (!isPlain) {
            return null;
        }
        DeConv2DConfig config = DeConv2DConfig.builder()
                .kH(it.kernel[0])
                .kW(it.kernel[1])
                .sH(it.strides[0])
                .sW(it.strides[1])
                .pH(it.before[0])
                .pW(it.before[1])
                .dH(it.dilations[0])
                .dW(it.dilations[1])
                .build();
        SDVariable weights = node.sd.permute(it.planar(node.x(1)), 2, 3, 1, 0);
        return biased(node, node.sd.cnn.deconv2d(it.planar(node.x(0)), weights, config));
    }

    /** Rounding the count of windows up is more padding at the end, so long as no window could start in that. */
    private static SDVariable maxima(Node node, Windows windows) {
        for (int side = 0; side < 2 && node.attributes.flag("ceil_mode") && windows.mode == PaddingMode.VALID; side++) {
            windows.after[side] += windows.strides[side] - 1;
            if (windows.after[side] > (windows.kernel[side] - 1) * windows.dilations[side]) {
                return null;
            }
        }
        SDVariable x = windows.padded(node.x(0), Double.NEGATIVE_INFINITY);
        return node.sd.cnn.maxPooling2d(x, pooling(windows).build());
    }

    private static SDVariable averages(Node node, Windows windows) {
        boolean countsPadding = node.attributes.flag("count_include_pad");
        boolean roundsUp = node.attributes.flag("ceil_mode") && (windows.strides[0] > 1 || windows.strides[1] > 1);
        if (roundsUp || !(countsPadding || windows.isSymmetric())) {
            return null;
        }
        SDVariable x = windows.padded(node.x(0), 0);
        return node.sd.cnn.avgPooling2d(
                x, pooling(windows).extra(countsPadding ? 1 : 0).build());
    }

    private static Pooling2DConfig.Pooling2DConfigBuilder pooling(Windows it) {
        return Pooling2DConfig.builder()
                .kH(it.kernel[0])
                .kW(it.kernel[1])
                .sH(it.strides[0])
                .sW(it.strides[1])
                .pH(it.before[0])
                .pW(it.before[1])
                .dH(it.dilations[0])
                .dW(it.dilations[1])
                .paddingMode(it.mode);
    }
}
