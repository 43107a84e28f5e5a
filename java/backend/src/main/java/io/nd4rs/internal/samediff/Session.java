package io.nd4rs.internal.samediff;

import java.util.Set;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.ndarray.INDArray;

/** SameDiff's own session, but for its record of released arrays, which would grow with every op that it ever ran. */
final class Session extends InferenceSession {
    Session(SameDiff graph) {
        super(graph);
        setMmgr(new Cache());
    }

    @Override
    protected void initSubgraph(Set<String> required) {
        // The record guards against releasing an array twice within one run.
        freedArrays.clear();
        super.initSubgraph(required);
    }

    /** An array that outlives a run, as in a tensor array, is released again by the next. */
    private static final class Cache extends ArrayCacheMemoryMgr {
        @Override
        public void release(INDArray array) {
            if (!array.wasClosed() && !getLruCache().contains(array.getId())) {
                super.release(array);
            }
        }
    }
}
