package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** All that an LSTM's forward pass depends on. Sequences are [example, feature, time]. */
final class LstmOperands {
    static final int INPUT = 0;
    static final int INPUT_WEIGHTS = 1;
    static final int RECURRENT_WEIGHTS = 2;
    static final int BIASES = 3;
    static final int FIRST_OUTPUT = 4;
    static final int FIRST_CELL = 5;
    static final int MASK = 6;

    private static final int HAMMING_DISTANCE = 7;

    final CellActivations activations;

    /** In the order of the op's inputs. The mask may be absent. */
    final INDArray[] arrays;

    /** The arrays are the input, its weights, the recurrent weights, the biases, the first output and cell, and a mask or null. */
    LstmOperands(CellActivations activations, INDArray... arrays) {
        this.activations = activations;
        this.arrays = arrays.length > MASK && arrays[MASK] == null ? Arrays.copyOf(arrays, MASK) : arrays;
    }

    INDArray input() {
        return arrays[INPUT];
    }

    /** Returns null if there is none. */
    INDArray mask() {
        return arrays.length > MASK ? arrays[MASK] : null;
    }

    DataType type() {
        return arrays[INPUT_WEIGHTS].dataType();
    }

    long examples() {
        return input().size(0);
    }

    long steps() {
        return input().size(2);
    }

    long units() {
        return arrays[RECURRENT_WEIGHTS].size(0);
    }

    long[] outputShape() {
        return new long[] {examples(), units(), steps()};
    }

    long[] stateShape() {
        return new long[] {examples(), units()};
    }

    boolean startFromZero() {
        return !arrays[FIRST_OUTPUT].any() && !arrays[FIRST_CELL].any();
    }

    /** Returns whether only the arrays' values can differ from the others'. */
    boolean haveFormOf(LstmOperands others) {
        if (!activations.areSameAs(others.activations) || arrays.length != others.arrays.length) {
            return false;
        }
        for (int place = 0; place < arrays.length; place++) {
            INDArray other = others.arrays[place];
            if (arrays[place].dataType() != other.dataType() || !Arrays.equals(arrays[place].shape(), other.shape())) {
                return false;
            }
        }
        return true;
    }

    /** Returns a scalar. It is a FLOAT, which does not round the smallest share of elements to zero, as a half would. */
    static INDArray differingShare(INDArray one, INDArray other) {
        INDArray share = Nd4j.scalar(0f);
        OpCall.of(OpTable.legacy(Native.FAMILY_REDUCE3, HAMMING_DISTANCE), one, other)
                .into(share);
        return share;
    }

    /** Returns whether the op takes these. DL4J makes sense of some others, and has its own errors for the rest. */
    boolean fit() {
        if (activations == null || input().rank() != 3 || !type().isFPType()) {
            return false;
        }
        return has(INPUT_WEIGHTS, input().size(1), 4 * units())
                && has(RECURRENT_WEIGHTS, units(), 4 * units())
                && arrays[BIASES].length() == 4 * units()
                && has(FIRST_OUTPUT, stateShape())
                && has(FIRST_CELL, stateShape())
                && (mask() == null || has(MASK, examples(), steps()));
    }

    private boolean has(int place, long... shape) {
        return arrays[place].dataType() == type() && Arrays.equals(arrays[place].shape(), shape);
    }

    OpCall forward() {
        return activations.forward(OpCall.of(OpTable.named("dl4j_lstm"), arrays));
    }

    OpCall backward(INDArray[] trace, INDArray outputGradient, long steps) {
        INDArray[] inputs = {
            trace[0], trace[1], trace[2], input(), arrays[INPUT_WEIGHTS], arrays[RECURRENT_WEIGHTS], outputGradient
        };
        if (mask() != null) {
            inputs = Arrays.copyOf(inputs, inputs.length + 1);
            inputs[inputs.length - 1] = mask();
        }
        return activations.backward(OpCall.of(OpTable.named("dl4j_lstm_bp"), inputs), steps);
    }
}
