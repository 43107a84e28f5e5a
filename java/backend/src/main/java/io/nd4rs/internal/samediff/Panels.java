package io.nd4rs.internal.samediff;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.Storage;
import io.nd4rs.internal.shape.InternedShape;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A copy of one matrix of weights, laid out as the products' kernel reads it. It lasts until their storage is next written. */
final class Panels {
    /** A smaller matrix stays in the first-level cache, however it lies. */
    private static final long LEAST_BYTES = 32 << 10;

    /** A copy that served fewer runs may have cost more than it saved. */
    private static final int RUNS_THAT_PAY = 16;

    private static final int MOST_PATIENCE = 256;

    private final boolean isTransposed;

    // Which elements the weights were in the last run. An array can be given another buffer or shape.
    private WeakReference<Storage> storage = new WeakReference<>(null);
    private long firstByte;
    private InternedShape shape;
    private long writeCount;

    private INDArray copy;

    /** The runs that have found the weights as they are now, or the copy if there is one. */
    private long runs;

    /** So many runs must find the weights unchanged before they are copied. */
    private int patience = 1;

    Panels(boolean isTransposed) {
        this.isTransposed = isTransposed;
    }

    /** A GPU's library multiplies weights as they lie. */
    static boolean mayServe(INDArray weights) {
        return !Devices.ARE_GPUS && bytesOf(weights) >= LEAST_BYTES;
    }

    private static long bytesOf(INDArray weights) {
        return weights.length() * weights.dataType().width();
    }

    /** Returns the copy if it is current, or is now worth making, and else the weights. */
    synchronized INDArray orWeights(INDArray weights, BooleanSupplier isWanted) {
        if (noteChange(weights)) {
            if (copy != null) {
                patience = runs < RUNS_THAT_PAY ? Math.min(4 * patience, MOST_PATIENCE) : 1;
            }
            copy = null;
            runs = 0;
        } else if (++runs >= patience && copy == null && isWanted.getAsBoolean() && hasRoomFor(weights)) {
            copy = Program.call(List.of(weights), words -> Native.programPanels(words, isTransposed))
                    .get(0);
            runs = 0;
        }
        return copy == null ? weights : copy;
    }

    /** Returns whether the weights may differ from those of the last run. The count is read before any copy is made. */
    @SuppressWarnings("ReferenceEquality")
    private boolean noteChange(INDArray weights) {
        RustBuffer buffer = RustBuffer.of(weights.data());
        Region region = buffer.region();
        long first = region.offset() + buffer.offset() * buffer.getElementSize();
        InternedShape layout = ((NativeArray) weights).internedShape();
        long count = region.storage().writeCount();
        if (storage.get() == region.storage() && first == firstByte && layout == shape && count == writeCount) {
            return count == Storage.UNKNOWN_WRITE_COUNT;
        }
        storage = new WeakReference<>(region.storage());
        firstByte = first;
        shape = layout;
        writeCount = count;
        return true;
    }

    /** Speed must not take the memory that the program's own arrays need. */
    private static boolean hasRoomFor(INDArray weights) {
        return Native.memoryPressure() + bytesOf(weights) <= MemoryLimit.bytes() / 2;
    }
}
