package io.nd4rs.internal.exec;

import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.layers.convolution.AvgPooling2D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Col2Im;
import org.nd4j.linalg.api.ops.impl.layers.convolution.DepthwiseConv2D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Pooling2D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Pooling3D;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Pooling3DDerivative;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Upsampling3d;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The rows of {@link Repairs} for convolution, pooling and their kin. */
final class WindowRepairs {
    /** A 2D window's integers are its kernel, stride, padding and dilation, each down then across, and then this. */
    private static final int PADDING_MODE = 8;

    private static final int VALID = 0;
    private static final int SAME = 1;
    private static final int CAUSAL = 2;

    private static final int DIVISOR = 9;
    private static final int WEIGHTS_FORMAT = 10;

    private WindowRepairs() {}

    /** The class sends its configuration's {@code extra} where the op takes the divisor. */
    static void averagePooling(CustomOp op, CustomCall call) {
        Pooling2DConfig config = ((AvgPooling2D) op).getConfig();
        if (config == null || config.getDivisor() != Pooling2D.Divisor.INCLUDE_PADDING || call.ints[DIVISOR] == 1) {
            return;
        }
        if (((AvgPooling2D) op).getSameDiff() != null) {
            throw new ND4JIllegalStateException("Op avgpool2d would lose the divisor INCLUDE_PADDING when its graph is"
                    + " saved. Ask for it with extra(1) in its configuration");
        }
        call.ints[DIVISOR] = 1;
    }

    /**
     * DL4J shortens a causal convolution's mask by pooling it in causal mode, and counts on getting "same" mode. Causal
     * windows would unmask the first step of the padding, since they reach back to a real one.
     */
    static void maskPooling(CustomOp op, CustomCall call) {
        boolean isCausal = call.ints.length > PADDING_MODE && call.ints[PADDING_MODE] == CAUSAL;
        if (isCausal && Caller.isMaskPooling()) {
            call.ints[PADDING_MODE] = SAME;
        }
    }

    /** The classes send each of the four settings as depth, width, height. */
    static void pooling3d(CustomOp op, CustomCall call) {
        if (!Repairs.wasConstructed(forwardOf((Pooling3D) op))) {
            return;
        }
        for (int setting = 0; setting < 4; setting++) {
            ArrayUtils.swap(call.ints, 3 * setting + 1, 3 * setting + 2);
        }
    }

    /** The gradient that SameDiff builds by itself, as it does before M2, shares its configuration with the op. */
    @SuppressWarnings("ReferenceEquality")
    private static DifferentialFunction forwardOf(Pooling3D op) {
        if (op instanceof Pooling3DDerivative && op.getSameDiff() != null) {
            for (DifferentialFunction other : op.getSameDiff().ops()) {
                boolean isForward = other instanceof Pooling3D && !(other instanceof Pooling3DDerivative);
                if (isForward
                        && Repairs.field(other, "config", Object.class) == Repairs.field(op, "config", Object.class)) {
                    return other;
                }
            }
        }
        return op;
    }

    /** The class does not send the format of its weights. */
    static void depthwise(CustomOp op, CustomCall call) {
        Conv2DConfig config = ((DepthwiseConv2D) op).getConfig();
        if (config != null && config.getWeightsFormat() != null && call.ints.length == WEIGHTS_FORMAT) {
            @SuppressWarnings("EnumOrdinal") // The op takes ND4J's own numbering.
            int format = config.getWeightsFormat().ordinal();
            call.ints = ArrayUtils.add(call.ints, format);
        }
    }

