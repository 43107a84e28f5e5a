package io.nd4rs.conformance;

import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.impl.ActivationRReLU;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scalar.LeakyReLU;
import org.nd4j.linalg.factory.Nd4j;

/** RRELU as it is meant, for nd4j-native to run: a leaky ReLU with the mean slope, and in training with those it drew. */
final class IntendedRRelu extends ActivationRReLU {
    private static final long serialVersionUID = 1;

    @Override
    public INDArray getActivation(INDArray in, boolean training) {
        return training ? super.getActivation(in, true) : Nd4j.exec(new LeakyReLU(in, (getL() + getU()) / 2));
    }

    @Override
    public Pair<INDArray, INDArray> backprop(INDArray in, INDArray epsilon) {
        INDArray isNegative = in.lt(0).castTo(getAlpha().dataType());
        INDArray slopes = getAlpha().mul(isNegative).addi(isNegative.rsub(1));
        return new Pair<>(slopes.muli(epsilon), null);
    }
}
