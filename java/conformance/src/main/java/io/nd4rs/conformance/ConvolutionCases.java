package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Sliding.CAUSAL;
import static io.nd4rs.conformance.Sliding.SAME;
import static io.nd4rs.conformance.Sliding.VALID;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Convolutions, pooling in three dimensions and upsampling. ConvolutionOpsTest has what nd4j-native gets wrong. */
final class ConvolutionCases {
    private static final List<DataType> FLOAT = List.of(DataType.FLOAT);

    private ConvolutionCases() {}

    static void addTo(Suite suite) {
        Sliding.variety(1, VALID, SAME, CAUSAL).forEach(at -> layer(suite, "conv1d", at, at.weights(2, 3), 3));
        for (Sliding at : Sliding.variety(1, VALID, SAME, CAUSAL)) {
            if (at.formats()[1] != 0) {
                suite.expect(Pattern.quote("conv1d and conv1d_bp " + at) + " .*", in -> conv1dInFormat0(in, at));
            }
        }
        Sliding.variety(2, VALID, SAME, CAUSAL).forEach(at -> layer(suite, "conv2d", at, at.weights(2, 3), 3));
        for (Sliding at : Sliding.variety(2, VALID, SAME)) {
            layer(suite, "depthwise_conv2d", at, at.weights(2, 3), 6);
            layer(suite, "deconv2d", at, at.weights(3, 2), 3);
            suite.arrayOp("sconv2d and sconv2d_bp " + at, FLOAT, in -> separable(in, at));
            suite.arrayOp("conv2d_input_bp and deconv2d_tf " + at, FLOAT, in -> imageGradients(in, at));
        }
        for (Sliding at : Sliding.variety(3, VALID, SAME)) {
            layer(suite, "conv3dnew", at, at.weights(2, 3), 3);
            layer(suite, "deconv3d", at, at.weights(3, 2), 3);
            pooling(suite, "maxpool3dnew", at, 0);
            pooling(suite, "avgpool3dnew", at, 0);
            pooling(suite, "avgpool3dnew", at, 1);
        }
        for (Sliding at : Sliding.variety(2, VALID)) {
            suite.arrayOp(
                    "pointwise_conv2d " + at,
                    FLOAT,
                    in -> custom(
                            "pointwise_conv2d",
                            at.formats(),
                            floats(),
                            in.any(at.images(2, 2)),
                            in.any(at.pointwiseWeights(2, 3)),
                            in.any(3)));
        }
        long[] unknownKernel = {-1, -1, 1, 1, 0, 0, 1, 1, 0};
        suite.arrayOp(
                "conv2d with no bias, kernel or formats",
                FLOATS,
                in -> custom("conv2d", unknownKernel, floats(), in.positive(2, 2, 4, 5), in.positive(2, 2, 2, 3)));
        patches(suite);
        upsampling(suite, "upsampling2d", ints(2, 3), ints(2, 3, 2, 4));
        upsampling(suite, "upsampling3d", ints(2, 1, 3), ints(2, 2, 3, 2, 2));
    }

    private static void layer(Suite suite, String op, Sliding at, long[] weightsShape, long filters) {
        suite.arrayOp(op + " and " + op + "_bp " + at, FLOAT, in -> {
            INDArray x = in.any(at.images(2, 2));
            INDArray weights = in.any(weightsShape);
            INDArray bias = in.any(filters);
            INDArray y = custom(op, at.convolution(), floats(), x, weights, bias)[0];
            return List.of(y, custom(op + "_bp", at.convolution(), floats(), x, weights, bias, in.any(y.shape())));
        });
    }

    /** nd4j-native takes only weights in format 0, which is [kernel, channels, filters]. */
    private static Object conv1dInFormat0(Operands in, Sliding at) {
        boolean kernelIsLast = at.formats()[1] == 1;
        long[] ints = at.window(at.formats()[0], 0);
        INDArray x = in.any(at.images(2, 2));
        INDArray given = in.any(at.weights(2, 3));
        INDArray weights = (kernelIsLast ? given.permute(2, 1, 0) : given.permute(1, 2, 0)).dup('c');
        INDArray bias = in.any(3);
        INDArray y = custom("conv1d", ints, floats(), x, weights, bias)[0];
        INDArray[] gradients = custom("conv1d_bp", ints, floats(), x, weights, bias, in.any(y.shape()));
        gradients[1] = kernelIsLast ? gradients[1].permute(2, 1, 0) : gradients[1].permute(2, 0, 1);
        return List.of(y, gradients);
    }

