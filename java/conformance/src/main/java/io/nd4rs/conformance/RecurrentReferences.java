package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Plain.at;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The right results of the recurrent ops that nd4j-native gets wrong. Each method takes the op's inputs. */
final class RecurrentReferences {
    private RecurrentReferences() {}

    static INDArray[] gruGradients(INDArray[] inputs) {
        return Plain.gradients(moved -> custom("gru", moved)[0], inputs[5], Arrays.copyOf(inputs, 5));
    }

    /**
     * The op is given the whole gradient at each of its outputs, so each is differentiated with the earlier ones held
     * still: the candidate with a fixed reset gate, and the new state with a fixed update gate and candidate.
     */
    static INDArray[] gruCellGradients(INDArray[] inputs) {
        INDArray[] parameters = Arrays.stream(inputs, 0, 6)
                .map(input -> input.castTo(DataType.DOUBLE))
                .toArray(INDArray[]::new);
        INDArray[] still = custom("gruCell", parameters);
        INDArray atOutputs = Nd4j.hstack(Arrays.copyOfRange(inputs, 6, 10));
        return Plain.gradients(
                moved -> {
                    INDArray[] gates = custom("gruCell", moved);
                    INDArray recalled = Nd4j.hstack(moved[0], still[0].mul(moved[1]));
                    INDArray candidate = Plain.map(recalled.mmul(moved[3]).addRowVector(moved[5]), Math::tanh);
                    return Nd4j.hstack(gates[0], gates[1], candidate, still[1].mul(moved[1]));
                },
                atOutputs,
                Arrays.copyOf(inputs, 6));
    }

    /**
     * Returns the outputs and the states of c = f·c + (1 − f)·z and h = r·tanh c + (1 − r)·x, where the mask scales x and
     * tanh c. The second half of the features run backward in time.
     */
    static List<INDArray> twoWaySru(INDArray[] inputs) {
        INDArray mask = inputs[4];
        INDArray x = Plain.zip(inputs[0], mask, (value, kept) -> value * kept);
        INDArray states = Plain.tabulate(x.dataType(), x.shape(), index -> state(x, inputs, index));
        INDArray outputs = Plain.tabulate(x.dataType(), x.shape(), index -> {
            double reset = gate(x, inputs, index, 2);
            return reset * Math.tanh(at(states, index)) * at(mask, index) + (1 - reset) * at(x, index);
        });
        return List.of(outputs, states);
    }

    /** An index is a time, an example and a feature. */
    private static double state(INDArray x, INDArray[] inputs, long[] index) {
        long time = index[0];
        if (time < 0 || time == x.size(0)) {
            return at(inputs[3], index);
        }
        long[] before = {index[2] < x.size(2) / 2 ? time - 1 : time + 1, index[1], index[2]};
        double forget = gate(x, inputs, index, 1);
        return forget * state(x, inputs, before) + (1 - forget) * projection(x, inputs[1], index, 0);
    }

    /** Part 1 is f, and part 2 is r. */
    private static double gate(INDArray x, INDArray[] inputs, long[] index, int part) {
        double bias = at(inputs[2], (part - 1) * x.size(2) + index[2]);
        return 1 / (1 + Math.exp(-projection(x, inputs[1], index, part) - bias));
    }

    private static double projection(INDArray x, INDArray weights, long[] index, int part) {
        return LongStream.range(0, x.size(2))
                .mapToDouble(from -> at(x, index[0], index[1], from) * at(weights, from, 3 * index[2] + part))
                .sum();
    }
}
