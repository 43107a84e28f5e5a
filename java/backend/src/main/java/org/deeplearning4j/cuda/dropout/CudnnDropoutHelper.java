package org.deeplearning4j.cuda.dropout;

import io.nd4rs.internal.dl4j.DecliningHelper;
import org.deeplearning4j.nn.conf.dropout.DropoutHelper;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines, since a helper is not told the probability that a schedule gives. */
public final class CudnnDropoutHelper extends DecliningHelper implements DropoutHelper {
    public CudnnDropoutHelper(Object[] unused) {}

    @Override
    public void applyDropout(INDArray input, INDArray output, double retained) {
        throw declined();
    }

    @Override
    public void backprop(INDArray outputGradient, INDArray inputGradient) {
        throw declined();
    }
}
