package io.nd4rs.internal.samediff;

import java.util.Set;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.InferenceSession;

/** SameDiff's own session, but for its record of released arrays, which would grow with every op that it ever ran. */
final class Session extends InferenceSession {
    Session(SameDiff graph) {
        super(graph);
    }

    @Override
    protected void initSubgraph(Set<String> required) {
        // The record guards against releasing an array twice within one run.
        freedArrays.clear();
        super.initSubgraph(required);
    }
}
