package org.deeplearning4j.cuda.recurrent;

import io.nd4rs.internal.dl4j.RustLstmHelper;

/** nd4j-rust's helper, under the name and with the constructor that DL4J looks for. It has nothing to do with cuDNN. */
public final class CudnnLSTMHelper extends RustLstmHelper {
    private static final long serialVersionUID = 1;

    public CudnnLSTMHelper(Object[] unused) {}
}
