package io.nd4rs.conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** A window in one to three dimensions with the two data formats: a convolution's arguments and shapes. */
final class Sliding {
    static final long VALID = 0;
    static final long SAME = 1;
    static final long CAUSAL = 2;

    /** Kernel, stride, padding and dilation for three axes, of which fewer dimensions take the last. */
    private static final long[][][] WINDOWS = {
        {{2, 2, 3}, {1, 1, 1}, {0, 0, 0}, {1, 1, 1}},
        {{2, 3, 2}, {2, 1, 2}, {1, 0, 1}, {1, 1, 2}},
        {{3, 2, 3}, {1, 2, 3}, {0, 1, 2}, {1, 2, 1}},
    };

    private static final long[] SIDES = {3, 4, 5};

    final boolean channelsLast;

    private final int dimensions;
    private final long[][] window;
    private final long mode;
    private final int weightsFormat;

    private Sliding(int dimensions, long[][] window, long mode, boolean channelsLast, int weightsFormat) {
        this.dimensions = dimensions;
        this.window = window.clone();
        this.mode = mode;
        this.channelsLast = channelsLast;
        this.weightsFormat = weightsFormat;
    }

    /** In each mode, every window and every format of the weights meets both formats of the images. */
    static List<Sliding> variety(int dimensions, long... modes) {
        List<Sliding> all = new ArrayList<>();
        for (long mode : modes) {
            for (int i = 0; i < 2 * WINDOWS.length; i++) {
                all.add(new Sliding(dimensions, WINDOWS[i / 2], mode, i % 2 == 1, (int) (i + mode) % 3));
            }
        }
        return all;
    }

    private LongStream own(long[] values) {
        return Arrays.stream(values).skip(values.length - dimensions);
    }

    /** Returns the window's arguments and the mode, followed by {@code more}. */
    long[] window(long... more) {
        LongStream settings = Arrays.stream(window).flatMapToLong(this::own);
        return joined(settings, LongStream.of(mode), LongStream.of(more));
    }

    long[] convolution() {
        return window(formats());
    }

    long[] formats() {
        return new long[] {channelsLast ? 1 : 0, weightsFormat};
    }

    long[] pooling(long extra) {
        return window(extra, channelsLast ? 1 : 0);
    }

    long[] images(long examples, long channels) {
        return channelsLast
                ? joined(LongStream.of(examples), own(SIDES), LongStream.of(channels))
                : joined(LongStream.of(examples, channels), own(SIDES));
    }

    long[] weights(long channels, long filters) {
        return weights(own(window[0]), channels, filters);
    }

    long[] pointwiseWeights(long channels, long filters) {
        return weights(LongStream.of(1, 1), channels, filters);
    }

    private long[] weights(LongStream kernel, long channels, long filters) {
        switch (weightsFormat) {
            case 0:
                return joined(kernel, LongStream.of(channels, filters));
            case 1:
                return joined(LongStream.of(filters, channels), kernel);
            default:
                return joined(LongStream.of(filters), kernel, LongStream.of(channels));
        }
    }

    private static long[] joined(LongStream... parts) {
        return Arrays.stream(parts).flatMapToLong(part -> part).toArray();
    }

    @Override
    public String toString() {
        return Arrays.toString(window()) + (channelsLast ? " channels last" : " channels first") + ", weights "
                + weightsFormat;
    }
}
