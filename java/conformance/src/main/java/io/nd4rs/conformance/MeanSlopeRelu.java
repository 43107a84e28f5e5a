package io.nd4rs.conformance;

import org.nd4j.linalg.activations.impl.ActivationRReLU;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scalar.LeakyReLU;
import org.nd4j.linalg.factory.Nd4j;

/** RRELU as it is meant, for nd4j-native to run: outside training it is a leaky ReLU with the mean of its slopes. */
final class MeanSlopeRelu extends ActivationRReLU {
    private static final long serialVersionUID = 1;

    @Override
    public INDArray getActivation(INDArray in, boolean training) {
        return training ? super.getActivation(in, true) : Nd4j.exec(new LeakyReLU(in, (getL() + getU()) / 2));
    }
}
