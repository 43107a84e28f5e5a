package org.nd4j.jita.constant;

import io.nd4rs.internal.shape.RustShapeInfoProvider;

/** nd4j-cuda's singleton for the shape cache. */
public class ProtectedCudaShapeInfoProvider extends RustShapeInfoProvider {
    protected static final ConstantProtector protector = ConstantProtector.getInstance();

    private static final ProtectedCudaShapeInfoProvider INSTANCE = new ProtectedCudaShapeInfoProvider();

    private ProtectedCudaShapeInfoProvider() {}

    public static ProtectedCudaShapeInfoProvider getInstance() {
        return INSTANCE;
    }
}
