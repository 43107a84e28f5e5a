package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.unbuilt.Unbuilt;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Checks the arrays of an op, and puts them in a frame. */
final class Operands {
    private Operands() {}

    /** Decompresses an array, which may run ops of its own and so must come before the frame is touched. */
    static InternedShape ready(int op, INDArray array) {
        if (!(array instanceof NativeArray)) {
            throw new IllegalArgumentException(
                    given(op, (array == null ? "null" : "a " + array.getClass().getName()) + " for an array"));
        }
        NativeArray ours = (NativeArray) array;
        if (ours.isCompressed()) {
            Nd4j.getCompressor().decompressi(ours);
        }
        InternedShape shape = ours.internedShape();
        if (shape.type() == DataType.UTF8) {
            throw Unbuilt.feature("the op " + OpTable.name(op) + " on UTF8 arrays");
        }
        return shape;
    }

    /** Returns the array's memory, if it has any. That and the shape must stay reachable until the native call ends. */
    static Region write(int op, Frame frame, int at, INDArray array, InternedShape shape, int intent) {
        DataBuffer data = ((NativeArray) array).data();
        Region region = null;
        long storage = 0;
        long offset = 0;
        if (data != null) {
            RustBuffer buffer = RustBuffer.of(data);
            region = checkedRegion(op, buffer, shape, intent);
            storage = region.storage().handle();
            offset = region.offset() + buffer.offset() * buffer.getElementSize();
        }
        frame.put(at + Native.OPERAND_STORAGE, storage);
        frame.put(at + Native.OPERAND_OFFSET, offset);
        frame.put(at + Native.OPERAND_SHAPE, shape.handle());
        frame.put(at + Native.OPERAND_INTENT, intent);
        return region;
    }

    private static Region checkedRegion(int op, RustBuffer buffer, InternedShape shape, int intent) {
        if (buffer.wasClosed()) {
            throw new IllegalStateException(given(op, "an array that was closed"));
        }
        MemoryWorkspace outlived = buffer.outlivedWorkspace();
        if (outlived != null && shape.length() > 0 && Profiling.checksWorkspaces()) {
            throw outOfScope(op, outlived);
        }
        // Rust checks against the storage, which a slab or a workspace shares among many buffers.
        Region region = buffer.regionFor(intent);
        if (buffer.dataType() != shape.type()
                || (buffer.offset() + shape.span()) * buffer.getElementSize() > region.bytes()) {
            throw new ND4JIllegalStateException(given(op, "an array that no longer fits its buffer"));
        }
        return region;
    }

    private static ND4JIllegalStateException outOfScope(int op, MemoryWorkspace outlived) {
        return new ND4JIllegalStateException(given(
                op,
                "an array with a" + (outlived.isScopeActive() ? "n outdated" : " leaked")
                        + " workspace pointer: workspace " + outlived.getId()
                        + " has been closed since the array was made. Call detach() or leverage() first."));
    }

    private static String given(int op, String what) {
        return "Op " + OpTable.name(op) + " was given " + what;
    }
}
