package io.nd4rs.internal.runtime;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.cache.BoundedCache;
import io.nd4rs.internal.cache.CacheCounts;
import io.nd4rs.internal.cache.CacheEntry;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.shape.SubArrays;
import java.util.Arrays;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/** Caches descriptions of sub-arrays for ND4J's callers. Our own ops and views need no table of offsets. */
public final class RustTadManager implements TADManager {
    /** By device, and by the layout of the axes that number the sub-arrays. */
    private static final BoundedCache<CacheEntry> OFFSETS = new BoundedCache<>();

    public static CacheCounts statistics() {
        return OFFSETS.statistics();
    }

    @Override
    public Pair<DataBuffer, DataBuffer> getTADOnlyShapeInfo(INDArray array, int... dimensions) {
        SubArrays subArrays = new SubArrays(array, dimensions);
        long[] layout = subArrays.outerLayout();
        long[] key = Arrays.copyOf(layout, layout.length + 1);
        key[layout.length] = Devices.current();
        return Pair.create(
                subArrays.shape().buffer(),
                OFFSETS.get(key, unused -> offsets(layout)).buffer());
    }

    @SuppressWarnings("try")
    private static CacheEntry offsets(long[] layout) {
        try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new CacheEntry(RustBuffer.of(OpCall.of(OpTable.named("offsets"))
                    .ints(layout)
                    .intoNew()[0]
                    .data()));
        }
    }

    @Override
    public void purgeBuffers() {
        OFFSETS.clear();
    }

    @Override
    public long getCachedBytes() {
        return statistics().bytes;
    }
}
