package io.nd4rs.benchmarks;

import io.nd4rs.examples.LeNet;
import java.util.function.Supplier;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** What is timed. Each kind is written against nd4j-api alone, so the very same code runs on both backends. */
enum Work {
    LENET_STEP("LeNet training step, batch 64", 4, Work::leNetStep),
    SMALL_ADDI("addi, 3x7", 30, () -> {
        INDArray a = Nd4j.rand(3, 7);
        INDArray b = Nd4j.rand(3, 7);
        return () -> a.addi(b);
    }),
    SMALL_ADD("add, 3x7", 30, () -> {
        INDArray a = Nd4j.rand(3, 7);
        INDArray b = Nd4j.rand(3, 7);
        return () -> a.add(b);
    }),
    SMALL_SUM("sumNumber, 3x7", 30, () -> Nd4j.rand(3, 7)::sumNumber),
    SKIP_GRAM("embedding skipgram, batch 512", 1, () -> new EmbeddingWork().skipGram()),
    BAG_OF_WORDS("embedding cbow, batch 512", 1, () -> new EmbeddingWork().bagOfWords()),
    WORD2VEC("embedding Word2Vec, 50,000 words", 1, () -> new EmbeddingWork().wholeModel()),
    EDGE_FORCES("embedding t-SNE forces, 5,000 points", 1, () -> new EmbeddingWork().edgeForces()),
    THRESHOLD_ENCODE("codec thresholdEncode, 4M", 1.2, () -> codecs().thresholdEncode()),
    THRESHOLD_DECODE("codec thresholdDecode, 4M", 1.2, () -> codecs().thresholdDecode()),
    BITMAP_ENCODE("codec bitmapEncode, 4M", 1.2, () -> codecs().bitmapEncode()),
    BITMAP_DECODE("codec bitmapDecode, 4M", 1.2, () -> codecs().bitmapDecode());

    private static final int BATCHES = 8;

    final String label;

    /** The speed-up that the project holds itself to. */
    final double target;

    /** Makes the operands, and returns one call of the work. */
    @SuppressWarnings("ImmutableEnumChecker")
    final Supplier<Supplier<?>> setUp;

    Work(String label, double target, Supplier<Supplier<?>> setUp) {
        this.label = label;
        this.target = target;
        this.setUp = setUp;
    }

    private static CodecWork codecs() {
        return new CodecWork(4_000_000);
    }

    /** Noise with arbitrary labels, which is too much to memorise quickly: gradients keep an ordinary size. */
    private static Supplier<?> leNetStep() {
        MultiLayerNetwork network = LeNet.create(1);
        DataSet[] batches = new DataSet[BATCHES];
        for (int i = 0; i < BATCHES; i++) {
            INDArray labels = Nd4j.zeros(LeNet.BATCH, LeNet.CLASSES);
            for (int row = 0; row < LeNet.BATCH; row++) {
                labels.putScalar(row, Nd4j.getRandom().nextInt(LeNet.CLASSES), 1);
            }
            batches[i] = new DataSet(Nd4j.rand(LeNet.BATCH, LeNet.SIDE * LeNet.SIDE), labels);
        }
        return () -> {
            network.fit(batches[network.getIterationCount() % BATCHES]);
            return network.score();
        };
    }
}
