package io.nd4rs.internal.dl4j;

import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.nd4j.linalg.api.ndarray.INDArray;

/** How a layer's kernel slides over its images, in the terms of the op {@code conv2d}. Each pair is down, then across. */
final class Window {
    /** The op's number for weights of shape [filters, channels, height, width]. */
    private static final int FILTERS_FIRST = 1;

    private final int[] kernel;
    private final int[] strides;
    private final int[] padding;
    private final int[] dilation;
    private final ConvolutionMode mode;
    private final boolean hasChannelsLast;

    Window(int[] kernel, int[] strides, int[] padding, int[] dilation, ConvolutionMode mode, CNN2DFormat format) {
        this.kernel = kernel;
        this.strides = strides;
        this.padding = padding;
        this.dilation = dilation;
        this.mode = mode;
        hasChannelsLast = format == CNN2DFormat.NHWC;
    }

    /** Returns whether the op means by these settings what DL4J does. In causal mode DL4J's 2-D layer pads nothing. */
    boolean fits(INDArray images, INDArray weights) {
        return mode != ConvolutionMode.Causal && fits(images, weights, 0) && fits(images, weights, 1);
    }

    private boolean fits(INDArray images, INDArray weights, int axis) {
        return kernel[axis] == weights.size(2 + axis) && (mode == ConvolutionMode.Same || slack(images, axis) >= 0);
    }

    long[] outputShape(INDArray images, INDArray weights) {
        long height = windows(images, 0);
        long width = windows(images, 1);
        return hasChannelsLast
                ? new long[] {images.size(0), height, width, weights.size(0)}
                : new long[] {images.size(0), weights.size(0), height, width};
    }

    long[] arguments() {
        return new long[] {
            kernel[0],
            kernel[1],
            strides[0],
            strides[1],
            padding[0],
            padding[1],
            dilation[0],
            dilation[1],
            mode == ConvolutionMode.Same ? 1 : 0,
            hasChannelsLast ? 1 : 0,
            FILTERS_FIRST
        };
    }

    private long windows(INDArray images, int axis) {
        long travel = mode == ConvolutionMode.Same ? side(images, axis) - 1 : slack(images, axis);
        return travel / strides[axis] + 1;
    }

    /** By how much the padded side exceeds the dilated kernel. */
    private long slack(INDArray images, int axis) {
        return side(images, axis) + 2L * padding[axis] - ((kernel[axis] - 1L) * dilation[axis] + 1);
    }

    private long side(INDArray images, int axis) {
        return images.size((hasChannelsLast ? 1 : 2) + axis);
    }
}
