package io.nd4rs.internal.dl4j;

import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.nd4j.linalg.api.ndarray.INDArray;

/** How a layer's kernel slides over its images, in the terms of the op {@code conv2d}. Each pair is down, then across. */
final class Window {
    /** The op's number for weights of shape [filters, channels, height, width]. */
    private static final int FILTERS_FIRST = 1;

    /** Of the output, at a stride of 1. */
    private static final long SHORTEST_ROW = 7;

    /** In one image, for a kernel that is one column. */
    private static final long FEWEST_WINDOWS = 32;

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

    /**
     * Returns whether the op is faster than DL4J's code, as measured. The op copies patches in runs as long as the output's rows,
     * and more slowly the greater the stride. DL4J's runs are as long as the kernel's rows.
     */
    boolean suitsOp(INDArray images) {
        long row = windows(images, 1);
        if (kernel[1] == 1) {
            boolean needsNoPatches = kernel[0] == 1 && strides[0] == 1 && strides[1] == 1;
            return needsNoPatches || windows(images, 0) * row >= FEWEST_WINDOWS;
        }
        long shortestRow = Math.max(SHORTEST_ROW, (long) kernel[1] * kernel[1] / 3);
        return row / strides[1] / strides[1] >= shortestRow;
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
