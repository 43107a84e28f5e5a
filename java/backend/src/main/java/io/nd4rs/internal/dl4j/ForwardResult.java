package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.memory.Devices;
import java.util.Arrays;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarGreaterThan;
import org.nd4j.linalg.factory.Nd4j;

/**
 * As much of a convolution's result as its activation's derivative reads, kept from the forward pass for backprop.
 *
 * <p>It is a copy that nobody else sees. A fingerprint shows whether the operands are still the same, since no count of writes
 * could: the arrays of a workspace share one, and memory that has been handed out has none.
 */
final class ForwardResult {
    private enum Need {
        SHAPE,
        SIGNS,
        VALUES
    }

    private static final IActivation PLAIN_RELU = new ActivationReLU();

    private final Need need;
    private final long[] arguments;
    private final long fingerprint;

    /** Outside any workspace, and null if only the shape is needed. */
    private final INDArray kept;

    ForwardResult(INDArray result, IActivation activation, long[] arguments, INDArray[] operands) {
        need = needOf(activation);
        this.arguments = arguments;
        if (need == Need.SHAPE) {
            fingerprint = 0;
            kept = null;
            return;
        }
        fingerprint = fingerprint(operands);
        kept = Nd4j.createUninitializedDetached(need == Need.SIGNS ? DataType.BOOL : result.dataType(), result.shape());
        if (need == Need.SIGNS) {
            Nd4j.exec(new ScalarGreaterThan(result, kept, 0));
        } else {
            kept.assign(result);
        }
    }

    /** On a GPU, to read a fingerprint would empty the queue, which costs more than a second forward pass. */
    static boolean isWorthKeeping(IActivation activation) {
        return !Devices.ARE_GPUS || needOf(activation) == Need.SHAPE;
    }

    /** Returns whether a convolution of these operands would give the derivative nothing new. */
    boolean standsFor(long[] arguments, INDArray[] operands) {
        return kept == null || (Arrays.equals(arguments, this.arguments) && fingerprint == fingerprint(operands));
    }

    /** Returns whether this activation's derivative reads no more than was kept. */
    boolean serves(IActivation activation) {
        return needOf(activation).compareTo(need) <= 0;
    }

    boolean hasElements() {
        return kept != null;
    }

    /** Signs become ones and zeros. */
    void writeTo(INDArray result) {
        result.assign(kept);
    }

    long bytes() {
        return kept == null ? 0 : kept.length() * kept.dataType().width();
    }

    void close() {
        if (kept != null) {
            kept.close();
        }
    }

    private static Need needOf(IActivation activation) {
        if (activation.getClass() == ActivationIdentity.class) {
            return Need.SHAPE;
        }
        return activation.getClass() == ActivationReLU.class && PLAIN_RELU.equals(activation)
                ? Need.SIGNS
                : Need.VALUES;
    }

    private static long fingerprint(INDArray[] arrays) {
        return OpCall.of(OpTable.named("fingerprint"), arrays).intoNew()[0].getLong(0);
    }
}
