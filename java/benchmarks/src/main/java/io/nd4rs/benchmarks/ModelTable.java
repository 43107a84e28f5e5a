package io.nd4rs.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The models' results in Markdown, to paste into docs/performance.md, from which the README's chart is drawn. */
final class ModelTable {
    private static final String HEADING = "| Model | nd4j-rust | PyTorch | Speed-up | PyTorch's layout"
            + " | Peak MB, ours and theirs | Growth in MB, ours and theirs |\n|---|--:|--:|--:|---|--:|--:|";

    private final List<String> rows = new ArrayList<>();
    private final List<String> rowsJudgedAlone = new ArrayList<>();
    private final List<Double> speedUps = new ArrayList<>();

    /** What one process measured. */
    static final class Side {
        final double[] times;
        final double peakBytes;
        final double grownBytes;

        /** Takes the rounds' times, and a worker's reply to {@code memory}. */
        Side(double[] times, double[] memory) {
            this.times = times;
            this.peakBytes = memory[1];
            this.grownBytes = memory[1] - memory[0];
        }
    }

    void add(RealModel model, Side ours, Side theirs, String layout) {
        double[] ratios = Table.sortedRatios(ours.times, theirs.times);
        double speedUp = Race.median(ratios);
        boolean isAlone = model.isJudgedAlone();
        if (!isAlone) {
            speedUps.add(speedUp);
        }
        String figure = marked(Table.factor(speedUp), isAlone && speedUp < model.target());
        String spread = Table.factor(ratios[0]) + " to " + Table.factor(ratios[ratios.length - 1]);
        (isAlone ? rowsJudgedAlone : rows)
                .add(row(
                        model.title() + (isAlone ? ", with a target of " + model.target() + "x" : ""),
                        Table.duration(Race.median(ours.times)),
                        Table.duration(Race.median(theirs.times)),
                        figure + " (" + spread.replace("x", "") + ")",
                        layout,
                        model.trains ? megabytes(ours.peakBytes, theirs.peakBytes) : "",
                        model.trains ? megabytes(ours.grownBytes, theirs.grownBytes) : ""));
    }

    private static String megabytes(double ours, double theirs) {
        String ourFigure = String.format(Locale.ROOT, "%.0f", ours / 1e6);
        return String.format(Locale.ROOT, "%s, %.0f", marked(ourFigure, ours > theirs), theirs / 1e6);
    }

    void print() {
        System.out.println("\n" + HEADING);
        rows.forEach(System.out::println);
        if (rows.size() > 1) {
            printSummary("Geometric mean", Table.geometricMean(speedUps), Group.MODELS.targetAgainstTorch);
            printSummary("Worst", Collections.min(speedUps), Group.MODELS.floor);
        }
        rowsJudgedAlone.forEach(System.out::println);
    }

    private static void printSummary(String name, double speedUp, double target) {
        String figure = marked(Table.factor(speedUp), speedUp < target);
        System.out.println(row(name + ", with a target of " + target + "x", "", "", figure, "", "", ""));
    }

    private static String marked(String figure, boolean missesItsTarget) {
        return missesItsTarget ? "**" + figure + "**" : figure;
    }

    private static String row(String... cells) {
        return ("| " + String.join(" | ", cells) + " |").replace("  ", " ");
    }
}