    private static Object separable(Operands in, Sliding at) {
        long[] ints = at.convolution();
        INDArray x = in.any(at.images(2, 2));
        INDArray depthwise = in.any(at.weights(2, 2));
        INDArray pointwise = in.any(at.pointwiseWeights(4, 4));
        INDArray bias = in.any(4);
        INDArray y = custom("sconv2d", ints, floats(), x, depthwise, pointwise, bias)[0];
        INDArray gradient = in.any(y.shape());
        return List.of(
                y,
                custom("sconv2d", ints, floats(), x, depthwise, bias),
                custom("sconv2d_bp", ints, floats(), x, gradient, depthwise, pointwise, bias),
                custom("sconv2d_bp", ints, floats(), x, gradient, depthwise));
    }

    private static Object imageGradients(Operands in, Sliding at) {
        long[] ints = at.convolution();
        INDArray weights = in.any(at.weights(3, 2));
        INDArray gradient = in.any(at.images(2, 2));
        INDArray shape = Nd4j.createFromArray(custom("deconv2d", ints, floats(), gradient, weights)[0].shape());
        return List.of(
                custom("conv2d_input_bp", ints, floats(), shape, weights, gradient),
                custom("deconv2d_tf", ints, floats(), shape, weights, gradient));
    }

    private static void pooling(Suite suite, String op, Sliding at, long extra) {
        suite.arrayOp(op + " and " + op + "_bp " + extra + " " + at, FLOAT, in -> {
            INDArray x = in.any(at.images(2, 2));
            INDArray y = custom(op, at.pooling(extra), floats(), x)[0];
            return List.of(y, custom(op + "_bp", at.pooling(extra), floats(), x, in.any(y.shape())));
        });
    }

    private static void patches(Suite suite) {
        long[] window = {3, 2, 1, 2, 1, 1, 1, 2, 0};
        suite.arrayOp(
                "im2col_bp",
                REALS,
                in -> custom("im2col_bp", window, floats(), in.any(2, 2, 4, 5), in.any(2, 2, 3, 2, 4, 3)));
        suite.arrayOp(
                "max_pool_with_argmax's values",
                REALS,
                in -> custom("max_pool_with_argmax", ints(2, 3, 1, 1, 0, 0, 1, 1, 1), floats(), in.any(2, 2, 4, 5))[0]);
        for (long[] ints : new long[][] {{2, 3, 1, 2, 2, 1, 0}, {3, 2, 1, 1, 1, 1, 1}, {3, 3, 2, 2, 1, 1, 1}}) {
            suite.arrayOp(
                    "extract_image_patches " + Arrays.toString(ints),
                    List.of(DataType.FLOAT, DataType.INT32),
                    in -> custom("extract_image_patches", ints, floats(), in.any(2, 5, 7, 2)));
        }
        for (long same = 0; same < 2; same++) {
            long[] ints = {same, 1, 2, 1, 1, 1, 1, 2, 1};
            suite.arrayOp("dilation2d in mode " + same, REALS, in -> {
                INDArray x = in.any(2, 5, 6, 2);
                INDArray weights = in.any(2, 3, 2);
                INDArray[] withSteps = {x, weights, Nd4j.createFromArray(1, 1, 2, 1), Nd4j.createFromArray(1, 3, 1, 1)};
                return List.of(
                        custom("dilation2d", ints, floats(), x, weights),
                        custom("dilation2d", ints(ints[0]), floats(), withSteps));
            });
        }
    }

    private static void upsampling(Suite suite, String op, long[] factors, long[] shape) {
        for (long channelsFirst = 0; channelsFirst < 2; channelsFirst++) {
            long[] ints = Arrays.copyOf(factors, factors.length + 1);
            ints[factors.length] = channelsFirst;
            suite.arrayOp(op + " and " + op + "_bp " + Arrays.toString(ints), REALS, in -> {
                INDArray x = in.any(shape);
                INDArray y = custom(op, ints, floats(), x)[0];
                return List.of(y, custom(op + "_bp", ints(ints[factors.length]), floats(), x, in.any(y.shape())));
            });
        }
    }
}
