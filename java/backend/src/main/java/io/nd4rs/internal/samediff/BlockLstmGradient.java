package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.RecurrenceRules.at;
import static io.nd4rs.internal.samediff.RecurrenceRules.delayed;
import static io.nd4rs.internal.samediff.Tensors.beforeSigmoid;
import static io.nd4rs.internal.samediff.Tensors.beforeTanh;
import static io.nd4rs.internal.samediff.Tensors.flat;
import static io.nd4rs.internal.samediff.Tensors.indicator;
import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.moveAxis;
import static io.nd4rs.internal.samediff.Tensors.number;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.product;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.transposed;
import static io.nd4rs.internal.samediff.Tensors.zeros;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The gradient of the LSTM that follows TensorFlow's {@code BlockLSTM}. It returns every gate, so nothing is run again. */
final class BlockLstmGradient {
    private static final int INPUT_GATE = 0;
    private static final int MEMORY = 1;
    private static final int FORGET_GATE = 2;
    private static final int OUTPUT_GATE = 3;
    private static final int CANDIDATE = 4;
    private static final int SQUASHED = 5;
    private static final int OUTPUT = 6;

    private final INDArray x;
    private final INDArray weights;
    private final INDArray memoriesBefore;
    private final INDArray outputsBefore;

    /** For the input, forget and output gates. They are zero if the op has them switched off. */
    private final INDArray[] peepholes = new INDArray[3];

    private final boolean hasPeepholes;
    private final double limit;
    private final INDArray[] results = new INDArray[OUTPUT + 1];
    private final INDArray[] given = new INDArray[OUTPUT + 1];
    private INDArray atMemory;
    private INDArray atOutput;

    /** The inputs are x, the first memory and output, the weights, three peepholes and the bias. */
    private BlockLstmGradient(Pass pass, INDArray[] inputs, UnaryOperator<INDArray> stepsFirst) {
        Arrays.setAll(results, i -> stepsFirst.apply(pass.y(i)));
        Arrays.setAll(given, i -> stepsFirst.apply(pass.dy(i)));
        x = stepsFirst.apply(inputs[0]);
        memoriesBefore = delayed(inputs[1], results[MEMORY]);
        outputsBefore = delayed(inputs[2], results[OUTPUT]);
        weights = inputs[3];
        hasPeepholes = pass.intAt(0, 0) != 0;
        Arrays.setAll(peepholes, i -> hasPeepholes ? flat(inputs[4 + i]) : number(x, 0));
        limit = pass.floats()[1] > 0 ? pass.floats()[1] : Double.POSITIVE_INFINITY;
        atMemory = zeros(x, inputs[1].shape());
        atOutput = zeros(x, inputs[1].shape());
    }

    static INDArray[] ofCell(Pass pass) {
        return new BlockLstmGradient(pass, pass.inputs(), RecurrenceRules::oneStep).run();
    }

    /** The layer's first input is a number of steps, after which its gates are zero and pass nothing back. Its second integer argument is the format. */
    static INDArray[] ofLayer(Pass pass) {
        int stepAxis = new int[] {0, 2, 1}[pass.intAt(1, 0)];
        INDArray[] inputs = ArrayUtils.remove(pass.inputs(), 0);
        INDArray[] gradients = new BlockLstmGradient(pass, inputs, sequence -> moveAxis(sequence, stepAxis, 0)).run();
        gradients[0] = moveAxis(gradients[0], 0, stepAxis);
        return ArrayUtils.insert(0, gradients, new INDArray[] {null});
    }

    private INDArray[] run() {
        long units = atMemory.size(1);
        INDArray[] steps = new INDArray[Math.toIntExact(x.size(0))];
        for (int step = steps.length - 1; step >= 0; step--) {
            steps[step] = stepBack(step);
        }
        INDArray atLogits = join(0, steps);
        BiFunction<Integer, INDArray, INDArray> atPeephole = (quarter, memories) -> hasPeepholes
                ? part(atLogits, 1, quarter * units, units).mul(rows(memories)).sum(0)
                : null;
        return new INDArray[] {
            reshape(product(atLogits, transposed(part(weights, 0, 0, x.size(2)))), x.shape()),
            atMemory,
            atOutput,
            product(transposed(rows(join(2, x, outputsBefore))), atLogits),
            atPeephole.apply(0, memoriesBefore),
            atPeephole.apply(2, memoriesBefore),
            atPeephole.apply(3, results[MEMORY]),
            atLogits.sum(0)
        };
    }

    /** Carries the gradients at the state back over one step, and returns those at its logits, in the weights' order. */
    private INDArray stepBack(int step) {
        INDArray[] y = Arrays.stream(results).map(all -> at(all, step)).toArray(INDArray[]::new);
        INDArray[] dy = Arrays.stream(given).map(all -> at(all, step)).toArray(INDArray[]::new);
        atOutput.addi(dy[OUTPUT]);
        INDArray atOutputGate =
                beforeSigmoid(y[OUTPUT_GATE], atOutput.mul(y[SQUASHED]).addi(dy[OUTPUT_GATE]));
        atMemory.addi(dy[MEMORY])
                .addi(beforeTanh(y[SQUASHED], atOutput.mul(y[OUTPUT_GATE]).addi(dy[SQUASHED])))
                .addi(atOutputGate.mul(peepholes[2]))
                .muli(indicator(Transforms.abs(y[MEMORY]), "less", number(x, limit)));
        INDArray atInputGate =
                beforeSigmoid(y[INPUT_GATE], atMemory.mul(y[CANDIDATE]).addi(dy[INPUT_GATE]));
        INDArray atCandidate =
                beforeTanh(y[CANDIDATE], atMemory.mul(y[INPUT_GATE]).addi(dy[CANDIDATE]));
        INDArray atForgetGate = beforeSigmoid(
                y[FORGET_GATE], atMemory.mul(at(memoriesBefore, step)).addi(dy[FORGET_GATE]));
        INDArray atLogits = join(1, atInputGate, atCandidate, atForgetGate, atOutputGate);
        atMemory =
                atMemory.mul(y[FORGET_GATE]).addi(atInputGate.mul(peepholes[0])).addi(atForgetGate.mul(peepholes[1]));
        atOutput = product(atLogits, transposed(part(weights, 0, x.size(2), atMemory.size(1))));
        return atLogits;
    }
}
