package org.nd4j.linalg.jcublas;

import io.nd4rs.internal.shape.RustShapeInfoProvider;
import org.nd4j.jita.constant.ProtectedCudaShapeInfoProvider;
import org.nd4j.linalg.api.ndarray.ShapeInfoProvider;

/** nd4j-cuda's name for the shape cache. */
public class CachedShapeInfoProvider extends RustShapeInfoProvider {
    protected ShapeInfoProvider provider = ProtectedCudaShapeInfoProvider.getInstance();
}
