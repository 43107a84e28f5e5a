package io.nd4rs.onnx;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.LongStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;

/** Where a convolution or a pooling has its windows, down and then across. A sequence counts as an image of one row. */
final class Windows {
    final long[] kernel;
    final long[] strides;
    final long[] dilations;
    final long[] before;
    final long[] after;
    final PaddingMode mode;

    private final int sides;

    private Windows(Attributes attributes, long[] kernel, String padding) {
        sides = kernel.length;
        this.kernel = pair(kernel, 1);
        strides = pair(attributes.integers("strides", repeated(1, sides)), 1);
        dilations = pair(attributes.integers("dilations", repeated(1, sides)), 1);
        long[] none = new long[2 * sides];
        long[] pads = padding.equals("NOTSET") ? attributes.integers("pads", none) : none;
        before = pair(Arrays.copyOfRange(pads, 0, pads.length / 2), 0);
        after = pair(Arrays.copyOfRange(pads, pads.length / 2, pads.length), 0);
        mode = padding.equals("SAME_UPPER") ? PaddingMode.SAME : PaddingMode.VALID;
    }

    /** There are none for a volume, nor for a padding that ND4J lacks. */
    static Optional<Windows> of(Attributes attributes, long[] kernel) {
        String padding = attributes.text("auto_pad", "NOTSET");
        boolean isKnown = padding.equals("NOTSET") || padding.equals("VALID") || padding.equals("SAME_UPPER");
        return isKnown && (kernel.length == 1 || kernel.length == 2)
                ? Optional.of(new Windows(attributes, kernel, padding))
                : Optional.empty();
    }

    private static long[] repeated(long value, int count) {
        return LongStream.generate(() -> value).limit(count).toArray();
    }

    private long[] pair(long[] given, long least) {
        if (given.length != sides || Arrays.stream(given).anyMatch(it -> it < least)) {
            throw new IllegalArgumentException(
                    Arrays.toString(given) + " does not fit a window of " + sides + " sides");
        }
        return sides == 1 ? new long[] {least, given[0]} : given;
    }

    boolean isSymmetric() {
        return Arrays.equals(before, after);
    }

    /** Gives images or weights two sides. */
    SDVariable planar(SDVariable x) {
        return sides == 1 ? x.getSameDiff().expandDims(x, 2) : x;
    }

    /** Undoes {@link #planar}. */
    SDVariable restored(SDVariable x) {
        return sides == 1 ? x.getSameDiff().squeeze(x, 2) : x;
    }

    /** Planar images. ND4J's ops pad both ends alike, so any other padding is added here, and is then 0 in these windows. */
    SDVariable padded(SDVariable x, double value) {
        if (isSymmetric()) {
            return planar(x);
        }
        long[] pads = {0, 0, before[0], before[1], 0, 0, after[0], after[1]};
        Arrays.fill(before, 0);
        Arrays.fill(after, 0);
        return PadSpellings.filled(planar(x), pads, value);
    }
}
