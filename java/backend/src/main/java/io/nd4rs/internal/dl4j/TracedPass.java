package io.nd4rs.internal.dl4j;

import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.CacheMode;
import org.deeplearning4j.nn.layers.recurrent.BaseRecurrentLayer;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelpers;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What DL4J hands from an LSTM's repeated forward pass to its backward pass. It has a trace in place of DL4J's arrays. */
final class TracedPass extends FwdPassReturn {
    private final Layer layer;
    final LstmOperands operands;
    LstmTrace trace;

    TracedPass(Layer layer, LstmOperands operands) {
        this.layer = layer;
        this.operands = operands;
    }

    /** Has DL4J run the forward pass itself, so that its own backward pass can follow. */
    void completeForDl4j(IActivation gateActivation, String inputWeightKey, LayerWorkspaceMgr workspaces) {
        INDArray[] arrays = operands.arrays;
        FwdPassReturn own = LSTMHelpers.activateHelper(
                (BaseRecurrentLayer<?>) layer,
                layer.conf(),
                gateActivation,
                operands.input(),
                arrays[LstmOperands.RECURRENT_WEIGHTS],
                arrays[LstmOperands.INPUT_WEIGHTS],
                arrays[LstmOperands.BIASES],
                /* training= */ true,
                arrays[LstmOperands.FIRST_OUTPUT],
                arrays[LstmOperands.FIRST_CELL],
                /* forBackprop= */ true,
                /* forwards= */ true,
                inputWeightKey,
                operands.mask(),
                /* hasPeepholeConnections= */ false,
                /* helper= */ null,
                CacheMode.NONE,
                workspaces,
                /* isHelperAllowFallback= */ true);
        prevAct = own.prevAct;
        prevMemCell = own.prevMemCell;
        fwdPassOutputAsArrays = own.fwdPassOutputAsArrays;
        memCellState = own.memCellState;
        memCellActivations = own.memCellActivations;
        iz = own.iz;
        ia = own.ia;
        fz = own.fz;
        fa = own.fa;
        oz = own.oz;
        oa = own.oa;
        gz = own.gz;
        ga = own.ga;
    }
}
