package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.Nd4jRelease;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.InferenceSession;

/** SameDiff asks for a session when a graph gets its first array. No other call hands a backend a graph that is being built. */
public final class WatchingFactory implements InferenceFactory {
    private final InferenceFactory sessions;

    /** SameDiff calls this by name. Our session builds on the insides of M2.1's. */
    public WatchingFactory() {
        this(Nd4jRelease.M2_1.isReached() ? Session::new : new SameDiff.DefaultInferenceFactory());
    }

    private WatchingFactory(InferenceFactory sessions) {
        this.sessions = sessions;
        SameDiffHooks.noteSameDiffInUse();
    }

    /** Wraps whichever factory is bound. */
    static void bind() {
        InferenceFactory bound = SameDiff.getInferenceFactory();
        if (!(bound instanceof WatchingFactory)) {
            boolean isDefault = bound.getClass() == SameDiff.DefaultInferenceFactory.class;
            SameDiff.bindInferenceFactory(isDefault ? new WatchingFactory() : new WatchingFactory(bound));
        }
    }

    @Override
    public InferenceSession create(SameDiff graph) {
        LegacySettings.restore(graph);
        Takeover.watch(graph);
        return sessions.create(graph);
    }
}
