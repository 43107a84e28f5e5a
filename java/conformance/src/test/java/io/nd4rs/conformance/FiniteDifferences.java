package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Arrays;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Checks gradients against central differences of a seeded random projection of a function's outputs.
 *
 * <pre>{@code
 * FiniteDifferences.ofOp("reduce_sum").ints(1).flags(true).check(FiniteDifferences.any(3, 4));
 * FiniteDifferences.of("name", forward, backward).only(0, 2).check(x, indices, weights);
 * }</pre>
 */
final class FiniteDifferences {
    private static final double STEP = 1e-6;

    /** Relative for slopes above 1. Rounding alone costs about 1e-16 / STEP. */
    private static final double TOLERANCE = 1e-6;

    /** One for each thread, and reseeded by each check, so that a test's values do not depend on the other tests. */
    private static final ThreadLocal<Random> VALUES = ThreadLocal.withInitial(() -> new Random(1));

    private final String name;
    private UnaryOperator<INDArray[]> forward;
    private BinaryOperator<INDArray[]> backward;
    private int[] chosen;
    private long[] ints = {};
    private double[] floats = {};
    private boolean[] flags = {};

    private FiniteDifferences(String name) {
        this.name = name;
    }

    /**
     * {@code backward} takes the inputs and a gradient for each output, and returns the gradient of input {@code i} at
     * place {@code i}. Outputs that are not DOUBLE get zeros for a gradient.
     */
    static FiniteDifferences of(String name, UnaryOperator<INDArray[]> forward, BinaryOperator<INDArray[]> backward) {
        FiniteDifferences check = new FiniteDifferences(name);
        check.forward = forward;
        check.backward = backward;
        return check;
    }

    /** For an op whose {@code _bp} op takes the same arguments, and the inputs followed by the outputs' gradients. */
    static FiniteDifferences ofOp(String op) {
        return ofOps(op, op + "_bp");
    }

    static FiniteDifferences ofOps(String op, String gradientOp) {
        FiniteDifferences check = new FiniteDifferences(gradientOp);
        check.forward = inputs -> check.call(op, inputs);
        check.backward = (inputs, gradients) -> check.call(gradientOp, joined(inputs, gradients));
        return check;
    }

    FiniteDifferences ints(long... values) {
        ints = values.clone();
        return this;
    }

    FiniteDifferences floats(double... values) {
        floats = values.clone();
        return this;
    }

    FiniteDifferences flags(boolean... values) {
        flags = values.clone();
        return this;
    }

    /** Checks these inputs' gradients, instead of those of all DOUBLE inputs. */
    FiniteDifferences only(int... inputs) {
        chosen = inputs.clone();
        return this;
    }

    /** Returns seeded DOUBLE values between -2 and 2. */
    static INDArray any(long... shape) {
        return between(-2, 2, shape);
    }

    static INDArray between(double low, double high, long... shape) {
        long length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        return Nd4j.createFromArray(VALUES.get().doubles(length, low, high).toArray())
                .reshape('c', shape);
    }

    static INDArray[] joined(INDArray[] first, INDArray... rest) {
        return Stream.concat(Stream.of(first), Stream.of(rest)).toArray(INDArray[]::new);
    }

    void check(INDArray... inputs) {
        VALUES.get().setSeed(2);
        INDArray[] weights = Stream.of(forward.apply(copies(inputs)))
                .map(output -> isDouble(output) ? any(output.shape()) : Nd4j.zerosLike(output))
                .toArray(INDArray[]::new);
        VALUES.remove();
        INDArray[] gradients = backward.apply(copies(inputs), copies(weights));
        int[] checked = chosen != null
                ? chosen
                : IntStream.range(0, inputs.length)
                        .filter(i -> isDouble(inputs[i]))
                        .toArray();
        assertTrue(checked.length > 0, () -> this + ": no input is DOUBLE");
        for (int input : checked) {
            String subject = this + ", input " + input;
            assertEquals(DataType.DOUBLE, inputs[input].dataType(), subject);
            assertTrue(input < gradients.length, subject + ": no gradient");
            assertArrayEquals(inputs[input].shape(), gradients[input].shape(), subject + ": the gradient's shape");
            for (long[] index : Operands.indicesOf(inputs[input])) {
                long[] at = index.length == 0 ? new long[] {0} : index;
                double rise =
                        projected(inputs, input, at, STEP, weights) - projected(inputs, input, at, -STEP, weights);
                double slope = rise / (2 * STEP);
                double claimed = gradients[input].getDouble(at);
                if (!(Math.abs(claimed - slope) <= TOLERANCE * Math.max(1, Math.abs(slope)))) {
                    fail(subject + ", element " + Arrays.toString(index) + ": the gradient is " + claimed
                            + ", but differences give " + slope);
                }
            }
        }
    }

    private double projected(INDArray[] inputs, int input, long[] at, double shift, INDArray[] weights) {
        INDArray[] moved = copies(inputs);
        moved[input].putScalar(at, moved[input].getDouble(at) + shift);
        INDArray[] outputs = forward.apply(moved);
        return IntStream.range(0, outputs.length)
                .filter(i -> isDouble(outputs[i]))
                .mapToDouble(i -> outputs[i].mul(weights[i]).sumNumber().doubleValue())
                .sum();
    }

    private INDArray[] call(String op, INDArray[] inputs) {
        DynamicCustomOp call = DynamicCustomOp.builder(op).addInputs(inputs).build();
        call.addIArgument(ints);
        call.addTArgument(floats);
        call.addBArgument(flags);
        return Nd4j.exec(call);
    }

    private static boolean isDouble(INDArray array) {
        return array.dataType() == DataType.DOUBLE && !array.isEmpty();
    }

    /** Some ops change their inputs. */
    private static INDArray[] copies(INDArray[] arrays) {
        return Stream.of(arrays).map(array -> array.dup(array.ordering())).toArray(INDArray[]::new);
    }

    @Override
    public String toString() {
        return name + " " + Arrays.toString(ints) + Arrays.toString(floats) + Arrays.toString(flags);
    }
}
