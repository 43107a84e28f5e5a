package io.nd4rs.internal.exec;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.impl.reduce.TensorMmul;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The rows of {@link Repairs} for classes that drop or misplace an axis, a count or a switch. */
final class ArgumentRepairs {
    private ArgumentRepairs() {}

    private static ND4JIllegalStateException lostInSaving(CustomOp op, String what) {
        return new ND4JIllegalStateException("Op " + op.opName() + " lost its " + what
                + " when its graph was saved. Evaluate it once before saving");
    }

    /** The op counts on a limit among its floats, even where an input gives that. */
    static void clipByNorm(CustomOp op, CustomCall call) {
        if (call.floats.length == 0 && call.inputs.length > 1 && call.inputs[1].length() == 1) {
            call.floats = new double[] {call.inputs[1].getDouble(0)};
        }
    }

    /** The class names no blank, so it is the last class. */
    static void ctcLoss(CustomOp op, CustomCall call) {
        if (call.ints.length == 0) {
            call.ints = new long[] {-1};
        }
    }

    /** SameDiff's constructor sends the order 'c' and the type, and then the order that was asked for and the type. */
    static void create(CustomOp op, CustomCall call) {
        if (call.ints.length == 4) {
            call.ints = Arrays.copyOfRange(call.ints, 2, 4);
        }
    }

    /** With its sides as variables, the class sends the batch's shape after two zeros, where the op does not look. */
    static void eye(CustomOp op, CustomCall call) {
        if (call.inputs.length == 2 && call.ints.length > 2) {
            call.addInput(Nd4j.createFromArray(Arrays.copyOfRange(call.ints, 2, call.ints.length)));
        }
    }

    static void logSoftmax(CustomOp op, CustomCall call) {
        Integer axis = call.ints.length == 0 ? Repairs.field(op, "dimension", Integer.class) : null;
        if (axis != null) {
            call.ints = new long[] {axis};
        }
    }

    /** {@code NDBase.oneHot(indices, depth)} is to add the last axis, but its constructor adds the first. */
    static void oneHot(CustomOp op, CustomCall call) {
        if (call.isDirect
                && call.ints.length == 2
                && call.ints[0] == 0
                && op.numDArguments() == 0
                && Caller.isNamespace()) {
            call.ints[0] = -1;
        }
    }

    /** The op takes the counts and then the axis as integers. The class sends the counts as an input, and no axis. */
    static void repeat(CustomOp op, CustomCall call) {
        if (call.inputs.length != 2 || call.ints.length > 1) {
            return;
        }
        if (call.ints.length == 0) {
            if (wasRead((DifferentialFunction) op)) {
                throw lostInSaving(op, "axis");
            }
            call.ints = new long[] {Repairs.field(op, "jaxis", Integer.class)};
            if (op.numIArguments() == 0) {
                // SameDiff saves the integers, but not the field.
                op.addIArgument(call.ints);
            }
        }
        call.ints = ArrayUtils.addAll(call.inputs[1].ravel().toLongVector(), call.ints);
    }

    /** Our reader of a saved op clears this mark. Before M2 there is no reader, so any op in a graph may have been read. */
    private static boolean wasRead(DifferentialFunction op) {
        if (Nd4jRelease.M2.isReached()) {
            return !op.isOwnNameSetWithDefault();
        }
        if (op.getSameDiff() != null && Repairs.field(op, "jaxis", Integer.class) == 0) {
            throw new ND4JIllegalStateException("Before ND4J 1.0.0-M2, the op repeat along axis 0 cannot be told from a"
                    + " saved one that lost its axis. Give the op its axis with addIArgument");
        }
        return false;
    }

    /** SameDiff gives the result the type of the indices, which must then hold the values. */
    static void sparseToDense(CustomOp op, CustomCall call) {
        if (((DifferentialFunction) op).getSameDiff() == null) {
            return;
        }
        DataType declared = ((DifferentialFunction) op).outputVariable().dataType();
        for (int input = 2; input < call.inputs.length; input++) {
            INDArray values = call.inputs[input];

            boolean isConverted = values.dataType() != declared && !values.isS() && !values.isEmpty();
            if (isConverted
                    && values.castTo(declared)
                            .castTo(values.dataType())
                            .neq(values)
                            .any()) {
                throw new ND4JIllegalStateException("In SameDiff, sparseToDense has the type of its indices, and "
                        + declared + " does not hold its values. Cast the indices to " + values.dataType());
            }
        }
    }

    /** With the number of parts as an array, the class sends that and the axis in each other's places. */
    static void split(CustomOp op, CustomCall call) {
        boolean countIsInput =
                call.isDirect && call.inputs.length == 2 && call.ints.length == 1 && call.inputs[1].length() == 1;
        if (countIsInput && Repairs.field(op, "numSplit", Integer.class) == 0) {
            call.ints = new long[] {call.inputs[1].getLong(0), call.ints[0]};
            call.inputs = Arrays.copyOf(call.inputs, 1);
        }
    }

    /** The op takes its two switches as its first integers, and one constructor sends them as flags. */
    static void svd(CustomOp op, CustomCall call) {
        if (call.flags.length == 2 && call.ints.length == 1) {
            call.ints = new long[] {call.flags[0] ? 1 : 0, call.flags[1] ? 1 : 0, call.ints[0]};
        }
    }

    /** SameDiff's constructor sends how many axes each input has, but only the first of them. */
    static void tensorMmul(CustomOp op, CustomCall call) {
        boolean lacksAxes = call.ints.length == 4 && call.ints[0] > 1 && call.ints[0] == call.ints[2];
        if (lacksAxes) {
            // A loaded op has made its field from these same integers.
            if (Repairs.field(op, "addedEdges", Boolean.class)) {
                throw lostInSaving(op, "axes");
            }
            call.ints = Stream.of(Repairs.field(op, "axes", int[][].class))
                    .flatMapToInt(axes -> Arrays.stream(ArrayUtils.insert(0, axes, axes.length)))
                    .asLongStream()
                    .toArray();
            // SameDiff saves the integers, but not the field.
            Repairs.field(op, "iArguments", List.class).clear();
            op.addIArgument(call.ints);
        }
    }

    /** The gradient that SameDiff builds by itself, as it does before M2, is not told of the transpositions. */
    static void tensorMmulGradient(CustomOp op, CustomCall call) {
        DifferentialFunction gradient = (DifferentialFunction) op;
        if (gradient.getSameDiff() == null) {
            return;
        }
        String[] factors = Arrays.copyOf(gradient.argNames(), 2);
        for (DifferentialFunction other : gradient.getSameDiff().ops()) {
            if (other instanceof TensorMmul
                    && Arrays.equals(other.argNames(), factors)
                    && ArrayUtils.contains(((TensorMmul) other).bArgs(), true)) {
                throw new UnsupportedOperationException(
                        "ND4J's gradient of the op tensordot ignores its transpositions. Use permute for those");
            }
        }
    }
}
