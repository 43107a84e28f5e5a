package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.FLAG;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.axes;
import static io.nd4rs.samediff.Arguments.constant;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.labelled;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.positive;
import static io.nd4rs.samediff.Arguments.tied;

import java.util.List;
import java.util.function.Supplier;
import org.nd4j.enums.DataFormat;
import org.nd4j.enums.ImageResizeMethod;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.factory.Nd4j;

/** Convolutions, pooling and images. Channels and sides are equal in number, so one input serves either format. */
final class ImageCases {
    private static final Arguments.Made IMAGES = any(2, 4, 4, 4);
    private static final Arguments.Made VOLUMES = any(1, 3, 3, 3, 3);

    private ImageCases() {}

    static void addTo(Sweep sweep) {
        for (PaddingMode mode : List.of(PaddingMode.VALID, PaddingMode.SAME)) {
            for (boolean isChannelsLast : List.of(false, true)) {
                for (int[] steps : new int[][] {{1, 0, 1}, {2, 1, 1}, {1, 0, 2}}) {
                    planes(sweep, mode, isChannelsLast, steps[0], steps[1], steps[2]);
                    volumes(sweep, mode, isChannelsLast, steps[0], steps[1], steps[2]);
                }
            }
        }
        lines(sweep);
        rearrangements(sweep);
        pictures(sweep);
    }

    private static void lines(Sweep sweep) {
        for (PaddingMode mode : PaddingMode.values()) {
            for (String format : List.of("NCW", "NWC")) {
                Conv1DConfig strided = Conv1DConfig.builder()
                        .k(2)
                        .s(2)
                        .p(1)
                        .paddingMode(mode)
                        .dataFormat(format)
                        .build();
                Conv1DConfig dilated = Conv1DConfig.builder()
                        .k(2)
                        .d(2)
                        .paddingMode(mode)
                        .dataFormat(format)
                        .build();
                sweep.cnn.call("conv1d", any(2, 4, 4), any(2, 4, 3), any(3), strided);
                sweep.cnn.call("conv1d", any(2, 4, 4), any(2, 4, 3), dilated);
            }
        }
    }

    private static void planes(
            Sweep sweep, PaddingMode mode, boolean isChannelsLast, int stride, int padding, int dilation) {
        String format = isChannelsLast ? "NHWC" : "NCHW";
        Supplier<Conv2DConfig.Conv2DConfigBuilder> window = () -> Conv2DConfig.builder()
                .kH(2)
                .kW(3)
                .sH(stride)
                .pW(padding)
                .dH(dilation)
                .paddingMode(mode)
                .dataFormat(format);
        Conv2DConfig config = window.get().build();
        sweep.cnn.call("conv2d", IMAGES, any(2, 3, 4, 2), any(2), config);
        sweep.cnn.call("conv2d depthWiseConv2d", IMAGES, any(2, 3, 4, 2), config);
        sweep.cnn.call(
                "conv2d",
                IMAGES,
                any(2, 4, 2, 3),
                window.get().weightsFormat(WeightsFormat.OIYX).build());
        sweep.cnn.call("depthWiseConv2d", IMAGES, any(2, 3, 4, 2), any(8), config);
        sweep.cnn.call("separableConv2d", IMAGES, any(2, 3, 4, 2), any(1, 1, 8, 3), any(3), config);
        sweep.cnn.call("separableConv2d", IMAGES, any(2, 3, 4, 2), any(1, 1, 8, 3), config);
        sweep.cnn.call("im2Col", IMAGES, config);
        DeConv2DConfig transposed = DeConv2DConfig.builder()
                .kH(2)
                .kW(3)
                .sH(stride)
                .pW(padding)
                .dH(dilation)
                .isSameMode(mode == PaddingMode.SAME)
                .dataFormat(format)
                .build();
        sweep.cnn.call("deconv2d", IMAGES, any(2, 3, 2, 4), any(2), transposed);
        sweep.cnn.call("deconv2d", IMAGES, any(2, 3, 2, 4), transposed);
        for (double extra : List.of(0.0, 1.0)) {
            Arguments.Made pooling = labelled(
                    List.of(mode, format, stride, dilation, extra).toString(), scene -> Pooling2DConfig.builder()
                            .kH(2)
                            .kW(3)
                            .sH(stride)
                            .pW(padding)
                            .dH(dilation)
                            .paddingMode(mode)
                            .isNHWC(isChannelsLast)
                            .extra(extra)
                            .build());
            sweep.cnn.call(
                    "avgPooling2d maxPooling2d maxPoolWithArgmax", extra == 0 ? IMAGES : tied(2, 4, 4, 4), pooling);
        }
    }

