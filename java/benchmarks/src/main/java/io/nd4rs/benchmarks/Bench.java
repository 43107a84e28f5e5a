package io.nd4rs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Times this backend against nd4j-native, turn about, each in a JVM of its own with default flags. Arguments pick the
 * kinds of work whose labels contain them.
 *
 * <p>Each build of the peer runs with default threads and with one, and the fastest of these counts. A speed-up is the
 * median of the rounds' ratios, and its spread their least and greatest.
 */
public final class Bench {
    private static final int ROUNDS = 7;
    private static final long WARM_UP_MILLIS = 4000;
    private static final long ROUND_MILLIS = 1000;
    private static final double CODECS_TARGET = 4;

    /** Each such property holds the class path of one build of nd4j-native. */
    private static final String PEER_PROPERTY = "peer.";

    private static final String ROW = "%-34s %10s %12s %9s %16s %7s  %s%n";

    private Bench() {}

    public static void main(String[] filters) throws IOException {
        List<Work> chosen = new ArrayList<>(List.of(Work.values()));
        chosen.removeIf(work -> filters.length > 0 && Arrays.stream(filters).noneMatch(work.label::contains));
        List<SparseBench> sparse = SparseBench.matching(filters);
        if (chosen.isEmpty() && sparse.isEmpty()) {
            System.err.println("No work matches. Give a part of one of these labels:");
            Arrays.stream(Work.values()).forEach(work -> System.err.println("  " + work.label));
            SparseBench.matching().forEach(work -> System.err.println("  " + work.label));
            System.exit(2);
        }
        System.out.printf(
                "%s, %d processors, JDK %s; median of %d rounds%n%n",
                processor(),
                Runtime.getRuntime().availableProcessors(),
                Runtime.version().feature(),
                ROUNDS);
        if (!chosen.isEmpty()) {
            runAgainstNative(chosen);
        }
        SparseBench.run(sparse);
    }

    static void printHeading(String peer) {
        System.out.printf(ROW, "work", "nd4j-rust", peer, "speed-up", "spread", "target", "peer's best");
    }

    private static void runAgainstNative(List<Work> chosen) throws IOException {
        printHeading("nd4j-native");
        Map<Work, Double> speedUps = new EnumMap<>(Work.class);
        for (Work work : chosen) {
            List<Contender> contenders = new ArrayList<>();
            try {
                start(work, contenders);
                speedUps.put(work, report(work, contenders, race(contenders)));
            } finally {
                contenders.forEach(Contender::close);
            }
        }
        reportCodecs(speedUps);
    }

    /** The codecs have a joint target too, for the geometric mean of their speed-ups. */
    private static void reportCodecs(Map<Work, Double> speedUps) {
        List<Work> codecs = Arrays.stream(Work.values())
                .filter(work -> work.label.contains("codec"))
                .collect(Collectors.toList());
        if (speedUps.keySet().containsAll(codecs)) {
            double mean = Math.exp(codecs.stream()
                            .mapToDouble(work -> Math.log(speedUps.get(work)))
                            .sum()
                    / codecs.size());
            System.out.printf(
                    ROW,
                    "codecs, geometric mean",
                    "",
                    "",
                    factor(mean),
                    "",
                    factor(CODECS_TARGET),
                    mean < CODECS_TARGET ? "BELOW TARGET" : "");
        }
    }

    /** Ours comes first. */
    private static void start(Work work, List<Contender> contenders) throws IOException {
        contenders.add(new Contender("nd4j-rust", System.getProperty("java.class.path"), false, work));
        for (String property : new TreeSet<>(System.getProperties().stringPropertyNames())) {
            if (property.startsWith(PEER_PROPERTY)) {
                String build = property.substring(PEER_PROPERTY.length());
                contenders.add(new Contender(build, System.getProperty(property), false, work));
                contenders.add(new Contender(build, System.getProperty(property), true, work));
            }
        }
    }

    /** Returns nanoseconds a call, by contender and round. */
    static double[][] race(List<Contender> contenders) throws IOException {
        // The first reply shows that a JVM has started, so that none is warmed up while others are still loading.
        for (long millis : new long[] {1, WARM_UP_MILLIS}) {
            for (Contender contender : contenders) {
                contender.time(millis);
            }
        }
        double[][] times = new double[contenders.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int turn = 0; turn < contenders.size(); turn++) {
                int next = (round + turn) % contenders.size();
                times[next][round] = contenders.get(next).time(ROUND_MILLIS);
            }
        }
        return times;
    }

    /** Returns the speed-up. */
    private static double report(Work work, List<Contender> contenders, double[][] times) {
        int best = 1;
        for (int peer = 2; peer < times.length; peer++) {
            best = median(times[peer]) < median(times[best]) ? peer : best;
        }
        return printRow(work.label, work.target, times[0], times[best], contenders.get(best).name);
    }

    /** Returns the speed-up. */
    static double printRow(String label, double target, double[] ourTimes, double[] peerTimes, String peer) {
        double[] ratios = new double[ROUNDS];
        Arrays.setAll(ratios, round -> peerTimes[round] / ourTimes[round]);
        Arrays.sort(ratios);
        System.out.printf(
                ROW,
                label,
                duration(median(ourTimes)),
                duration(median(peerTimes)),
                factor(median(ratios)),
                factor(ratios[0]) + " - " + factor(ratios[ROUNDS - 1]),
                factor(target),
                peer + (median(ratios) < target ? "  BELOW TARGET" : ""));
        return median(ratios);
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }

    private static String factor(double ratio) {
        return String.format(Locale.ROOT, ratio < 2 ? "%.2fx" : "%.1fx", ratio);
    }

    private static String duration(double nanos) {
        if (nanos < 1e3) {
            return String.format(Locale.ROOT, "%.0f ns", nanos);
        }
        return nanos < 1e6
                ? String.format(Locale.ROOT, "%.1f us", nanos / 1e3)
                : String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
    }

    private static String processor() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        List<String> lines = Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.of();
        return lines.stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }
}
