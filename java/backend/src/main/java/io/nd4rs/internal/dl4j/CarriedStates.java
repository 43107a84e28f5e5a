package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Arrays;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.layers.RecurrentLayer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The operands of a forward pass on a GPU that began from stored states. Backprop's pass begins from those too if it is
 * asked to begin from zeros, and all else is the same. The GPU makes that choice, so the host waits for no answer.
 */
final class CarriedStates implements AutoCloseable {
    private final LstmOperands copies;

    CarriedStates(LstmOperands operands) {
        INDArray[] arrays =
                Arrays.stream(operands.arrays).map(CarriedStates::copyOf).toArray(INDArray[]::new);
        copies = new LstmOperands(operands.activations, arrays);
    }

    /** Returns whether a layer has any states that a pass could begin from. */
    static boolean areStoredIn(Layer layer) {
        RecurrentLayer recurrent = (RecurrentLayer) layer;
        return !recurrent.rnnGetTBPTTState().isEmpty()
                || !recurrent.rnnGetPreviousState().isEmpty();
    }

    private static INDArray copyOf(INDArray array) {
        return Nd4j.createUninitializedDetached(array.dataType(), array.ordering(), array.shape())
                .assign(array);
    }

    /** Returns the operands of the pass that is meant, which share nothing with these. */
    LstmOperands meantBy(LstmOperands asked) {
        if (!copies.haveFormOf(asked)) {
            return asked;
        }
        INDArray difference = Nd4j.scalar(0f);
        for (int place = 0; place < asked.arrays.length; place++) {
            INDArray array = asked.arrays[place];
            boolean isState = place == LstmOperands.FIRST_OUTPUT || place == LstmOperands.FIRST_CELL;
            INDArray expected = isState ? Nd4j.zerosLike(array) : copies.arrays[place];
            difference = difference.add(LstmOperands.differingShare(expected, array));
        }
        INDArray differs =
                Nd4j.createUninitialized(DataType.BOOL, asked.stateShape()).assign(difference);
        INDArray[] arrays = asked.arrays.clone();
        for (int place : new int[] {LstmOperands.FIRST_OUTPUT, LstmOperands.FIRST_CELL}) {
            arrays[place] = asked.arrays[place].ulike();
            OpCall.of(OpTable.named("select"), differs, asked.arrays[place], copies.arrays[place])
                    .into(arrays[place]);
        }
        return new LstmOperands(asked.activations, arrays);
    }

    long bytes() {
        return Arrays.stream(copies.arrays)
                .mapToLong(array -> array.length() * array.dataType().width())
                .sum();
    }

    @Override
    public void close() {
        Arrays.stream(copies.arrays).forEach(INDArray::close);
    }
}
