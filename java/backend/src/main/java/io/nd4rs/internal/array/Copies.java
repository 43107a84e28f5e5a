package io.nd4rs.internal.array;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.ShortCall;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** Copies and fills arrays without op objects. */
public final class Copies {
    private static final int ASSIGN = OpTable.legacy(Native.FAMILY_TRANSFORM_ANY, 0);
    private static final int FILL = OpTable.legacy(Native.FAMILY_SCALAR, 14);

    private Copies() {}

    static INDArray assign(RustNDArray target, INDArray source) {
        return ShortCall.run(ASSIGN, source, null, target);
    }

    static INDArray fill(RustNDArray target, Number value) {
        return ShortCall.withScalar(FILL, target, value, target);
    }

    /** Returns a dense copy in {@code workspace}, or outside any if that is null. */
    static INDArray copy(RustNDArray array, char order, MemoryWorkspace workspace) {
        WorkspaceUtils.assertValidArray(array, "Cannot duplicate INDArray");
        return RustNDArray.allocate(array.internedShape().dense(order), false, workspace)
                .assign(array);
    }

    /** Returns the parent of the current workspace if the array lies in any workspace but that, and else null. */
    @SuppressWarnings("ReferenceEquality")
    static MemoryWorkspace leverageTarget(RustNDArray array) {
        MemoryWorkspace current = RustBuffer.currentWorkspace();
        MemoryWorkspace parent = current == null ? null : current.getParentWorkspace();
        boolean moves = parent != null && array.isAttached() && array.data().getParentWorkspace() != parent;
        return moves ? parent : null;
    }

    /**
     * Returns the array, or a copy that suits ND4J's serialization proxy. That needs a buffer, assumes default strides,
     * and would write a compressed buffer that it cannot read.
     */
    static INDArray forSerialization(RustNDArray given) {
        RustNDArray array =
                given.isCompressed() ? (RustNDArray) Nd4j.getCompressor().decompress(given) : given;
        InternedShape shape = array.internedShape();
        if (array.isEmpty()) {
            return array.data() == null ? RustNDArray.allocate(shape, false, null) : array;
        }
        return shape.dense(array.ordering()) == shape ? array : array.dup(array.ordering());
    }
}
