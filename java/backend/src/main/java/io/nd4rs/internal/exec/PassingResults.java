package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.RegionBuffer;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.ArrayHolder;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;

/**
 * Has {@code fit} close each large result after its last use.
 *
 * <p>Each call of {@code fit} starts a cache of arrays, and leaves it to the collector. So a step would keep a spare array of
 * every shape, and the next would fault in as much again. The cache closes what it is refused, and our pool then has that
 * memory for any shape.
 */
public final class PassingResults {
    /** A smaller array costs less to keep than to allocate. */
    private static final long LEAST_BYTES = 128 << 10;

    /** The holder of a gradient graph's weights. */
    public interface Holder {
        /** Returns false if SameDiff may release an array of this graph that is still to be read. */
        boolean releasesOnlyAfterLastUse();
    }

    private PassingResults() {}

    /** The context may be null. */
    static void note(Object op, OpContext context) {
        SameDiff graph = context != null && op instanceof DifferentialFunction
                ? ((DifferentialFunction) op).getSameDiff()
                : null;
        ArrayHolder holder = graph == null || !Nd4jRelease.M2_1.isReached() ? null : graph.getVariablesArrays();
        if (holder instanceof Holder && ((Holder) holder).releasesOnlyAfterLastUse()) {
            for (int i = 0; i < context.numOutputArguments(); i++) {
                note(context.getOutputArray(i));
            }
        }
    }

    private static void note(INDArray result) {
        DataBuffer data = result == null ? null : result.data();
        if (data instanceof RegionBuffer && data.length() * data.getElementSize() >= LEAST_BYTES) {
            ((RegionBuffer) data).markAsPassing();
        }
    }

    /** Returns whether the cache must not keep the buffer. */
    public static boolean includes(DataBuffer buffer) {
        return buffer instanceof RegionBuffer && ((RegionBuffer) buffer).isPassing();
    }
}
