package io.nd4rs.benchmarks;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.BarnesEdgeForces;
import org.nd4j.linalg.api.ops.impl.nlp.CbowRound;
import org.nd4j.linalg.api.ops.impl.nlp.SkipGramRound;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Word2vec and t-SNE. Words follow Zipf's law, and the ops may use every processor. */
final class EmbeddingWork {
    private static final int WORDS = 20_000;
    private static final int WIDTH = 100;
    private static final int BATCH = 512;
    private static final int PATH = 12;
    private static final int CONTEXT = 8;
    private static final int NEGATIVES = 5;
    private static final int TABLE = 100_000;
    private static final int THREADS = Runtime.getRuntime().availableProcessors();

    private final Random random = new Random(1);
    private final INDArray none = Nd4j.empty(DataType.FLOAT);
    private final INDArray sigmoids = Transforms.sigmoid(Nd4j.linspace(DataType.FLOAT, -6, 12.0 / TABLE, TABLE));
    private final INDArray unigrams = words(TABLE).castTo(DataType.FLOAT);
    private final INDArray codes = Nd4j.rand(BATCH, PATH).gt(0.5).castTo(DataType.INT8);
    private final INDArray seeds = Nd4j.createFromArray(random.longs(BATCH).toArray());

    /** So small that one batch can repeat for ever without making its nodes sure, and so cheap. */
    private final INDArray rates = Nd4j.valueArrayOf(new long[] {BATCH}, 1e-7, DataType.DOUBLE);

    static List<Work> all() {
        return List.of(
                new Work(Group.EMBEDDING, "skipgram", () -> new EmbeddingWork().skipGram()),
                new Work(Group.EMBEDDING, "cbow", () -> new EmbeddingWork().bagOfWords()),
                new Work(Group.EMBEDDING, "t-SNE-forces", () -> new EmbeddingWork().edgeForces()));
    }

    private int word() {
        return (int) Math.pow(WORDS, random.nextDouble()) - 1;
    }

    private INDArray words(int count) {
        return Nd4j.createFromArray(IntStream.generate(this::word).limit(count).toArray());
    }

    private static INDArray weights() {
        return Nd4j.rand(WORDS, WIDTH).subi(0.5).divi(10);
    }

    Supplier<?> skipGram() {
        INDArray paths = words(BATCH * PATH).reshape(BATCH, PATH);
        SkipGramRound round = new SkipGramRound(
                words(BATCH),
                words(BATCH),
                weights(),
                weights(),
                weights(),
                sigmoids,
                unigrams,
                NEGATIVES,
                paths,
                codes,
                rates,
                seeds,
                none,
                false,
                THREADS);
        return () -> Nd4j.exec(round);
    }

    Supplier<?> bagOfWords() {
        INDArray contexts = words(BATCH * CONTEXT).reshape(BATCH, CONTEXT);
        INDArray paths = words(BATCH * PATH).reshape(BATCH, PATH);
        CbowRound round = new CbowRound(
                words(BATCH),
                contexts,
                Nd4j.zerosLike(contexts),
                words(BATCH),
                weights(),
                weights(),
                weights(),
                sigmoids,
                unigrams,
                paths,
                codes,
                NEGATIVES,
                rates,
                seeds,
                none,
                Nd4j.empty(DataType.INT32),
                true,
                THREADS);
        return () -> Nd4j.exec(round);
    }

    Supplier<?> edgeForces() {
        int points = 5000;
        int neighbours = 90;
        INDArray starts = Nd4j.createFromArray(
                IntStream.rangeClosed(0, points).map(i -> i * neighbours).toArray());
        INDArray columns = Nd4j.createFromArray(
                random.ints((long) points * neighbours, 0, points).toArray());
        INDArray affinities = Nd4j.rand(DataType.FLOAT, columns.length());
        BarnesEdgeForces forces =
                new BarnesEdgeForces(starts, columns, affinities, Nd4j.rand(points, 2), points, Nd4j.zeros(points, 2));
        return () -> Nd4j.exec(forces);
    }
}
