package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.MeantCall;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.exception.ND4JException;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** What a formula knows of one run of an op: its arguments, inputs and outputs, and the outputs' gradients. It changes none. */
final class Pass {
    private final DifferentialFunction op;
    private final List<INDArray> arrays;
    private final int inputs;
    private final int outputs;
    private final int[] served;
    private final List<INDArray> targets;
    private MeantCall meant;

    /** The arrays are the inputs, the outputs and their gradients. The targets take the gradients at the served inputs. */
    Pass(DifferentialFunction op, List<INDArray> arrays, int outputs, int[] served, List<INDArray> targets) {
        this.op = op;
        this.arrays = arrays;
        this.inputs = arrays.size() - 2 * outputs;
        this.outputs = outputs;
        this.served = served;
        this.targets = targets;
    }

    void run(Rules.JointFormula formula) {
        try {
            store(formula.apply(this));
        } catch (IllegalArgumentException | IllegalStateException | ND4JException e) {
            throw new ND4JIllegalStateException(
                    "The gradient of the op " + op.opName() + " failed: " + e.getMessage(), e);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void store(INDArray[] results) {
        for (int i = 0; i < served.length; i++) {
            INDArray result = served[i] < results.length ? results[served[i]] : null;
            INDArray target = targets.get(i);
            if (result != target && !target.isEmpty()) {
                target.assign(result == null ? Nd4j.scalar(0.0) : Tensors.reshape(result, target.shape()));
            }
        }
    }

    DifferentialFunction op() {
        return op;
    }

    /** Returns the place of the input whose gradient is wanted. */
    int input() {
        return served[0];
    }

    /** Returns uninitialised room for that gradient. A formula that fills and returns it saves a copy. */
    INDArray target() {
        return targets.get(0);
    }

    int inputCount() {
        return inputs;
    }

    INDArray[] inputs() {
        return arrays.subList(0, inputs).toArray(new INDArray[0]);
    }

    INDArray x(int input) {
        return arrays.subList(0, inputs).get(input);
    }

    /** Returns the input whose gradient is wanted. */
    INDArray x() {
        return x(input());
    }

    int outputCount() {
        return outputs;
    }

    INDArray y(int output) {
        return arrays.get(inputs + output);
    }

    INDArray y() {
        return y(0);
    }

    INDArray dy(int output) {
        return arrays.get(inputs + outputs + output);
    }

    INDArray dy() {
        return dy(0);
    }

    private MeantCall meant() {
        if (meant == null) {
            meant = new MeantCall((CustomOp) op, inputs());
        }
        return meant;
    }

    long[] ints() {
        return meant().ints();
    }

    /** Returns the integer arguments from this place on. */
    int[] intsFrom(int place) {
        return Arrays.stream(ints()).skip(place).mapToInt(Math::toIntExact).toArray();
    }

    int intAt(int place, int fallback) {
        return place < ints().length ? Math.toIntExact(ints()[place]) : fallback;
    }

    double[] floats() {
        return ((CustomOp) op).tArgs();
    }

    double floatAt(int place, double fallback) {
        return place < floats().length ? floats()[place] : fallback;
    }

    boolean[] flags() {
        return ((CustomOp) op).bArgs();
    }

    boolean flagAt(int place, boolean fallback) {
        return place < flags().length ? flags()[place] : fallback;
    }

    /** Returns a call of another op, with this one's arguments. */
    Call withArguments(String name, INDArray... operands) {
        return Call.of(name, operands).ints(ints()).floats(floats()).flags(flags());
    }

    /** Runs an op that takes this one's arguments, its inputs and then its outputs' gradients. */
    INDArray[] backward(String name) {
        INDArray[] gradients = arrays.subList(inputs + outputs, arrays.size()).toArray(new INDArray[0]);
        Call call = withArguments(name, ArrayUtils.addAll(meant().inputs(), gradients));
        int[] places = IntStream.range(0, inputs).map(this::meantPlace).toArray();
        if (served.length == inputs && ArrayUtils.isSorted(places)) {
            return call.into(targets);
        }
        INDArray[] results = call.all();
        return Arrays.stream(places)
                .mapToObj(place -> place < results.length ? results[place] : null)
                .toArray(INDArray[]::new);
    }

    /** Returns where the op really takes an input that its class may have misplaced. */
    @SuppressWarnings("ReferenceEquality")
    private int meantPlace(int input) {
        INDArray[] operands = meant().inputs();
        return operands[input] == x(input)
                ? input
                : IntStream.range(0, inputs)
                        .filter(place -> operands[place] == x(input) && x(place) != x(input))
                        .findFirst()
                        .orElseThrow();
    }

    /** Runs the op on other inputs. */
    INDArray[] forward(INDArray... operands) {
        CustomOp custom = (CustomOp) op;
        OpContext context = Nd4j.getExecutioner().buildContext();
        MeantCall.fill(context, custom, operands);
        return Nd4j.exec(custom, context);
    }
}
