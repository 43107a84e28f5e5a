package io.nd4rs.internal.exec;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;

/** An op's arrays and arguments, apart from the op. It holds nothing native: the frame is written at each call. */
final class RustOpContext extends BaseOpContext {
    /** Null until it is given a state. SameDiff gives none, and its ops then draw from the thread's generator. */
    private GeneratorState generator;

    private boolean inPlace;

    /** Returns the generator that an op draws from, with this context or with null. */
    static GeneratorState generatorOf(OpContext context) {
        GeneratorState own = context instanceof RustOpContext ? ((RustOpContext) context).generator : null;
        return own == null ? (GeneratorState) Nd4j.getRandom() : own;
    }

    @Override
    public void setRngStates(long root, long node) {
        generator = new GeneratorState();
        generator.setStates(root, node);
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        GeneratorState current = generatorOf(this);
        return Pair.create(current.rootState(), current.nodeState());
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
        return new ContextPointer(this);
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
