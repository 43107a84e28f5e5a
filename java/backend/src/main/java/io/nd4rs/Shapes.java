package io.nd4rs;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;

/** Helpers for shape information, beside those of ND4J's own {@code Shape}. */
public final class Shapes {
    private Shapes() {}

    /**
     * Returns whether two buffers of shape information have the same rank, shape and strides. Each may be INT or LONG. The type, order and element-wise stride that they describe do not count.
     *
     * @throws IllegalArgumentException if a buffer is of another type, or too short for its rank
     */
    public static boolean compareShapes(DataBuffer first, DataBuffer second) {
        return Arrays.equals(layoutIn(first), layoutIn(second));
    }

    private static long[] layoutIn(DataBuffer information) {
        if (information.dataType() != DataType.INT32 && information.dataType() != DataType.INT64) {
            throw new IllegalArgumentException("Shape information is INT or LONG, not " + information.dataType());
        }
        long[] words = information.asLong();
        if (words.length == 0 || words[0] < 0 || words[0] > (words.length - 1) / 2) {
            throw new IllegalArgumentException("A buffer of " + words.length
                    + " elements does not hold a rank, and a shape and strides of that rank");
        }
        return Arrays.copyOf(words, 2 * (int) words[0] + 1);
    }
}
