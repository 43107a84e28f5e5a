package io.nd4rs.gradle.checks;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A bar chart in SVG. Lengths are in pixels. */
final class SpeedUpChart {
    private static final int LEFT = 190;
    private static final int TOP = 32;
    private static final int BOTTOM = 22;
    private static final int LONGEST_BAR = 340;
    private static final int PITCH = 19;

    private static final Pattern ROW = Pattern.compile("(?m)^\\| (\\w[^|]*?) \\|[^|]+\\|[^|]+\\| ([\\d.]+)x \\(");

    private static final String CHART =
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="590" height="%s" font-family="sans-serif" font-size="12">
            <rect width="100%%" height="100%%" fill="white"/>
            <text x="%s" y="20" font-weight="bold">DL4J on nd4j-rust: speed-up over PyTorch, on two cores</text>
            %s%s</svg>
            """;

    private static final String BAR =
            """
            <text x="%1$s" y="%2$s" text-anchor="end">%3$s</text>\
            <rect x="%4$s" y="%5$s" width="%6$s" height="14" fill="#b7410e"/>\
            <text x="%7$s" y="%2$s">%8$sx</text>
            """;

    private static final String PEER_LINE =
            """
            <path d="M%1$s %2$sV%3$s" stroke="black" stroke-dasharray="2"/>
            <text x="%1$s" y="%4$s" text-anchor="middle">PyTorch</text>
            """;

    private SpeedUpChart() {}

    /** The figure is as the manual spells it. */
    private record Row(String name, String figure) {
        double speedUp() {
            return Double.parseDouble(figure);
        }
    }

    static String draw(String manual) {
        List<Row> rows = rowsIn(manual);
        // The peer's line must fit even if every bar ends before it.
        double scale = LONGEST_BAR / Math.max(1, rows.get(0).speedUp());
        String bars = IntStream.range(0, rows.size())
                .mapToObj(i -> bar(rows.get(i), TOP + PITCH * i, scale))
                .collect(Collectors.joining());
        int height = TOP + PITCH * rows.size() + BOTTOM;
        String peerLine = PEER_LINE.formatted(LEFT + Math.round(scale), TOP - 4, height - 20, height - 7);
        return CHART.formatted(height, LEFT, bars, peerLine);
    }

    /** Returns the fastest first. */
    private static List<Row> rowsIn(String manual) {
        String section = Stream.of(manual.split("(?m)^## ", -1))
                .filter(text -> text.startsWith("Real-size models"))
                .findFirst()
                .orElseThrow();
        return ROW.matcher(section)
                .results()
                .map(row -> new Row(row.group(1), row.group(2)))
                .sorted(Comparator.comparingDouble(Row::speedUp).reversed())
                .toList();
    }

    private static String bar(Row row, int y, double scale) {
        long width = Math.round(row.speedUp() * scale);
        return BAR.formatted(LEFT - 8, y + 11, row.name(), LEFT, y, width, LEFT + width + 6, row.figure());
    }
}
