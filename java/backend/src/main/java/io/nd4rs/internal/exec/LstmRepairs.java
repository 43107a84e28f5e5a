package io.nd4rs.internal.exec;

import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;

/**
 * The rows of {@link Repairs} for {@code lstmLayer}. The op's inputs are x and two weights, and then those of the bias,
 * the lengths, the first output, the first cell state and the peepholes that its first five flags announce.
 */
final class LstmRepairs {
    private static final int REQUIRED_INPUTS = 3;

    private static final int HAS_BIAS = 0;
    private static final int HAS_LENGTHS = 1;
    private static final int HAS_OUTPUT = 2;
    private static final int HAS_CELL_STATE = 3;

    private static final int CELL_ACTIVATION = 3;
    private static final int OUTPUT_ACTIVATION = 4;

    private LstmRepairs() {}

    /** The classes send the output's activation before the cell's. */
    static void activations(CustomOp op, CustomCall call) {
        ArrayUtils.swap(call.ints, CELL_ACTIVATION, OUTPUT_ACTIVATION);
    }

    /** Both constructors also send the cell state before the output. */
    static void layer(CustomOp op, CustomCall call) {
        activations(op, call);
        OperandRepairs.inputsSentAsOutputs(op, call);
        if (call.flags.length <= HAS_CELL_STATE) {
            return;
        }
        int lengths = REQUIRED_INPUTS + (call.flags[HAS_BIAS] ? 1 : 0);
        int states = lengths + (call.flags[HAS_LENGTHS] ? 1 : 0);
        if (((LSTMLayer) op).getSameDiff() == null) {
            // The constructor of arrays exchanges x and the lengths. Without lengths, the weights are then first.
            if (call.flags[HAS_LENGTHS]) {
                ArrayUtils.swap(call.inputs, 0, lengths);
            } else {
                ArrayUtils.shift(call.inputs, 0, lengths, 1);
            }
        }
        if (call.flags[HAS_OUTPUT] && call.flags[HAS_CELL_STATE] && Repairs.wasConstructed((LSTMLayer) op)) {
            ArrayUtils.swap(call.inputs, states, states + 1);
        }
    }
}
