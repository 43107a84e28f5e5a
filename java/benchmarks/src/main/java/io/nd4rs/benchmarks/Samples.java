package io.nd4rs.benchmarks;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Made-up batches. They have something to learn and something that cannot be, so gradients keep an ordinary size. */
final class Samples {
    private static final long SEED = 1;

    /** A pattern for each of a thousand classes of images would be larger than their network. */
    private static final int MOST_PATTERNS = 10;

    private Samples() {}

    static <T> List<T> several(int count, Supplier<T> next) {
        return Stream.generate(next).limit(count).collect(Collectors.toList());
    }

    /** Each row is its class's pattern under noise, and a quarter of the labels are drawn anew. */
    static List<DataSet> batches(int count, int rows, int features, int classes) {
        Random random = new Random(SEED);
        INDArray patterns = Nd4j.rand(Math.min(classes, MOST_PATTERNS), features);
        return several(count, () -> {
            int[] kinds = random.ints(rows, 0, patterns.rows()).toArray();
            int[] labels = IntStream.of(kinds)
                    .map(kind -> random.nextInt(4) == 0 ? random.nextInt(classes) : kind)
                    .toArray();
            INDArray noisy = patterns.getRows(kinds).add(Nd4j.rand(rows, features));
            return new DataSet(noisy.muli(0.5), oneHot(classes, labels));
        });
    }

    /** The same, as square images of three channels in NCHW. */
    static List<DataSet> images(int count, int rows, int side, int classes) {
        List<DataSet> batches = batches(count, rows, 3 * side * side, classes);
        batches.forEach(batch -> batch.setFeatures(batch.getFeatures().reshape('c', rows, 3, side, side)));
        return batches;
    }

    /** Each letter's label is one of the three after it. */
    static List<DataSet> texts(int count, int rows, int length, int alphabet) {
        Random random = new Random(SEED);
        return several(count, () -> {
            int[] letters = random.ints((long) rows * length, 0, alphabet).toArray();
            int[] labels = IntStream.of(letters)
                    .map(letter -> (letter + 1 + random.nextInt(3)) % alphabet)
                    .toArray();
            return new DataSet(series(letters, rows, alphabet), series(labels, rows, alphabet));
        });
    }

    /** Each row is a text of tokens by their numbers, and its class is its first token's remainder. */
    static List<DataSet> tokens(int count, int rows, int length, int vocabulary, int classes) {
        Random random = new Random(SEED);
        return several(count, () -> {
            long[] tokens = random.longs((long) rows * length, 0, vocabulary).toArray();
            int[] labels = IntStream.range(0, rows)
                    .map(row -> (int) (tokens[row * length] % classes))
                    .toArray();
            return new DataSet(Nd4j.createFromArray(tokens).reshape(rows, length), oneHot(classes, labels));
        });
    }

    private static INDArray series(int[] letters, int rows, int alphabet) {
        return oneHot(alphabet, letters)
                .dup('c')
                .reshape(rows, -1, alphabet)
                .permute(0, 2, 1)
                .dup('f');
    }

    private static INDArray oneHot(int classes, int... chosen) {
        return Nd4j.eye(classes).castTo(DataType.FLOAT).getRows(chosen);
    }
}
