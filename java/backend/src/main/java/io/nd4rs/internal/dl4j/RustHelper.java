package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.NativeArrays;
import java.io.Serializable;
import java.util.Map;
import org.deeplearning4j.nn.layers.LayerHelper;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * What the helpers that do work share. One declines a call by returning null, and never by throwing: DL4J then runs its own
 * code without a word, even for a layer that allows no fallback. A layer is serializable, and its helper goes with it.
 */
abstract class RustHelper implements LayerHelper, Serializable {
    private static final long serialVersionUID = 1;

    /** If nd4j-cuda is on the class path too and is the backend, DL4J finds these classes all the same. */
    @Override
    public boolean checkSupported() {
        return Nd4j.getExecutioner() instanceof NativeArrays.Factory;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return Map.of();
    }

    /** Returns whether a helper may take this batch. A program can forbid helpers at any time. */
    static boolean accepts(INDArray images) {
        return Nd4j.getEnvironment().helpersAllowed()
                && images.rank() == 4
                && images.length() > 0
                && images.dataType().isFPType();
    }
}
