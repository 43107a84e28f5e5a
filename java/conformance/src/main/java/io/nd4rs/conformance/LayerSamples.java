package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.flagged;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Sample.array;
import static io.nd4rs.conformance.Sample.arrays;
import static io.nd4rs.conformance.Sample.axes;
import static io.nd4rs.conformance.Sample.indices;

import java.util.List;
import org.nd4j.enums.DataFormat;
import org.nd4j.enums.ImageResizeMethod;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMConfiguration;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.factory.Nd4j;

/** Samples for layers and images. No two axes have one setting, so that an exchange of them shows. */
final class LayerSamples {
    private LayerSamples() {}

    static void addTo(Sample.Table table) {
        dense(table);
        convolutions(table);
        resampling(table);
        recurrent(table);
        images(table);
    }

    private static void dense(Sample.Table table) {
        table.add("linear|reluLayer|XwPlusB", in -> List.of(in.any(3, 4), in.any(4, 2), in.any(2)));
        table.add("biasAdd", in -> List.of(in.any(2, 3, 4, 5), in.any(3), true));
        table.add(
                "batchNorm",
                in -> List.of(in.any(2, 3, 4), in.any(3), in.positive(3), in.any(3), in.any(3), 0.01, axes(1)));

        table.add("layerNorm", in -> List.of(in.any(3, 4), in.any(4), in.any(4), true, axes(1)));
        table.add("prelu", in -> List.of(in.any(2, 3, 4), in.any(3), axes(2)));
        table.add(
                "dotProductAttention",
                in -> List.of(in.any(2, 3, 2), in.any(2, 3, 4), in.any(2, 5, 4), keyMask(), true, true));
        table.add(
                "multiHeadDotProductAttention",
                in -> List.of(
                        in.any(2, 3, 2),
                        in.any(2, 3, 4),
                        in.any(2, 5, 4),
                        in.any(2, 2, 3),
                        in.any(2, 2, 3),
                        in.any(2, 2, 5),
                        in.any(4, 3),
                        keyMask(),
                        true,
                        true));
    }

    private static INDArray keyMask() {
        return Nd4j.createFromArray(new double[][] {{1, 1, 0, 0}, {1, 0, 1, 1}});
    }

    private static Conv2DConfig.Conv2DConfigBuilder window() {
        return Conv2DConfig.builder().kH(2).kW(3).sH(1).sW(2).pH(1).pW(0).dH(2).dW(1);
    }

    private static void convolutions(Sample.Table table) {
        table.add(
                "conv1d",
                in -> List.of(
                        in.any(2, 3, 7),
                        in.any(2, 3, 4),
                        in.any(4),
                        Conv1DConfig.builder()
                                .k(2)
                                .s(2)
                                .d(1)
                                .paddingMode(PaddingMode.CAUSAL)
                                .build()));
        table.add(
                "conv2d|depthWiseConv2d",
                in -> List.of(in.any(2, 1, 5, 7), in.any(2, 3, 1, 4), in.any(4), window().build()));
        table.add(
                        "depthWiseConv2d\\(A,A,Conv.*",
                        in -> List.of(
                                in.any(2, 3, 5, 7),
                                in.any(2, 3, 2, 3),
                                window().weightsFormat(WeightsFormat.OIYX).build()))
                .means(pool -> Nd4j.cnn()
                        .depthWiseConv2d(
                                array(pool), array(pool).permute(2, 3, 1, 0).dup('c'), window().build()));
        table.add(
                "separableConv2d|SConv2D",
                in -> List.of(in.any(2, 2, 5, 7), in.any(2, 3, 2, 2), in.any(1, 1, 4, 3), in.any(3), window().build()));
        table.add(
                "conv3d",
                in -> List.of(
                        in.any(1, 3, 4, 5, 2),
                        in.any(1, 2, 3, 2, 3),
                        in.any(3),
                        Conv3DConfig.builder()
                                .kD(1)
                                .kH(2)
                                .kW(3)
                                .sW(2)
                                .pH(1)
                                .paddingMode(PaddingMode.VALID)
                                .dataFormat("NDHWC")
                                .build()));
        table.add(
                "deconv2d",
                in -> List.of(
                        in.any(2, 2, 3, 4),
                        in.any(2, 3, 3, 2),
                        in.any(3),
                        DeConv2DConfig.builder().kH(2).kW(3).sW(2).build()));
        table.add(
                "deconv3d",
                in -> List.of(
                        in.any(1, 2, 2, 3, 4),
                        in.any(1, 2, 3, 3, 2),
                        in.any(3),
                        DeConv3DConfig.builder().kD(1).kH(2).kW(3).sW(2).build()));
        table.add("im2Col", in -> List.of(in.any(2, 1, 5, 7), window().build()));
        table.add("col2Im", in -> List.of(in.any(2, 1, 2, 3, 5, 3), window().build()))
                .means(pool -> custom("col2im", ints(1, 2, 1, 0, 5, 7, 2, 1, 0), floats(), array(pool)));
        table.add(
                "dilation2D",
                in -> List.of(in.any(1, 5, 6, 2), in.any(2, 3, 2), axes(1, 1, 2, 1), axes(1, 2, 1, 1), false));
        table.add(
                "extractImagePatches",
                in -> List.of(in.any(1, 5, 7, 2), 2, 3, 1, 2, 2, 1, axes(2, 3), axes(1, 2), axes(2, 1), false));
        table.add(
                "localResponseNormalization",
                in -> List.of(in.any(1, 2, 3, 5), new LocalResponseNormalizationConfig(0.5, 0.75, 2, 1)));
    }

