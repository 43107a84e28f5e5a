package io.nd4rs.examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** An LSTM that learns to predict a text's next character, in plain Deeplearning4j. */
public final class CharacterLstm {
    /** From Edward Lear's "The Owl and the Pussy-Cat" (1871). */
    private static final String VERSE = String.join(
            "\n",
            "The Owl and the Pussy-cat went to sea",
            "In a beautiful pea-green boat,",
            "They took some honey, and plenty of money,",
            "Wrapped up in a five-pound note.",
            "The Owl looked up to the stars above,",
            "And sang to a small guitar.");

    private static final int BATCH = 16;

    /** The number of characters in one training example. */
    private static final int WINDOW = 32;

    private final int[] text;
    private final int[] alphabet;
    private final Random random;
    private final MultiLayerNetwork network;

    CharacterLstm(String text, int units, long seed) {
        this.text = text.codePoints().toArray();
        if (this.text.length <= WINDOW) {
            throw new IllegalArgumentException("The text needs more than " + WINDOW + " characters");
        }
        alphabet = text.codePoints().distinct().sorted().toArray();
        random = new Random(seed);
        network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(seed)
                .weightInit(WeightInit.XAVIER)
                .updater(new Adam(2e-2))
                .list()
                .layer(new LSTM.Builder()
                        .nOut(units)
                        .activation(Activation.TANH)
                        .build())
                .layer(new RnnOutputLayer.Builder(LossFunction.MCXENT)
                        .nOut(alphabet.length)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.recurrent(alphabet.length))
                .build());
        network.init();
    }

    /** Trains on one batch of passages, and returns the loss for each character. */
    double learn() {
        int[] starts = random.ints(BATCH, 0, text.length - WINDOW).toArray();
        network.fit(passages(starts, 0), passages(starts, 1));
        return network.score() / WINDOW;
    }

    private INDArray passages(int[] starts, int shift) {
        return encoded(Arrays.stream(starts)
                .mapToObj(start -> Arrays.copyOfRange(text, start + shift, start + shift + WINDOW))
                .toArray(int[][]::new));
    }

    /** Returns passages of one length as one-hot vectors: [passage, character, time]. */
    private INDArray encoded(int[]... passages) {
        INDArray encoded = Nd4j.zeros(DataType.FLOAT, passages.length, alphabet.length, passages[0].length);
        for (int row = 0; row < passages.length; row++) {
            for (int time = 0; time < passages[row].length; time++) {
                encoded.putScalar(row, Arrays.binarySearch(alphabet, passages[row][time]), time, 1);
            }
        }
        return encoded;
    }

    /** Reads the text's first {@code given} characters, and then adds the likeliest next one until there are enough. */
    String write(int given, int length) {
        int[] written = Arrays.copyOf(text, length);
        network.rnnClearPreviousState();
        for (int place = 1; place < length; place++) {
            INDArray chances = network.rnnTimeStep(encoded(new int[] {written[place - 1]}));
            if (place >= given) {
                written[place] = alphabet[chances.argMax(1).getInt(0)];
            }
        }
        return new String(written, 0, length);
    }

    /** Takes the name of a UTF-8 text file, or else learns a verse. */
    public static void main(String[] args) throws IOException {
        CharacterLstm model = new CharacterLstm(args.length > 0 ? Files.readString(Path.of(args[0])) : VERSE, 128, 1);
        for (int batch = 1; batch <= 300; batch++) {
            double loss = model.learn();
            if (batch % 50 == 0) {
                System.out.printf(Locale.ROOT, "Batch %3d: loss %.3f%n", batch, loss);
            }
        }
        System.out.println(model.write(16, VERSE.length()));
    }
}
