package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.BaseNDArrayProxy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/**
 * The one array class, since Kryo's registrators know only one. Its superclasses each add a layer: shape, elements,
 * strings, views, arithmetic, conditions and reductions. This one makes arrays and copies them.
 */
@SuppressWarnings("overrides") // See ShapedArray.
public final class RustNDArray extends SummarisingArray {
    private static final long serialVersionUID = 1;

    private RustNDArray(DataBuffer buffer, InternedShape shape) {
        super(buffer, shape);
    }

    /** Wraps a buffer, which may be null if the shape is empty. */
    public static RustNDArray over(DataBuffer buffer, InternedShape shape) {
        return new RustNDArray(fitted(buffer, shape), shape);
    }

    /** Allocates in {@code workspace}, or outside any if that is null. */
    public static RustNDArray allocate(InternedShape shape, boolean zeroed, MemoryWorkspace workspace) {
        return new RustNDArray(RegionBuffer.allocateAny(shape.type(), shape.span(), zeroed, workspace), shape);
    }

    /** Allocates in the current workspace. */
    public static RustNDArray uninitialized(InternedShape shape) {
        return allocate(shape, false, RustBuffer.currentWorkspace());
    }

    @Override
    public INDArray dup(char order) {
        if (isS() && !isEmpty()) {
            return Nd4j.create(strings(order), shape(), order);
        }
        if (compressed || isEmpty() || (order != 'c' && order != 'f')) {
            return super.dup(order);
        }
        return copyInto(order, RustBuffer.currentWorkspace());
    }

    private INDArray copyInto(char order, MemoryWorkspace workspace) {
        WorkspaceUtils.assertValidArray(this, "Cannot duplicate INDArray");
        return allocate(internedShape().dense(order), false, workspace).assign(this);
    }

    @Override
    public INDArray unsafeDuplication() {
        return dup(ordering());
    }

    @Override
    public INDArray unsafeDuplication(boolean blocking) {
        return unsafeDuplication();
    }

    /** The base class copies into a buffer of the default type, whatever the array's. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public INDArray leverage() {
        MemoryWorkspace current = RustBuffer.currentWorkspace();
        MemoryWorkspace parent = current == null ? null : current.getParentWorkspace();
        if (parent == null || !isAttached() || data.getParentWorkspace() == parent) {
            return super.leverage();
        }
        return copyInto(ordering(), parent);
    }

    /** The proxy names no class of a backend, so any backend can read the stream. */
    private Object writeReplace() {
        // It would write a compressed buffer, but cannot read one.
        if (compressed) {
            return ((RustNDArray) Nd4j.getCompressor().decompress(this)).writeReplace();
        }
        // It needs a buffer, and assumes default strides.
        if (data == null) {
            return allocate(internedShape(), false, null).writeReplace();
        }
        return new BaseNDArrayProxy(
                isEmpty() || internedShape().dense(ordering()) == internedShape() ? this : dup(ordering()));
    }
}