    private static void resampling(Sample.Table table) {
        table.add(
                "(avg|max)?Pooling2d",
                in -> List.of(
                        in.any(2, 2, 5, 7),
                        Pooling2DConfig.builder().kH(2).kW(3).sW(2).pH(1).build()));
        table.add(
                        "maxPoolWithArgmax",
                        in -> List.of(
                                Nd4j.createFromArray(1.0, 4, 9, 2).reshape(1, 1, 2, 2),
                                Pooling2DConfig.builder().kH(1).kW(2).build()))
                .means(pool -> arrays(
                        Nd4j.createFromArray(4.0, 9).reshape(1, 1, 2, 1),
                        Nd4j.createFromArray(1L, 2L).reshape(1, 1, 2, 1)));
        for (String kind : List.of("avg", "max")) {
            table.add(
                            kind + "Pooling3d",
                            in -> List.of(
                                    in.any(1, 2, 3, 5, 7),
                                    Pooling3DConfig.builder()
                                            .kD(1)
                                            .kH(2)
                                            .kW(3)
                                            .sW(2)
                                            .pH(1)
                                            .build()))
                    .means(pool -> custom(
                            kind + "pool3dnew",
                            ints(1, 2, 3, 1, 1, 2, 0, 1, 0, 1, 1, 1, 0, 0, 0),
                            floats(),
                            array(pool)));
        }
        table.add("upsampling2d", in -> List.of(in.any(1, 2, 3, 4), 2, 3, false));
        for (boolean channelsFirst : new boolean[] {true, false}) {
            table.add("CNN.upsampling3d", in -> List.of(in.any(1, 2, 3, 2, 3), channelsFirst, 1, 2, 3))
                    .means(pool -> custom("upsampling3d", ints(1, 2, 3, channelsFirst ? 1 : 0), floats(), array(pool)));
        }
        table.add("depthToSpace|spaceToDepth", in -> List.of(in.any(1, 4, 2, 6), 2, DataFormat.NCHW));
        table.add("batchToSpace", in -> List.of(in.any(6, 2, 2, 1), axes(2, 3), axes(1, 0), axes(0, 2)))
                .means(pool -> custom(
                        "batch_to_space_nd",
                        array(pool),
                        indices(2, 3),
                        indices(1, 0, 0, 2).reshape(2, 2)));
        table.add("spaceToBatch", in -> List.of(in.any(1, 3, 5, 1), axes(2, 3), axes(1, 0), axes(1, 0)))
                .means(pool -> custom(
                        "space_to_batch_nd",
                        array(pool),
                        indices(2, 3),
                        indices(1, 0, 1, 0).reshape(2, 2)));
    }

