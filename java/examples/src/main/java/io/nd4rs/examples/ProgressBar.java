package io.nd4rs.examples;

import java.io.PrintStream;
import java.util.Locale;

/** One line that redraws itself for each per cent of the work. */
final class ProgressBar {
    private static final int WIDTH = 40;

    private final PrintStream out;
    private final long total;
    private long shownPercent = -1;

    ProgressBar(PrintStream out, long total) {
        this.out = out;
        this.total = total;
    }

    void show(long done, String note) {
        long percent = 100 * done / total;
        if (percent != shownPercent) {
            shownPercent = percent;
            String bar = "#".repeat((int) (WIDTH * done / total));
            out.printf(Locale.ROOT, "\r[%-" + WIDTH + "s] %3d%%  %s ", bar, percent, note);
            if (done == total) {
                out.println();
            }
            out.flush();
        }
    }
}
