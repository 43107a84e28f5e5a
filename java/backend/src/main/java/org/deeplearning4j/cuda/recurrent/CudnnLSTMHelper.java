package org.deeplearning4j.cuda.recurrent;

import io.nd4rs.internal.dl4j.DecliningHelper;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines, so that DL4J runs the recurrence step by step. */
public final class CudnnLSTMHelper extends DecliningHelper implements LSTMHelper {
    public CudnnLSTMHelper(Object[] unused) {}

    @Override
    public boolean checkSupported(IActivation gateActivation, IActivation activation, boolean hasPeepholes) {
        return false;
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
        throw declined();
    }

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
        throw declined();
    }
}
