package io.nd4rs.internal.samediff;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.collect.MapMaker;

/** The programs and the panels of one graph, which all threads share. Only its sessions hold it, so it goes with them. */
public final class Engine {
    /** By identity, as are all of Guava's weak keys. */
    private static final Map<SameDiff, Engine> BY_GRAPH =
            new MapMaker().weakKeys().weakValues().makeMap();

    /** A graph's programs may have this many words of records, and some more for each op. An op takes about 14. */
    private static final long LEAST_WORDS = 1 << 16;

    private static final long WORDS_PER_OP = 256;

    private static final LongAdder RUNS = new LongAdder();

    private final SameDiff graph;
    private final Map<Records, Program> programs = new ConcurrentHashMap<>();
    private final AtomicLong words = new AtomicLong();

    /** For weights as they are, and transposed. With one segment, any use of the map drops those of collected weights. */
    private final Map<INDArray, Panels[]> panels =
            new MapMaker().weakKeys().concurrencyLevel(1).makeMap();

    private Engine(SameDiff graph) {
        this.graph = graph;
    }

    static Engine of(SameDiff graph) {
        return BY_GRAPH.computeIfAbsent(graph, Engine::new);
    }

    /** Returns how many calls the engine has answered, in all graphs. */
    public static long runs() {
        return RUNS.sum();
    }

    void run(Schedule schedule) {
        Evaluation.run(this, schedule);
        RUNS.increment();
    }

    Program programOf(long[] records) {
        Records key = new Records(records);
        Program program = programs.get(key);
        if (program == null) {
            // Compiling costs about as much as one run of SameDiff's session, so no record of use is worth keeping.
            if (words.addAndGet(records.length)
                    > LEAST_WORDS + WORDS_PER_OP * graph.getOps().size()) {
                programs.clear();
                words.set(records.length);
            }
            program = programs.computeIfAbsent(key, unused -> new Program(records));
        }
        return program;
    }

    INDArray panelsOrWeights(INDArray weights, boolean isTransposed, BooleanSupplier areWanted) {
        if (!Panels.mayServe(weights)) {
            return weights;
        }
        Panels[] both = panels.computeIfAbsent(weights, unused -> new Panels[] {new Panels(false), new Panels(true)});
        return both[isTransposed ? 1 : 0].orWeights(weights, areWanted);
    }

    private static final class Records {
        private final long[] words;

        Records(long[] words) {
            this.words = words;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Records && Arrays.equals(words, ((Records) other).words);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(words);
        }
    }
}
