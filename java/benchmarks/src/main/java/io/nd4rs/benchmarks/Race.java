package io.nd4rs.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Interleaved rounds, so that a noisy machine slows every contender alike. */
final class Race {
    static final int ROUNDS = 7;

    /** A peer's configuration that warms up this much slower than its best cannot win, and sits out. */
    private static final double HOPELESS = 1.3;

    /** Nanoseconds a call, for one turn of one runner. */
    interface Turn<T> {
        double take(T runner) throws IOException;
    }

    private Race() {}

    /** Warms up contenders that have one kind of work each, and returns their times in their order. */
    static double[][] from(List<Contender> contenders) throws IOException {
        // The first reply shows that a process has started, so that none is warmed up while others are still loading.
        for (long millis : new long[] {1, 4000}) {
            for (Contender contender : contenders) {
                contender.time(millis);
            }
        }
        return run(contenders, contender -> contender.time(1000)).values().toArray(new double[0][]);
    }

    /** Returns those that stand a chance. The first half of a warm-up, in which the JIT is busiest, does not count. */
    static List<Contender> warmedUp(List<Contender> contenders, Group group) throws IOException {
        Map<Contender, Double> times = new LinkedHashMap<>();
        for (Contender contender : contenders) {
            long half = group.warmUpMillis() / 2;
            times.put(contender, Math.min(contender.time(half), contender.time(half)));
        }
        List<Contender> hopeful = new ArrayList<>(contenders);
        hopeful.removeIf(contender -> times.get(contender) > HOPELESS * Collections.min(times.values()));
        return hopeful;
    }

    static <T> T fastest(List<T> runners, Map<T, double[]> times) {
        return runners.stream()
                .filter(times::containsKey)
                .min(Comparator.comparingDouble(runner -> Race.median(times.get(runner))))
                .orElseThrow();
    }

    /** Returns each runner's times by round. */
    static <T> Map<T, double[]> run(List<T> runners, Turn<T> turn) throws IOException {
        Map<T, double[]> times = new LinkedHashMap<>();
        runners.forEach(runner -> times.put(runner, new double[ROUNDS]));
        for (int round = 0; round < ROUNDS; round++) {
            for (int place = 0; place < runners.size(); place++) {
                T runner = runners.get((round + place) % runners.size());
                times.get(runner)[round] = turn.take(runner);
            }
        }
        return times;
    }

    static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