    private static void volumes(
            Sweep sweep, PaddingMode mode, boolean isChannelsLast, int stride, int padding, int dilation) {
        String format = isChannelsLast ? "NDHWC" : "NCDHW";
        boolean isSame = mode == PaddingMode.SAME;
        Supplier<Conv3DConfig.Conv3DConfigBuilder> window = () -> Conv3DConfig.builder()
                .kD(2)
                .kH(1)
                .kW(3)
                .sH(stride)
                .pW(padding)
                .dD(dilation)
                .paddingMode(mode)
                .dataFormat(format);
        sweep.cnn.call(
                "conv3d",
                VOLUMES,
                any(2, 1, 3, 3, 2),
                any(2),
                window.get().biasUsed(true).build());
        sweep.cnn.call("conv3d", VOLUMES, any(2, 1, 3, 3, 2), window.get().build());
        DeConv3DConfig transposed = DeConv3DConfig.builder()
                .kD(2)
                .kH(1)
                .kW(3)
                .sH(stride)
                .pW(padding)
                .dD(dilation)
                .isSameMode(isSame)
                .dataFormat(format)
                .build();
        sweep.cnn.call("deconv3d", VOLUMES, any(2, 1, 3, 2, 3), any(2), transposed);
        sweep.cnn.call("deconv3d", VOLUMES, any(2, 1, 3, 2, 3), transposed);
        Arguments.Made pooling =
                labelled(List.of(mode, format, stride, dilation).toString(), scene -> Pooling3DConfig.builder()
                        .kD(2)
                        .kH(1)
                        .kW(3)
                        .sH(stride)
                        .pW(padding)
                        .dD(dilation)
                        .isSameMode(isSame)
                        .isNCDHW(!isChannelsLast)
                        .build());
        sweep.cnn.call("avgPooling3d maxPooling3d", VOLUMES, pooling);
    }

    private static void rearrangements(Sweep sweep) {
        sweep.cnn.call(
                "col2Im",
                any(1, 2, 2, 2, 3, 3),
                Conv2DConfig.builder().kH(2).kW(2).build());
        sweep.cnn.call("batchToSpace", any(4, 2, 2, 1), axes(2, 2), axes(0, 1), axes(1, 0));
        sweep.cnn.call("spaceToBatch", any(1, 3, 3, 2), axes(2, 2), axes(0, 1), axes(1, 0));
        sweep.cnn.call("depthToSpace spaceToDepth", IMAGES, 2, oneOf((Object[]) DataFormat.values()));
        sweep.cnn.call(
                "dilation2D",
                oneOf(IMAGES, tied(2, 4, 4, 4)),
                tied(2, 2, 4),
                axes(1, 2, 1, 1),
                oneOf(axes(1, 1, 1, 1), axes(1, 1, 2, 1)),
                FLAG);
        sweep.cnn.call("extractImagePatches", IMAGES, 2, 3, oneOf(1, 2), 1, oneOf(1, 2), 1, FLAG);
        sweep.image.call("extractImagePatches", IMAGES, axes(2, 3), axes(2, 1), axes(1, 1), FLAG);
        sweep.cnn.call(
                "localResponseNormalization",
                IMAGES,
                LocalResponseNormalizationConfig.builder()
                        .alpha(0.3)
                        .beta(0.7)
                        .bias(1.5)
                        .depth(1)
                        .build());
        sweep.cnn.call("upsampling2d", IMAGES, 2);
        sweep.cnn.call("upsampling2d", IMAGES, oneOf(1, 2), oneOf(2, 3), FLAG);
        sweep.cnn.call("upsampling3d", VOLUMES, FLAG, 2, oneOf(1, 2), 3);
    }

    private static void pictures(Sweep sweep) {
        Arguments.Made picture = positive(2, 4, 5, 3);
        sweep.image.call("rgbToYiq rgbToYuv yiqToRgb yuvToRgb rgbToHsv hsvToRgb", picture);
        sweep.image.call("adjustContrast adjustHue adjustSaturation", picture, 0.4);
        sweep.image.call("randomCrop", picture, ints(2, 3, 3, 3));
        Arguments.Choice sizes = oneOf(ints(7, 3), ints(4, 8));
        sweep.image.call("imageResize", picture, sizes, FLAG, FLAG, oneOf((Object[]) ImageResizeMethod.values()));
        sweep.image.call("imageResize", positive(4, 5, 2), sizes, ImageResizeMethod.ResizeBilinear);
        sweep.image.call("resizeBiCubic", picture, sizes, FLAG, false);
        sweep.image.call("resizeBiCubic", picture, sizes, false, true);
        sweep.image.call("resizeBiLinear", picture, 7, 3, FLAG, false);
        sweep.image.call("resizeBiLinear", picture, 7, 3, false, true);
        Arguments.Made boxes = constant(
                Nd4j.createFromArray(new double[][] {{0.1, 0.2, 0.9, 0.7}, {0.8, -0.2, 0.3, 1}, {0, 0, 1, 1}}));
        sweep.image.call("cropAndResize", picture, boxes, ints(1, 0, 1), ints(3, 4));
        sweep.image.call("cropAndResize", picture, oneOf(boxes, positive(3, 4)), ints(1, 0, 1), ints(1, 2), 0.5);
    }
}
