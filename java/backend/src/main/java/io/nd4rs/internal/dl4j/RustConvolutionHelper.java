package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Map;
import java.util.function.Function;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.AlgoMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdDataAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdFilterAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.FwdAlgo;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.convolution.ConvolutionHelper;
import org.deeplearning4j.nn.params.ConvolutionParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs a 2-D convolution layer as one op each way. DL4J's backprop asks for the forward result again, for the activation's
 * derivative, and is given what {@link #activate} kept.
 */
public class RustConvolutionHelper extends RustHelper implements ConvolutionHelper {
    private static final long serialVersionUID = 1;

    /** Keeps the result of the last call of {@link #preOutput}, once its activation is known. */
    private transient Function<IActivation, ForwardResult> keeper;

    /** From the last forward pass, if that was for training. */
    private transient ForwardResult kept;

    /** What the backprop in progress was given in place of a new result. */
    private transient ForwardResult given;

    protected RustConvolutionHelper() {}

    @Override
    public INDArray preOutput(
            INDArray input,
            INDArray weights,
            INDArray bias,
            int[] kernel,
            int[] strides,
            int[] pad,
            AlgoMode algorithms,
            FwdAlgo algorithm,
            ConvolutionMode mode,
            int[] dilation,
            CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        Window window = new Window(kernel, strides, pad, dilation, mode, format);
        ForwardResult earlier = kept;
        keeper = null;
        kept = null;
        given = null;
        try {
            if (!accepts(input, weights, window)) {
                return null;
            }
            long[] shape = window.outputShape(input, weights);
            long[] arguments = window.arguments();
            INDArray[] operands = {input, weights, bias};
            if (earlier != null && Caller.isConvolutionBackprop() && earlier.standsFor(arguments, operands)) {
                given = earlier;
                if (!earlier.hasElements()) {
                    return Nd4j.create(
                            Nd4j.createBuffer(weights.dataType(), 1, true), shape, new long[shape.length], 0, 'c');
                }
            }
            INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, weights.dataType(), shape, 'c');
            if (given != null) {
                given.writeTo(output);
            } else {
                OpCall.of(OpTable.named("conv2d"), operands).ints(arguments).into(output);
                keeper = activation -> new ForwardResult(output, activation, arguments, operands);
            }
            return output;
        } finally {
            if (earlier != null) {
                earlier.close();
            }
        }
    }

    /** Leaves the activation to DL4J, which runs it as one op in place. */
    @Override
    public INDArray activate(INDArray z, IActivation activation, boolean training) {
        Function<IActivation, ForwardResult> last = keeper;
        keeper = null;
        if (training && last != null && ForwardResult.isWorthKeeping(activation)) {
            kept = last.apply(activation);
        }
        return null;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return kept == null ? Map.of() : Map.of("forward result", kept.bytes());
    }

    /** {@code delta} has been through the activation. A layer with no bias passes null, and a dummy for its gradient. */
    @Override
    public Pair<Gradient, INDArray> backpropGradient(
            INDArray input,
            INDArray weights,
            INDArray bias,
            INDArray delta,
            int[] kernel,
            int[] strides,
            int[] pad,
            INDArray biasGradient,
            INDArray weightGradient,
            IActivation activation,
            AlgoMode algorithms,
            BwdFilterAlgo filterAlgorithm,
            BwdDataAlgo dataAlgorithm,
            ConvolutionMode mode,
            int[] dilation,
            CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        boolean isDeltaWrong = given != null && !given.serves(activation);
        keeper = null;
        given = null;
        if (isDeltaWrong) {
            // DL4J would catch an exception, and go on with the same delta.
            throw new AssertionError("A convolution's activation changed between its forward and backward passes");
        }
        Window window = new Window(kernel, strides, pad, dilation, mode, format);
        // DL4J forgets a step's noisy parameters only at the end of its own backprop, and would use them for ever.
        boolean hasNoise = !isParameter(weights, weightGradient) || (bias != null && !isParameter(bias, biasGradient));
        if (hasNoise || !accepts(input, weights, window)) {
            return null;
        }
        INDArray inputGradient =
                workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, weights.dataType(), input.shape(), 'c');
        int op = OpTable.named("conv2d_bp");
        Gradient gradient = new DefaultGradient();
        if (bias == null) {
            OpCall.of(op, input, weights, delta).ints(window.arguments()).into(inputGradient, weightGradient);
        } else {
            OpCall.of(op, input, weights, bias, delta)
                    .ints(window.arguments())
                    .into(inputGradient, weightGradient, biasGradient);
            gradient.setGradientFor(ConvolutionParamInitializer.BIAS_KEY, biasGradient);
        }
        gradient.setGradientFor(ConvolutionParamInitializer.WEIGHT_KEY, weightGradient, 'c');
        return new Pair<>(gradient, inputGradient);
    }

    private static boolean accepts(INDArray input, INDArray weights, Window window) {
        return accepts(input) && window.fits(input, weights);
    }

    /** A parameter is a part of the network's flat vector, at its gradient's place in another. A noisy copy stands alone. */
    private static boolean isParameter(INDArray values, INDArray gradient) {
        DataBuffer buffer = values.data();
        return buffer.underlyingLength() > values.length()
                && buffer.underlyingLength() == gradient.data().underlyingLength()
                && buffer.originalOffset() == gradient.data().originalOffset();
    }
}
