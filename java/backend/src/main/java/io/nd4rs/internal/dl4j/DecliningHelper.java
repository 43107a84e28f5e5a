package io.nd4rs.internal.dl4j;

import java.util.Map;
import org.deeplearning4j.nn.layers.LayerHelper;

/** For a layer that is left to DL4J, which logs an error if it finds no class. It drops this helper before any other call. */
public abstract class DecliningHelper implements LayerHelper {
    protected DecliningHelper() {}

    @Override
    public final boolean checkSupported() {
        return false;
    }

    @Override
    public final Map<String, Long> helperMemoryUse() {
        return Map.of();
    }

    protected final UnsupportedOperationException declined() {
        return new UnsupportedOperationException(getClass().getName() + " of nd4j-rust supports no layer");
    }
}