    /**
     * The op takes the stride, the padding, the image's sides and the dilation. One constructor sends nothing, and the
     * others send the kernel for the image's sides. Callers who know that put the image's sides in their configuration.
     */
    static void col2im(CustomOp op, CustomCall call) {
        Conv2DConfig it = ((Col2Im) op).getConv2DConfig();
        if (call.ints.length == 0 && it != null) {
            call.ints = new long[] {
                it.getSH(),
                it.getSW(),
                it.getPH(),
                it.getPW(),
                it.getKH(),
                it.getKW(),
                it.getDH(),
                it.getDW(),
                paddingModeOf(it)
            };
        }
        if (call.ints.length <= PADDING_MODE || call.inputs.length == 0 || call.inputs[0].rank() != 6) {
            return;
        }
        INDArray patches = call.inputs[0];
        if (call.ints[4] == patches.size(2) && call.ints[5] == patches.size(3)) {
            INDArray image = call.onlyOutput();
            boolean isGiven = image != null && image.rank() == 4;
            for (int axis = 0; axis < 2; axis++) {
                call.ints[4 + axis] = isGiven ? image.size(2 + axis) : imageSide(patches, call.ints, axis);
            }
        }
    }

    private static int paddingModeOf(Conv2DConfig config) {
        if (Nd4jRelease.M2.isReached()) {
            return config.getPaddingMode().index;
        }
        return Repairs.field(config, "isSameMode", Boolean.class) ? SAME : VALID;
    }

    /** Returns the side of an image that has these windows. It is the kernel's, if one that small has them. */
    private static long imageSide(INDArray patches, long[] ints, int axis) {
        long kernel = patches.size(2 + axis);
        long windows = patches.size(4 + axis);
        long stride = ints[axis];
        if (ints[PADDING_MODE] != VALID) {
            return (windows - 1) * stride < kernel ? kernel : windows * stride;
        }
        long span = (kernel - 1) * ints[6 + axis] + 1;
        return Math.max(kernel, (windows - 1) * stride + span - 2 * ints[2 + axis]);
    }

    /** The constructor of an array does not send the crops. The op takes a block that is no square as an input. */
    static void batchToSpace(CustomOp op, CustomCall call) {
        int[][] crops = call.inputs.length == 1 ? Repairs.field(op, "crops", int[][].class) : null;
        if (crops != null) {
            call.addInput(Nd4j.createFromArray(crops));
        }
        sendOblongBlock(op, call);
    }

    static void spaceToBatch(CustomOp op, CustomCall call) {
        if (call.isDirect && call.inputs.length == 1) {
            throw new ND4JIllegalStateException("The constructor of SpaceToBatch from an array discards its padding."
                    + " Call the op space_to_batch by name, with the padding as its second input");
        }
        sendOblongBlock(op, call);
    }

    private static void sendOblongBlock(CustomOp op, CustomCall call) {
        int[] block = Repairs.field(op, "blocks", int[].class);
        if (call.inputs.length == 2 && block != null && block.length == 2 && block[0] != block[1]) {
            call.inputs = ArrayUtils.insert(1, call.inputs, Nd4j.createFromArray(block));
        }
    }

    /** SameDiff's constructor gives the size to the op object, and not to the graph. */
    static void resizeArea(CustomOp op, CustomCall call) {
        Integer height = Repairs.field(op, "height", Integer.class);
        if (call.inputs.length == 1 && call.ints.length == 0 && height != null) {
            call.ints = new long[] {height, Repairs.field(op, "width", Integer.class)};
        }
    }

    /** SameDiff's constructor of one factor sends only that. Its images have their channels first. */
    static void upsampling2d(CustomOp op, CustomCall call) {
        if (call.ints.length == 1) {
            call.ints = new long[] {call.ints[0], call.ints[0], 1};
        }
    }

    /**
     * The class sends the first factor again where the op takes the format, and the format after it. The constructor of
     * an array inverts the format, and takes the factors as height, width, depth, which is not how
     * {@code Nd4j.cnn()} passes them.
     */
    static void upsampling3d(CustomOp op, CustomCall call) {
        if (call.ints.length != 5) {
            return;
        }
        long format = call.ints[4];
        if (((Upsampling3d) op).getSameDiff() == null) {
            format = 1 - format;
            if (Caller.isNamespace()) {
                ArrayUtils.shift(call.ints, 0, 3, -1);
            }
        }
        call.ints = ArrayUtils.add(Arrays.copyOf(call.ints, 3), format);
    }
}
