package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.Profiling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.listeners.debugging.ControlflowListener;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.config.ExecutionResult;
import org.nd4j.autodiff.samediff.config.SDValue;
import org.nd4j.autodiff.samediff.internal.FrameIter;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each call to the {@link Engine}, or else runs it as SameDiff's own session. The engine changes nothing, so a call that
 * fails there is made again here, and any exception is SameDiff's own.
 */
final class Session extends InferenceSession {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** After the engine has wasted work on a call that was sound, it is left out of so many for the same outputs. */
    private static final int RESTING_CALLS = 32;

    /** Sessions are made as graphs are built, so this waits for the first call. */
    private Engine engine;

    private List<String> restingOutputs = List.of();
    private int restingCalls;

    // The last call, if the engine answered it.
    private Map<String, Value> lastValues = Map.of();
    private Map<String, INDArray> lastPlaceholders;

    Session(SameDiff graph) {
        super(graph);
        setMmgr(new Cache());
    }

    @Override
    public ExecutionResult output(
            List<String> variables,
            Map<String, INDArray> placeholders,
            Map<String, SDValue> otherPlaceholders,
            MultiDataSet batch,
            Collection<String> requiredActivations,
            List<Listener> listeners,
            At at) {
        lastValues = Map.of();
        lastPlaceholders = placeholders == null ? Map.of() : new HashMap<>(placeholders);
        boolean isPlain = !variables.isEmpty()
                && otherPlaceholders != null
                && otherPlaceholders.isEmpty()
                && (requiredActivations == null || requiredActivations.isEmpty())
                && !isWatched(listeners);
        Schedule schedule = isPlain && !isRestingFrom(variables) ? schedule(variables) : null;
        if (schedule != null && run(schedule)) {
            lastValues = schedule.values();
            nodeValueOutputs.keySet().removeIf(id -> lastValues.containsKey(id.getVariable()));
            return ExecutionResult.builder()
                    .valueOutputs(keep(variables, lastValues))
                    .build();
        }
        ExecutionResult result =
                super.output(variables, placeholders, otherPlaceholders, batch, requiredActivations, listeners, at);
        if (schedule != null) {
            restingOutputs = List.copyOf(variables);
            restingCalls = RESTING_CALLS;
        }
        return result;
    }

    /** One form of {@code output} always adds a listener, which heeds only control flow. */
    private boolean isWatched(List<Listener> listeners) {
        return SameDiffHooks.isEngineOff()
                || (listeners != null && listeners.stream().anyMatch(it -> it.getClass() != ControlflowListener.class))
                || sameDiff.isDebugMode()
                || Profiling.wantsOps()
                || Nd4j.order() != 'c';
    }

    private boolean isRestingFrom(List<String> variables) {
        return restingCalls > 0 && variables.equals(restingOutputs) && restingCalls-- > 0;
    }

    /** Returns null if the engine cannot take the call. */
    private Schedule schedule(List<String> variables) {
        try {
            return new Schedule(sameDiff, variables, lastPlaceholders);
        } catch (RuntimeException e) {
            LOG.debug("SameDiff's session runs in the engine's place", e);
            return null;
        }
    }

    private boolean run(Schedule schedule) {
        if (engine == null) {
            engine = Engine.of(sameDiff);
        }
        try {
            engine.run(schedule);
            return true;
        } catch (RuntimeException e) {
            LOG.debug("SameDiff's session runs after the engine", e);
            return false;
        }
    }

    /** Notes the arrays of these variables where {@code getArr} looks for them, and returns them. */
    private Map<String, SDValue> keep(List<String> variables, Map<String, Value> values) {
        Map<String, SDValue> kept = new LinkedHashMap<>();
        for (String variable : variables) {
            SDValue value = SDValue.create(delivered(values.get(variable)));
            kept.put(variable, value);
            nodeValueOutputs.put(new VarId(variable, OUTER_FRAME, 0, null), value);
        }
        return kept;
    }

    /** DL4J sets a manager of its own, and counts on finding the results in its workspace. */
    private INDArray delivered(Value value) {
        if (!value.isResult() || getMmgr() instanceof Cache) {
            return value.array;
        }
        INDArray copy =
                getMmgr().allocate(true, value.type, value.array.shape()).assign(value.array);
        if (value.array.closeable()) {
            value.array.close();
        }
        value.array = copy;
        return copy;
    }

    @Override
    public boolean contains(String variable, String frame, int iteration, FrameIter parent) {
        keepSkipped(variable);
        return super.contains(variable, frame, iteration, parent);
    }

    @Override
    public SDValue get(String variable, String frame, int iteration, FrameIter parent, boolean mustExist) {
        keepSkipped(variable);
        return super.get(variable, frame, iteration, parent, mustExist);
    }

    /** SameDiff's session keeps what it computed on the way. The engine does not, so it computes that once any is asked for. */
    private void keepSkipped(String asked) {
        if (lastValues.containsKey(asked) && isSkipped(asked)) {
            List<String> skipped = new ArrayList<>(lastValues.keySet());
            skipped.removeIf(variable -> !isSkipped(variable) || !sameDiff.hasVariable(variable));
            lastValues = Map.of();
            Schedule schedule = schedule(skipped);
            if (schedule != null && run(schedule)) {
                skipped.forEach(variable -> nodeValueOutputs.put(
                        new VarId(variable, OUTER_FRAME, 0, null),
                        SDValue.create(schedule.values().get(variable).array)));
            }
        }
    }

    private boolean isSkipped(String variable) {
        return !super.contains(variable, OUTER_FRAME, 0, null);
    }

    @Override
    protected void initSubgraph(Set<String> required) {
        // This record guards against releasing an array twice within one run, and would grow with every op that ever
        // ran.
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
