package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;

/** Makes arrays for the floors below the array class, by asking the executioner that ND4J holds. */
public final class NativeArrays {
    /** The executioner is this, and not ND4J's {@code NDArrayFactory}, because a program may replace that. */
    public interface Factory {
        NativeArray over(DataBuffer buffer, InternedShape shape);

        NativeArray allocate(InternedShape shape, boolean zeroed, MemoryWorkspace workspace);
    }

    private NativeArrays() {}

    /** Wraps a buffer, which may be null if the shape is empty. */
    public static NativeArray over(DataBuffer buffer, InternedShape shape) {
        return factory().over(buffer, shape);
    }

    /** Allocates in {@code workspace}, or outside any if that is null. */
    public static NativeArray allocate(InternedShape shape, boolean zeroed, MemoryWorkspace workspace) {
        return factory().allocate(shape, zeroed, workspace);
    }

    private static Factory factory() {
        return (Factory) Nd4j.getExecutioner();
    }
}
