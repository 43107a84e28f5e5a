package org.deeplearning4j.cuda.convolution;

import io.nd4rs.internal.dl4j.RustConvolutionHelper;

/** nd4j-rust's helper, under the name and with the constructor that DL4J looks for. It has nothing to do with cuDNN. */
public final class CudnnConvolutionHelper extends RustConvolutionHelper {
    private static final long serialVersionUID = 1;

    public CudnnConvolutionHelper(Object[] unused) {}
}
