package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.memory.Devices;
import java.util.Arrays;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs an LSTM layer as one op each way.
 *
 * <p>DL4J starts backprop by asking for the forward pass again. So a pass that backprop is likely to follow leaves a
 * {@link LstmTrace}, which answers that request if it is still current. On a GPU the host would have to wait to learn that, so
 * there the pass is run again.
 */
public class RustLstmHelper extends RustHelper implements LSTMHelper {
    private static final long serialVersionUID = 1;

    /** That of the last forward pass, until backprop or another pass. */
    private transient LstmTrace kept;

    /** On a GPU, those of the last forward pass, if that was of training and may have begun from stored states. */
    private transient CarriedStates carried;

    private transient boolean lastWasInference;

    /** Whether backprop has just followed a pass of inference, as it does in each step of a frozen layer. */
    private transient boolean inferenceNeedsTrace;

    protected RustLstmHelper() {}

    @Override
    public boolean checkSupported(IActivation gateActivation, IActivation activation, boolean hasPeepholes) {
        return !hasPeepholes && CellActivations.of(gateActivation, activation) != null;
    }

    @Override
    public FwdPassReturn activate(
            Layer layer,
            NeuralNetConfiguration configuration,
            IActivation gateActivation,
            INDArray input,
            INDArray recurrentWeights,
            INDArray inputWeights,
            INDArray biases,
            boolean training,
            INDArray firstOutput,
            INDArray firstCell,
            boolean forBackprop,
            boolean forwards,
            String inputWeightKey,
            INDArray mask,
            boolean hasPeepholes,
            LayerWorkspaceMgr workspaces) {
        IActivation activation = ((BaseLayer) configuration.getLayer()).getActivationFn();
        CellActivations activations = CellActivations.of(gateActivation, activation);
        LstmOperands operands = new LstmOperands(
                activations, input, inputWeights, recurrentWeights, biases, firstOutput, firstCell, mask);
        boolean isAccepted = Nd4j.getEnvironment().helpersAllowed() && forwards && !hasPeepholes && operands.fit();
        if (kept != null) {
            // Under truncated backprop, fit runs a piece from the last one's states, but asks here for a pass from
            // zeros.
            boolean mayContinue = isAccepted && forBackprop && !lastWasInference && operands.startFromZero();
            LstmOperands meant = mayContinue ? kept.withItsFirstStates(operands) : operands;
            if (isAccepted && forBackprop && kept.isOf(meant)) {
                operands = meant;
            } else {
                takeKept().close();
            }
        }
        if (carried != null) {
            try (CarriedStates last = carried) {
                carried = null;
                operands = isAccepted && forBackprop ? last.meantBy(operands) : operands;
            }
        }
        if (!isAccepted) {
            return null;
        }
        if (!forBackprop) {
            if (Devices.ARE_GPUS && training && CarriedStates.areStoredIn(layer)) {
                carried = new CarriedStates(operands);
            }
            return run(operands, training, workspaces);
        }
        return recall(new TracedPass(layer, operands), workspaces);
    }

    private LstmTrace takeKept() {
        LstmTrace trace = kept;
        kept = null;
        return trace;
    }

    private FwdPassReturn run(LstmOperands operands, boolean training, LayerWorkspaceMgr workspaces) {
        FwdPassReturn pass = new FwdPassReturn();
        allocateLastStates(pass, operands, workspaces);
        pass.fwdPassOutput = newOutput(operands, workspaces);
        if (!Devices.ARE_GPUS && (training || inferenceNeedsTrace)) {
            kept = new LstmTrace(operands, pass.fwdPassOutput, pass.lastAct, pass.lastMemCell);
        } else {
            operands.forward().into(pass.fwdPassOutput, pass.lastAct, pass.lastMemCell);
        }
        lastWasInference = !training;
        inferenceNeedsTrace = false;
        return pass;
    }

    /** Backprop reads no output, so the pass has none. */
    private FwdPassReturn recall(TracedPass pass, LayerWorkspaceMgr workspaces) {
        LstmOperands operands = pass.operands;
        allocateLastStates(pass, operands, workspaces);
        if (kept == null) {
            pass.trace = new LstmTrace(operands, newOutput(operands, workspaces), pass.lastAct, pass.lastMemCell);
        } else {
            pass.trace = takeKept();
            pass.trace.copyLastStatesTo(pass.lastAct, pass.lastMemCell);
        }
        inferenceNeedsTrace = lastWasInference;
        return pass;
    }

    /** In DL4J's order, by which the next layer's dropout draws its mask. */
    private static INDArray newOutput(LstmOperands operands, LayerWorkspaceMgr workspaces) {
        return workspaces.createUninitialized(ArrayType.ACTIVATIONS, operands.type(), operands.outputShape(), 'f');
    }

    private static void allocateLastStates(FwdPassReturn pass, LstmOperands operands, LayerWorkspaceMgr workspaces) {
        long[] shape = operands.stateShape();
        pass.lastAct = workspaces.createUninitialized(ArrayType.FF_WORKING_MEM, operands.type(), shape, 'f');
        pass.lastMemCell = workspaces.createUninitialized(ArrayType.FF_WORKING_MEM, operands.type(), shape, 'f');
    }

    /** The input and the weights are those of the forward pass, of which the trace has copies. So is the mask, which DL4J omits. */
    @Override
    public Pair<Gradient, INDArray> backpropGradient(
            NeuralNetConfiguration configuration,
            IActivation gateActivation,
            INDArray input,
            INDArray recurrentWeights,
            INDArray inputWeights,
            INDArray epsilon,
            boolean isTruncated,
            int truncatedLength,
            FwdPassReturn forward,
            boolean forwards,
            String inputWeightKey,
            String recurrentWeightKey,
            String biasKey,
            Map<String, INDArray> gradients,
            INDArray mask,
            boolean hasPeepholes,
            LayerWorkspaceMgr workspaces) {
        if (!(forward instanceof TracedPass)) {
            return null;
        }
        TracedPass pass = (TracedPass) forward;
        LstmOperands operands = pass.operands;
        try (LstmTrace trace = pass.trace) {
            if (!Arrays.equals(epsilon.shape(), operands.outputShape()) || epsilon.dataType() != operands.type()) {
                pass.completeForDl4j(gateActivation, inputWeightKey, workspaces);
                return null;
            }
            long steps = isTruncated ? Math.max(0, Math.min(truncatedLength, operands.steps())) : operands.steps();
            INDArray inputGradient =
                    workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, operands.type(), input.shape(), 'f');
            trace.backpropagate(
                    epsilon,
                    steps,
                    inputGradient,
                    gradients.get(inputWeightKey),
                    gradients.get(recurrentWeightKey),
                    gradients.get(biasKey));
            Gradient gradient = new DefaultGradient();
            for (String key : new String[] {inputWeightKey, recurrentWeightKey, biasKey}) {
                gradient.gradientForVariable().put(key, gradients.get(key));
            }
            return new Pair<>(gradient, inputGradient);
        }
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        LstmTrace trace = kept;
        CarriedStates states = carried;
        if (states != null) {
            return Map.of("operands", states.bytes());
        }
        return trace == null ? Map.of() : Map.of("trace", trace.bytes());
    }
}