    private static void recurrent(Sample.Table table) {
        table.add("gru", in -> List.of(in.any(4, 2, 3), in.any(2, 5), in.any(3, 15), in.any(5, 15), in.any(15)));
        table.add(
                "gruCell",
                in -> List.of(in.any(2, 3), in.any(2, 5), arrays(in.any(8, 10), in.any(8, 5), in.any(10), in.any(5))));
        LSTMConfiguration block = LSTMConfiguration.builder()
                .peepHole(true)
                .forgetBias(0.5)
                .clippingCellValue(2)
                .build();
        table.add("lstm(Block)?Cell", in -> List.of(in.any(2, 3), in.any(2, 5), in.any(2, 5), blockWeights(in), block));
        table.add(
                "recurrent.LSTMBlock",
                in -> List.of(in.any(4, 2, 3), in.any(2, 5), in.any(2, 5), Nd4j.scalar(4L), blockWeights(in), block));
        table.add(
                "lstmblock",
                in -> List.of(Nd4j.scalar(4L), in.any(4, 2, 3), in.any(2, 5), in.any(2, 5), blockWeights(in), block));
        table.add("sru", in -> List.of(in.any(2, 3, 4), in.any(2, 3), in.any(2, 3), arrays(in.any(9, 3), in.any(6))));
        table.add("sruCell", in -> List.of(in.any(2, 3), in.any(2, 3), arrays(in.any(3, 9), in.any(6))))
                .means(pool -> {
                    INDArray[] weights =
                            (INDArray[]) pool.take(INDArray[].class).orElseThrow();
                    return custom("sruCell", array(pool), array(pool), weights[0], weights[1])[0];
                });
        table.add("lstmLayer\\(A,A,.*", LayerSamples::lstm).means(pool -> lstmByName(pool, true));
        table.add("lstmLayer\\(A,LSTM.*", LayerSamples::lstm).means(pool -> lstmByName(pool, false));
    }

    private static INDArray[] blockWeights(Operands in) {
        return arrays(in.any(8, 20), in.any(5), in.any(5), in.any(5), in.any(20));
    }

    private static List<Object> lstm(Operands in) {
        LSTMLayerConfig config = LSTMLayerConfig.builder()
                .cellAct(LSTMActivations.SOFTSIGN)
                .retLastC(true)
                .retLastH(true)
                .build();
        INDArray[] weights = {in.any(3, 20).divi(4), in.any(5, 20).divi(4), in.any(20), in.any(15)};
        return List.of(in.any(4, 2, 3), in.any(2, 5), in.any(2, 5), indices(4, 2), weights, config);
    }

    private static INDArray[] lstmByName(Pool pool, boolean hasStates) {
        INDArray x = array(pool);
        INDArray cell = array(pool);
        INDArray output = array(pool);
        INDArray lengths = array(pool);
        INDArray[] weights = (INDArray[]) pool.take(INDArray[].class).orElseThrow();
        INDArray[] inputs = hasStates
                ? arrays(x, weights[0], weights[1], weights[2], lengths, output, cell, weights[3])
                : arrays(x, weights[0], weights[1], weights[2], weights[3]);
        boolean[] flags = {true, hasStates, hasStates, hasStates, true, true, true, true};
        long[] sigmoidSoftsignTanh = ints(0, 0, 2, 9, 0);
        return flagged("lstmLayer", sigmoidSoftsignTanh, floats(0), flags, inputs);
    }

    private static void images(Sample.Table table) {
        table.add(
                "adjust(Contrast|Hue|Saturation)|(hsv|yiq|yuv)ToRgb|rgbTo(Hsv|Yiq|Yuv|Grayscale)",
                in -> List.of(in.positive(2, 4, 3).divi(5), 0.25));
        table.add(
                "imageResize|resize(BiCubic|BiLinear\\(A,int.*)",
                in -> List.of(
                        in.any(1, 3, 4, 2).castTo(DataType.FLOAT),
                        indices(5, 6),
                        5,
                        6,
                        false,
                        true,
                        ImageResizeMethod.ResizeBilinear));
        table.add(
                "cropAndResize",
                in -> List.of(
                        in.any(2, 4, 5, 1).castTo(DataType.FLOAT),
                        Nd4j.createFromArray(0.125f, 0.25f, 0.75f, 1.25f).reshape(1, 4),
                        indices(1),
                        indices(2, 3),
                        7.0));
        table.add(
                "nonMaxSuppression",
                in -> List.of(
                        Nd4j.createFromArray(new double[][] {{0, 0, 1, 1}, {0, 0.1, 1, 1.1}, {0, 2, 1, 3}}),
                        Nd4j.createFromArray(0.7, 0.9, 0.6),
                        2,
                        0.5,
                        0.1));
    }
}
