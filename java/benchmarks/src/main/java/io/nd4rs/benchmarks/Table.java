package io.nd4rs.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints results. A speed-up is the median of the rounds' ratios, and its spread their least and greatest. */
final class Table {
    private static final String ROW = "%-36s %10s %10s %9s %16s %7s  %s%n";

    private Table() {}

    static void printHeading(String peer) {
        System.out.printf(ROW, "work", "nd4j-rust", peer, "speed-up", "spread", "target", "against");
    }

    /** Returns the speed-up. */
    static double printRow(String label, double target, double[] ourTimes, double[] peerTimes, String peer) {
        double[] ratios = new double[ourTimes.length];
        Arrays.setAll(ratios, round -> peerTimes[round] / ourTimes[round]);
        Arrays.sort(ratios);
        double speedUp = Race.median(ratios);
        System.out.printf(
                ROW,
                label,
                duration(Race.median(ourTimes)),
                duration(Race.median(peerTimes)),
                factor(speedUp),
                factor(ratios[0]) + " - " + factor(ratios[ratios.length - 1]),
                factor(target),
                peer + verdict(speedUp < target));
        return speedUp;
    }

    /** Prints nothing if there are no speed-ups. */
    static void printMean(Group group, double target, List<Double> speedUps, String peer) {
        speedUps.stream().mapToDouble(Math::log).average().ifPresent(log -> {
            double mean = Math.exp(log);
            String label = group.label + ": geometric mean of " + speedUps.size();
            System.out.printf(ROW, label, "", "", factor(mean), "", factor(target), peer + verdict(mean < target));
        });
    }

    static void printNote(boolean misses, String format, Object... values) {
        System.out.println("    " + String.format(Locale.ROOT, format, values) + verdict(misses));
    }

    private static String verdict(boolean misses) {
        return misses ? "  MISSES ITS TARGET" : "";
    }

    private static String factor(double ratio) {
        return Double.isNaN(ratio) ? "" : String.format(Locale.ROOT, ratio < 2 ? "%.2fx" : "%.1fx", ratio);
    }

    private static String duration(double nanos) {
        if (nanos < 1e3) {
            return String.format(Locale.ROOT, "%.0f ns", nanos);
        }
        return nanos < 1e6
                ? String.format(Locale.ROOT, "%.1f us", nanos / 1e3)
                : String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
    }
}
