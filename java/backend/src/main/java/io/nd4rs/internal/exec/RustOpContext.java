package io.nd4rs.internal.exec;

import io.nd4rs.internal.unbuilt.Unbuilt;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;

/** An op's arrays and arguments, apart from the op. It holds nothing native: the frame is written at each call. */
final class RustOpContext extends BaseOpContext {
    private long rootState;
    private long nodeState;
    private boolean inPlace;

    @Override
    public void setRngStates(long root, long node) {
        rootState = root;
        nodeState = node;
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        return Pair.create(rootState, nodeState);
    }

    @Override
    public void markInplace(boolean reallyInPlace) {
        inPlace = reallyInPlace;
    }

    boolean isInPlace() {
        return inPlace;
    }

    @Override
    public Pointer contextPointer() {
        throw Unbuilt.feature("OpContext.contextPointer");
    }

    /** There are no platform helpers to allow. */
    @Override
    public void allowHelpers(boolean allow) {}

    /** Shapes are checked regardless, since that is what keeps a kernel inside its arrays. */
    @Override
    public void shapeFunctionOverride(boolean override) {}

    @Override
    public void close() {}
}
