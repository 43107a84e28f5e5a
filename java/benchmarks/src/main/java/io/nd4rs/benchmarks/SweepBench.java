package io.nd4rs.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Looks for any case of {@link SweepWork} that is slower than on nd4j-native. There are hundreds, so a turn covers all
 * of an op's cases, with a few calls of each. It prints each op's worst case, and any other that misses.
 */
public final class SweepBench {
    private static final String GROUP = "sweep ";
    private static final double TARGET = 1;
    private static final int ROUNDS = 3;
    private static final long NANOS_PER_CASE = 5_000_000;

    /** The times of one case by round, ours and those of the peer's fastest configuration. */
    private static final class Outcome {
        final String given;
        final double[] ours;
        double[] theirs;
        String peer;

        Outcome(String given, double[] ours) {
            this.given = given;
            this.ours = ours;
        }

        void meet(String name, double[] times) {
            if (theirs == null || Race.median(times) < Race.median(theirs)) {
                theirs = times;
                peer = name;
            }
        }

        double speedUp() {
            double[] ratios = new double[ROUNDS];
            Arrays.setAll(ratios, round -> theirs[round] / ours[round]);
            return Race.median(ratios);
        }
    }

    private SweepBench() {}

    /** Returns the labels of the ops that contain any of the filters, or without filters all. */
    static List<String> matching(String... filters) {
        return SweepWork.byOp().keySet().stream()
                .map(op -> GROUP + op)
                .filter(label -> filters.length == 0 || Arrays.stream(filters).anyMatch(label::contains))
                .collect(Collectors.toList());
    }

    static void run(List<String> labels) throws IOException {
        if (labels.isEmpty()) {
            return;
        }
        List<Contender> contenders = new ArrayList<>();
        List<Outcome> all = new ArrayList<>();
        try {
            contenders.add(start("nd4j-rust", false, System.getProperty("java.class.path")));
            for (Map.Entry<String, String> build : Field.nativeBuilds().entrySet()) {
                contenders.add(start(build.getKey(), false, build.getValue()));
                contenders.add(start(build.getKey(), true, build.getValue()));
            }
            for (String label : labels) {
                List<Outcome> outcomes = race(label.substring(GROUP.length()), contenders);
                printWorst(label, outcomes);
                all.addAll(outcomes);
            }
        } finally {
            contenders.forEach(Contender::close);
        }
        double meanLog =
                all.stream().mapToDouble(one -> Math.log(one.speedUp())).sum() / all.size();
        long slower = all.stream().filter(one -> one.speedUp() < TARGET).count();
        Table.printNote(
                slower > 0, "%d of %d cases are slower; geometric mean %.1fx", slower, all.size(), Math.exp(meanLog));
        System.out.println();
    }

    /** Returns once the backend is up, so that none is timed while another is loading. */
    private static Contender start(String name, boolean oneThread, String classPath) throws IOException {
        Contender contender = new Contender(name, oneThread, Field.jvm(classPath, SweepBench.class));
        contender.reply();
        return contender;
    }

    /** The first contender is ours. */
    private static List<Outcome> race(String op, List<Contender> contenders) throws IOException {
        double[][][] times = new double[contenders.size()][ROUNDS][];
        for (int round = 0; round < ROUNDS; round++) {
            for (int who = 0; who < contenders.size(); who++) {
                times[who][round] = contenders.get(who).ask(op);
            }
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (String given : SweepWork.byOp().get(op).keySet()) {
            int number = outcomes.size();
            Outcome outcome = new Outcome(given, ofCase(times[0], number));
            for (int who = 1; who < contenders.size(); who++) {
                outcome.meet(contenders.get(who).name, ofCase(times[who], number));
            }
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private static double[] ofCase(double[][] rounds, int number) {
        return Arrays.stream(rounds).mapToDouble(round -> round[number]).toArray();
    }

    private static void printWorst(String label, List<Outcome> outcomes) {
        outcomes.sort(Comparator.comparingDouble(Outcome::speedUp));
        long misses = outcomes.stream().filter(one -> one.speedUp() < TARGET).count();
        for (Outcome one : outcomes.subList(0, (int) Math.max(1, misses))) {
            Table.printRow(label, TARGET, one.ours, one.theirs, one.peer + "; " + one.given);
        }
    }

    /** The worker. It answers the name of an op with the nanoseconds of each of its cases. */
    public static void main(String[] args) throws IOException {
        Map<String, Map<String, Supplier<Supplier<?>>>> cases = SweepWork.byOp();
        Nd4j.getRandom().setSeed(1);
        Worker.reply(1);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        String current = null;
        List<Supplier<?>> calls = List.of();
        for (String op = requests.readLine(); op != null; op = requests.readLine()) {
            if (!op.equals(current)) {
                calls = cases.get(op).values().stream().map(Supplier::get).collect(Collectors.toList());
                calls.forEach(warmUp -> Worker.sink = warmUp.get());
                current = op;
            }
            Worker.reply(calls.stream().mapToDouble(SweepBench::quickestCall).toArray());
        }
        System.exit(0);
    }

    /** Of so few calls, the quickest is the one that the JIT and the machine's other work disturbed least. */
    private static double quickestCall(Supplier<?> call) {
        long quickest = Long.MAX_VALUE;
        for (long spent = 0; spent < NANOS_PER_CASE; ) {
            long start = System.nanoTime();
            Worker.sink = call.get();
            long time = System.nanoTime() - start;
            quickest = Math.min(quickest, time);
            spent += time;
        }
        return quickest;
    }
}
