package io.nd4rs.internal.exec;

import io.nd4rs.internal.memory.PerThread;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Mends the gradient of {@code ActivationRReLU}. That fills an array with ones, and means to put its random slopes where the
 * input is negative. But it tests the ones, and shows the backend its input only when it compares that array's shape.
 */
public final class RandomizedRelu {
    /** Strong, because the activation has no more use for its input by the time it is needed here. */
    private static final ThreadLocal<INDArray> LAST_COMPARED = new PerThread<>();

    /** Set by the first forward pass in training, so that other programs remember no arrays. */
    private static volatile boolean isInUse;

    private RandomizedRelu() {}

    /** Is told of each array whose {@code equalShapes} is called. */
    public static void noteCompared(INDArray array) {
        if (isInUse) {
            LAST_COMPARED.set(array);
        }
    }

    /** The row of {@link Repairs} for {@code CompareAndReplace}, which the activation runs in both directions. */
    static int replace(Op op, OpContext context) {
        if (context != null) {
            return OpTable.ABSENT;
        } else if (!isInUse && comparesWithZero(op, ConditionModes.LESS_THAN) && Caller.isRandomizedRelu()) {
            isInUse = true;
        } else if (isInUse && comparesWithZero(op, ConditionModes.LESS_THAN_OR_EQUAL) && Caller.isRandomizedRelu()) {
            INDArray input = LAST_COMPARED.get();
            LAST_COMPARED.remove();
            // The op itself then changes nothing: what it finds at 0 or below is a slope already.
            op.x().assign(Nd4j.where(input.lt(0), op.y().castTo(op.x().dataType()), op.x())[0]);
        }
        return OpTable.ABSENT;
    }

    /** The extra arguments are the value to compare with, one that is unused, a tolerance and the mode. */
    private static boolean comparesWithZero(Op op, int mode) {
        Object[] extras = op.extraArgs();
        return extras != null
                && extras.length == 4
                && ((Number) extras[0]).doubleValue() == 0
                && ((Number) extras[3]).intValue() == mode;
    }
}
