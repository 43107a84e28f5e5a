package io.nd4rs.sparse;

import org.nd4j.linalg.api.ndarray.INDArray;

/** The examples in a LIBSVM file. */
public final class SparseDataSet {
    private final SparseArray features;
    private final INDArray labels;

    SparseDataSet(SparseArray features, INDArray labels) {
        this.features = features;
        this.labels = labels;
    }

    /** Returns a CSR matrix with a row for each example. */
    public SparseArray getFeatures() {
        return features;
    }

    /** Returns a dense vector with each example's label, in the type of the features. */
    public INDArray getLabels() {
        return labels;
    }
}
