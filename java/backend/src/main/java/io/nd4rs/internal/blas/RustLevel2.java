package io.nd4rs.internal.blas;

import io.nd4rs.internal.unbuilt.UnbuiltLevel2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The matrix-vector product. */
public final class RustLevel2 extends UnbuiltLevel2 {
    /** As in nd4j-api, the arrays' own shapes and strides decide, and the two letters are ignored. */
    @Override
    public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        RustLevel3.multiply(a, x.isRowVector() ? x.reshape(x.length()) : x, y, false, false, alpha, beta);
    }
}
