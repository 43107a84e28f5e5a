package io.nd4rs.internal.shape;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/** Describes sub-arrays for ND4J's callers. Our own ops and views need no table of offsets, so none is kept. */
public final class RustTadManager implements TADManager {
    @Override
    @SuppressWarnings("try")
    public Pair<DataBuffer, DataBuffer> getTADOnlyShapeInfo(INDArray array, int... dimensions) {
        SubArrays subArrays = new SubArrays(array, dimensions);
        try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            INDArray offsets = OpCall.of(OpTable.named("offsets"))
                    .ints(subArrays.outerLayout())
                    .intoNew()[0];
            return Pair.create(subArrays.shape().buffer(), offsets.data());
        }
    }

    @Override
    public void purgeBuffers() {}

    @Override
    public long getCachedBytes() {
        return 0;
    }
}
