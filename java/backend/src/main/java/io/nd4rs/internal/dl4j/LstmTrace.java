package io.nd4rs.internal.dl4j;

import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * What an LSTM's forward pass leaves for one backward pass. Nobody else can reach its arrays, which are outside any workspace.
 *
 * <p>It has a copy of each operand, and is current if they all still have those values. Counts of writes could not show that: the
 * arrays of a workspace share one, and memory with a raw pointer has none.
 */
final class LstmTrace implements AutoCloseable {
    private final List<INDArray> owned = new ArrayList<>();
    private final LstmOperands copies;

    /** The gates, and then the outputs and the cells from before the first step on. Each is [step, example, column]. */
    private final INDArray[] parts;

    /** Runs the forward pass. */
    LstmTrace(LstmOperands operands, INDArray output, INDArray lastOutput, INDArray lastCell) {
        long steps = operands.steps();
        long examples = operands.examples();
        long units = operands.units();
        INDArray input = operands.input();
        INDArray[] arrays = new INDArray[operands.arrays.length];
        // Both passes multiply the input with a row for each step of each example.
        INDArray byRows = allocate(input.dataType(), 'c', steps, examples, input.size(1));
        arrays[0] = byRows.permute(1, 2, 0).assign(input);
        for (int place = 1; place < arrays.length; place++) {
            INDArray original = operands.arrays[place];
            arrays[place] = allocate(original.dataType(), original.ordering(), original.shape())
                    .assign(original);
        }
        copies = new LstmOperands(operands.activations, arrays);
        DataType computed = operands.type() == DataType.DOUBLE ? DataType.DOUBLE : DataType.FLOAT;
        parts = new INDArray[] {
            allocate(computed, 'c', steps, examples, 4 * units),
            allocate(computed, 'c', steps + 1, examples, units),
            allocate(computed, 'c', steps + 1, examples, units)
        };
        copies.forward().flags(true).into(output, lastOutput, lastCell, parts[0], parts[1], parts[2]);
    }

    private INDArray allocate(DataType type, char order, long... shape) {
        INDArray array = Nd4j.createUninitializedDetached(type, order, shape);
        owned.add(array);
        return array;
    }

    /** Returns the operands with this pass's first states. They are copies, since DL4J's own backprop may outlive the trace. */
    LstmOperands withItsFirstStates(LstmOperands operands) {
        INDArray[] arrays = operands.arrays.clone();
        for (int place : new int[] {LstmOperands.FIRST_OUTPUT, LstmOperands.FIRST_CELL}) {
            arrays[place] = copies.arrays[place].dup(copies.arrays[place].ordering());
        }
        return new LstmOperands(operands.activations, arrays);
    }

    /** Returns whether a forward pass with these operands would leave this trace. With a NaN among them it says not. */
    boolean isOf(LstmOperands operands) {
        if (!copies.haveFormOf(operands)) {
            return false;
        }
        for (int place = 0; place < copies.arrays.length; place++) {
            if (LstmOperands.differingShare(copies.arrays[place], operands.arrays[place])
                            .getDouble(0)
                    != 0) {
                return false;
            }
        }
        return true;
    }

    void copyLastStatesTo(INDArray lastOutput, INDArray lastCell) {
        lastOutput.assign(parts[1].slice(copies.steps()));
        lastCell.assign(parts[2].slice(copies.steps()));
    }

    /** Uses the trace up. The gradients are those of the input, its weights, the recurrent weights and the biases. */
    void backpropagate(INDArray outputGradient, long steps, INDArray... gradients) {
        copies.backward(parts, outputGradient, steps).into(gradients);
    }

    long bytes() {
        return owned.stream()
                .mapToLong(array -> array.length() * array.dataType().width())
                .sum();
    }

    /** Lets the next layer or step have the memory, without waiting for a collection. */
    @Override
    public void close() {
        owned.forEach(INDArray::close);
        owned.clear();
    }
}
