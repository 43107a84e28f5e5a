package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.ndarray.BaseNDArray;

/**
 * What the floors below the array class need of an array, beyond ND4J's own methods. It is a class with one concrete
 * subclass, so that the JIT turns a test for it into one comparison, and inlines its methods.
 */
// BaseNDArray is a raw Iterable, and implements four of INDArray's varargs methods with plain arrays.
@SuppressWarnings({"rawtypes", "overrides"})
public abstract class NativeArray extends BaseNDArray {
    private static final long serialVersionUID = 1;

    protected NativeArray() {}

    public abstract InternedShape internedShape();
}
