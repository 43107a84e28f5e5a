package io.nd4rs.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints results. A speed-up is the median of the rounds' ratios, and its spread their least and greatest. */
final class Table {
    private static final String ROW = "%-36s %10s %10s %9s %16s %7s  %s%n";
    private static final double LOSS_TOLERANCE = 0.05;

    private Table() {}

    static void printHeading(String peer) {
        System.out.printf(ROW, "work", "nd4j-rust", peer, "speed-up", "spread", "target", "against");
    }

    /** Returns the speed-up. */
    static double printRow(String label, double target, double[] ourTimes, double[] peerTimes, String peer) {
        double[] ratios = sortedRatios(ourTimes, peerTimes);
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

    static double[] sortedRatios(double[] ourTimes, double[] peerTimes) {
        double[] ratios = new double[ourTimes.length];
        Arrays.setAll(ratios, round -> peerTimes[round] / ourTimes[round]);
        Arrays.sort(ratios);
        return ratios;
    }

    /** Prints nothing if there are no speed-ups. */
    static void printMean(Group group, double target, List<Double> speedUps, String peer) {
        if (!speedUps.isEmpty()) {
            double mean = geometricMean(speedUps);
            String label = group.label + ": geometric mean of " + speedUps.size();
            System.out.printf(ROW, label, "", "", factor(mean), "", factor(target), peer + verdict(mean < target));
        }
    }

    static double geometricMean(List<Double> speedUps) {
        return Math.exp(speedUps.stream().mapToDouble(Math::log).average().orElseThrow());
    }

    static void printLoss(double ours, double theirs) {
        boolean agrees = Math.abs(ours / theirs - 1) <= LOSS_TOLERANCE;
        printNote(!agrees, "loss %.4f against %.4f", ours, theirs);
    }

    static void printMemory(String measure, double ourBytes, double theirBytes) {
        printNote(ourBytes > theirBytes, "%s %.0f MB against %.0f MB", measure, ourBytes / 1e6, theirBytes / 1e6);
    }

    static void printNote(boolean misses, String format, Object... values) {
        System.out.println("    " + String.format(Locale.ROOT, format, values) + verdict(misses));
    }

    private static String verdict(boolean misses) {
        return misses ? "  MISSES ITS TARGET" : "";
    }

    static String factor(double ratio) {
        return Double.isNaN(ratio) ? "" : String.format(Locale.ROOT, ratio < 2 ? "%.2fx" : "%.1fx", ratio);
    }

    static String duration(double nanos) {
        if (nanos < 1e3) {
            return String.format(Locale.ROOT, "%.0f ns", nanos);
        }
        return nanos < 1e6
                ? String.format(Locale.ROOT, "%.1f us", nanos / 1e3)
                : String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
    }
}
