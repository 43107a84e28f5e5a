package org.deeplearning4j.cuda.normalization;

import io.nd4rs.internal.dl4j.RustBatchNormalizationHelper;

/** nd4j-rust's helper, under the name and with the constructor that DL4J looks for. It has nothing to do with cuDNN. */
public final class CudnnBatchNormalizationHelper extends RustBatchNormalizationHelper {
    private static final long serialVersionUID = 1;

    public CudnnBatchNormalizationHelper(Object[] unused) {}
}
