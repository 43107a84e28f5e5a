package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.beforeSigmoid;
import static io.nd4rs.internal.samediff.Tensors.beforeTanh;
import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.moveAxis;
import static io.nd4rs.internal.samediff.Tensors.number;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.product;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.sigmoid;
import static io.nd4rs.internal.samediff.Tensors.transposed;
import static io.nd4rs.internal.samediff.Tensors.zeros;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Recurrent layers and their cells, with a gradient through every output. Sequences lie as [step, example, feature] here. */
final class RecurrenceRules {
    private RecurrenceRules() {}

    static void addTo(Rules rules) {
        rules.joint("lstmLayer", pass -> pass.backward("lstmLayer_bp"));
        rules.joint("lstmBlock", BlockLstmGradient::ofLayer);
        rules.joint("lstmBlockCell", BlockLstmGradient::ofCell);
        rules.joint("gruCell", RecurrenceRules::gruCell);
        rules.joint("sru", RecurrenceRules::sru);
        rules.joint("sruCell", RecurrenceRules::sruCell);
    }

    static INDArray oneStep(INDArray matrix) {
        return reshape(matrix, 1, matrix.size(0), matrix.size(1));
    }

    static INDArray at(INDArray sequence, long step) {
        return reshape(part(sequence, 0, step, 1), sequence.size(1), sequence.size(2));
    }

    /** Returns what each step started from. */
    static INDArray delayed(INDArray first, INDArray states) {
        return part(join(0, oneStep(first), states), 0, 0, states.size(0));
    }

    /** {@code gruCell_bp} wants each gate's whole gradient, with what reaches it through the later outputs. */
    private static INDArray[] gruCell(Pass pass) {
        INDArray before = pass.x(1);
        INDArray candidate = pass.y(2);
        INDArray atState = pass.dy(3);
        INDArray atCandidate = pass.y(1).rsub(1).muli(atState).addi(pass.dy(2));
        INDArray atUpdate = before.sub(candidate).muli(atState).addi(pass.dy(1));
        INDArray recurrentWeights = part(pass.x(3), 0, pass.x(0).size(1), before.size(1));
        INDArray atReset = product(beforeTanh(candidate, atCandidate), transposed(recurrentWeights))
                .muli(before)
                .addi(pass.dy(0));
        return Call.of("gruCell_bp", ArrayUtils.addAll(pass.inputs(), atReset, atUpdate, atCandidate, atState))
                .all();
    }

    /** The layer's sequences lie as [example, feature, step]. {@code sru_bp} takes no gradient at the states but the last. */
    private static INDArray[] sru(Pass pass) {
        UnaryOperator<INDArray> stepsFirst = sequence -> moveAxis(sequence, 2, 0);
        INDArray x = stepsFirst.apply(pass.x(0));
        INDArray mask = pass.inputCount() > 4 ? pass.x(4) : number(x, 1);
        INDArray[] results =
                Stream.of(pass.y(1), pass.dy(0), pass.dy(1)).map(stepsFirst).toArray(INDArray[]::new);
        INDArray[] at = simpleRecurrence(x.mul(mask), transposed(pass.x(1)), pass.x(2), pass.x(3), results);
        return new INDArray[] {
            moveAxis(at[0].mul(mask), 0, 2),
            transposed(at[1]),
            at[2],
            at[3],
            at[0].mul(x).sum(0)
        };
    }

    private static INDArray[] sruCell(Pass pass) {
        INDArray[] results = {oneStep(pass.y(1)), oneStep(pass.dy(0)), oneStep(pass.dy(1))};
        INDArray[] at = simpleRecurrence(oneStep(pass.x(0)), pass.x(2), pass.x(3), pass.x(1), results);
        return new INDArray[] {at[0], at[3], at[1], at[2]};
    }

    /**
     * Returns the gradients at the first four arguments, for c = f·c + (1 − f)·z and h = r·tanh c + (1 − r)·x. The results are
     * the states, and the gradients at the outputs and at the states.
     */
    private static INDArray[] simpleRecurrence(
            INDArray x, INDArray weights, INDArray bias, INDArray first, INDArray[] results) {
        long features = x.size(2);
        INDArray logits = reshape(product(rows(x), weights), x.size(0), x.size(1), 3 * features);
        INDArray gates = sigmoid(part(logits, 2, features, 2 * features).add(flat(bias)));
        INDArray forget = part(gates, 2, 0, features);
        INDArray reset = part(gates, 2, features, features);
        INDArray squashed = Transforms.tanh(results[0]);
        INDArray atStates = beforeTanh(squashed, results[1].mul(reset)).addi(results[2]);
        INDArray carried = zeros(x, first.shape());
        for (long step = x.size(0) - 1; step >= 0; step--) {
            INDArray atState = part(atStates, 0, step, 1).addi(oneStep(carried));
            carried = at(atState, 0).mul(at(forget, step));
        }
        INDArray atForget =
                delayed(first, results[0]).sub(part(logits, 2, 0, features)).muli(atStates);
        INDArray atGates =
                beforeSigmoid(gates, join(2, atForget, squashed.sub(x).muli(results[1])));
        INDArray atLogits = rows(join(2, forget.rsub(1).muli(atStates), atGates));
        INDArray atX = reshape(product(atLogits, transposed(weights)), x.shape())
                .add(reset.rsub(1).muli(results[1]));
        return new INDArray[] {
            atX, product(transposed(rows(x)), atLogits), rows(atGates).sum(0), carried
        };
    }
}
