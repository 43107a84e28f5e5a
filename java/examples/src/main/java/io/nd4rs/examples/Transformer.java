package io.nd4rs.examples;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** One transformer block in plain SameDiff. It learns to reverse a sequence of digits, which takes attention. */
public final class Transformer {
    /** How digits come in, and pick their rows of the embedding table. */
    public enum Digits {
        /** As integers, for {@code gather}. */
        INDICES,
        /** As one-hot rows, for a product. That also trains on nd4j-native, whose gradient of {@code gather} is wrong. */
        ONE_HOT
    }

    /** The name of the input, which has a digit for each place of each sequence. */
    public static final String DIGITS = "digits";

    /** The name of the output, which has a row for each digit. */
    public static final String LOGITS = "logits";

    /** The name of the labels, which are one-hot rows. */
    public static final String ANSWERS = "answers";

    public static final String LOSS = "loss";

    private static final int BASE = 10;
    private static final int LENGTH = 6;
    private static final int WIDTH = 32;
    private static final int HEADS = 4;
    private static final int BATCH = 32;

    private final SameDiff graph = SameDiff.create();
    private final int length;
    private final int width;

    private Transformer(int length, int width) {
        this.length = length;
        this.width = width;
    }

    /** Returns a graph that is ready for {@link SameDiff#fit(DataSet)}. */
    public static SameDiff create(long seed) {
        return create(seed, Digits.INDICES, LENGTH, WIDTH);
    }

    /** Returns a graph for sequences of this length, with so many features at each place. */
    public static SameDiff create(long seed, Digits form, int length, int width) {
        Nd4j.getRandom().setSeed(seed);
        return new Transformer(length, width).build(form);
    }

    private SameDiff build(Digits form) {
        SDVariable answers = graph.placeHolder(ANSWERS, DataType.FLOAT, -1, BASE);
        SDVariable x = embedded(form)
                .reshape(-1, length, width)
                .add(weights("places", BASE, length, width))
                .reshape(-1, width);
        x = x.add(attention(normalised("before attention", x)));
        SDVariable hidden = graph.nn.relu(dense("widening", normalised("before widening", x), width, 2 * width), 0);
        x = x.add(dense("narrowing", hidden, 2 * width, width));
        SDVariable logits = dense("readout", x, width, BASE).rename(LOGITS);
        graph.setLossVariables(graph.loss.softmaxCrossEntropy(LOSS, answers, logits, null));
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(1e-2))
                .dataSetFeatureMapping(DIGITS)
                .dataSetLabelMapping(ANSWERS)
                .build());
        return graph;
    }

    private SDVariable embedded(Digits form) {
        if (form == Digits.ONE_HOT) {
            return dense("embedding", graph.placeHolder(DIGITS, DataType.FLOAT, -1, BASE), BASE, width);
        }
        return graph.gather(weights("embedding", BASE, BASE, width), graph.placeHolder(DIGITS, DataType.INT32, -1), 0);
    }

    /** ND4J's attention takes and gives [sequence, feature, place]. */
    private SDVariable attention(SDVariable rows) {
        SDVariable x = rows.reshape(-1, length, width).permute(0, 2, 1);
        SDVariable queries = weights("queries", width, HEADS, width / HEADS, width);
        SDVariable keys = weights("keys", width, HEADS, width / HEADS, width);
        SDVariable values = weights("values", width, HEADS, width / HEADS, width);
        SDVariable mixing = weights("mixing", width, width, width);
        return graph.nn
                .multiHeadDotProductAttention(x, x, x, queries, keys, values, mixing, null, true)
                .permute(0, 2, 1)
                .reshape(-1, width);
    }

    private SDVariable normalised(String name, SDVariable rows) {
        SDVariable gain = graph.var(name + " gain", Nd4j.ones(DataType.FLOAT, width));
        return graph.nn.layerNorm(rows, gain, bias(name, width), true, 1);
    }

    private SDVariable dense(String name, SDVariable rows, int inputs, int outputs) {
        return rows.mmul(weights(name, inputs, inputs, outputs)).add(bias(name, outputs));
    }

    private SDVariable weights(String name, int fanIn, long... shape) {
        return graph.var(name, Nd4j.randn(DataType.FLOAT, shape).divi(Math.sqrt(fanIn)));
    }

    private SDVariable bias(String name, int size) {
        return graph.var(name + " bias", Nd4j.zeros(DataType.FLOAT, size));
    }

    /** Returns random sequences, labelled with their reversals. */
    public static DataSet batch(Random random) {
        return batch(random, Digits.INDICES, BATCH, LENGTH);
    }

    public static DataSet batch(Random random, Digits form, int sequences, int length) {
        int[] digits = random.ints((long) sequences * length, 0, BASE).toArray();
        int[] reversed = IntStream.range(0, digits.length)
                .map(i -> digits[i / length * length + length - 1 - i % length])
                .toArray();
        INDArray oneHot = Nd4j.eye(BASE).castTo(DataType.FLOAT);
        INDArray features = form == Digits.ONE_HOT ? oneHot.getRows(digits) : Nd4j.createFromArray(digits);
        return new DataSet(features, oneHot.getRows(reversed));
    }

    private static INDArray predictions(SameDiff graph, DataSet batch) {
        return graph.outputSingle(Map.of(DIGITS, batch.getFeatures()), LOGITS).argMax(1);
    }

    /** Returns the share of a batch's digits that the graph gets right. */
    static double accuracy(SameDiff graph, DataSet batch) {
        INDArray isRight = predictions(graph, batch).eq(batch.getLabels().argMax(1));
        return isRight.castTo(DataType.DOUBLE).meanNumber().doubleValue();
    }

    private static String firstSequence(INDArray digits) {
        return Arrays.toString(Arrays.copyOf(digits.toIntVector(), LENGTH));
    }

    public static void main(String[] args) {
        SameDiff graph = create(1);
        Random random = new Random(1);
        DataSet unseen = batch(random);
        for (int step = 1; step <= 40; step++) {
            graph.fit(batch(random));
            if (step % 5 == 0) {
                System.out.printf(Locale.ROOT, "Batch %3d: %.1f%% right%n", step, 100 * accuracy(graph, unseen));
            }
        }
        System.out.println(
                firstSequence(unseen.getFeatures()) + " becomes " + firstSequence(predictions(graph, unseen)));
    }
}
