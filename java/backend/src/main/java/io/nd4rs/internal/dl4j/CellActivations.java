package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.OpCall;
import java.util.Arrays;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationHardSigmoid;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSoftPlus;
import org.nd4j.linalg.activations.impl.ActivationSoftSign;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;

/** The activation of an LSTM's gates and that of its cell, as the arguments of an op. */
@SuppressWarnings("EnumOrdinal") // ND4J numbers these activations by their ordinals.
final class CellActivations {
    private static final ActivationReLU PLAIN_RELU = new ActivationReLU();

    private final LSTMActivations gates;
    private final LSTMActivations cell;
    private final double[] constants;

    private CellActivations(LSTMActivations gates, LSTMActivations cell, double[] constants) {
        this.gates = gates;
        this.cell = cell;
        this.constants = constants;
    }

    /** Returns null unless the op has both. */
    static CellActivations of(IActivation gates, IActivation cell) {
        if (kindOf(gates) == null || kindOf(cell) == null) {
            return null;
        }
        double[] first = constantsOf(gates);
        double[] second = constantsOf(cell);
        double[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return new CellActivations(kindOf(gates), kindOf(cell), both);
    }

    /** Goes by the exact class, since a subclass may compute anything. */
    private static LSTMActivations kindOf(IActivation activation) {
        Class<?> type = activation == null ? null : activation.getClass();
        if (type == ActivationSigmoid.class) {
            return LSTMActivations.SIGMOID;
        } else if (type == ActivationTanH.class) {
            return LSTMActivations.TANH;
        } else if (type == ActivationHardSigmoid.class) {
            return LSTMActivations.HARD_SIGMOID;
        } else if (type == ActivationSoftSign.class) {
            return LSTMActivations.SOFTSIGN;
        } else if (type == ActivationSoftPlus.class) {
            return LSTMActivations.SOFTPLUS;
        } else if (type == ActivationIdentity.class) {
            return LSTMActivations.AFFINE;
        } else if (type == ActivationLReLU.class) {
            return LSTMActivations.LEAKY_RELU;
        }
        return type == ActivationReLU.class && PLAIN_RELU.equals(activation) ? LSTMActivations.RELU : null;
    }

    private static double[] constantsOf(IActivation activation) {
        if (activation instanceof ActivationLReLU) {
            return new double[] {((ActivationLReLU) activation).getAlpha()};
        }
        return activation instanceof ActivationIdentity ? new double[] {1, 0} : new double[0];
    }

    OpCall forward(OpCall call) {
        return call.ints(gates.ordinal(), cell.ordinal()).floats(constants);
    }

    /** For a gradient that goes through so many of the last steps. */
    OpCall backward(OpCall call, long steps) {
        return call.ints(gates.ordinal(), cell.ordinal(), steps).floats(constants);
    }

    boolean areSameAs(CellActivations other) {
        return gates == other.gates && cell == other.cell && Arrays.equals(constants, other.constants);
    }
}
