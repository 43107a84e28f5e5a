package example;

import java.util.Arrays;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A DL4J program that names no backend. */
public final class Xor {
    private Xor() {}

    public static void main(String[] args) {
        System.out.println(Arrays.toString(learn()) + " on " + Nd4j.getBackend().getClass().getName());
    }

    static int[] learn() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.05))
                .list(
                        new DenseLayer.Builder().nIn(2).nOut(8).activation(Activation.TANH).build(),
                        new OutputLayer.Builder().nIn(8).nOut(2).activation(Activation.SOFTMAX).build())
                .build());
        network.init();
        INDArray inputs = Nd4j.create(new float[][] {{0, 0}, {0, 1}, {1, 0}, {1, 1}});
        INDArray labels = Nd4j.create(new float[][] {{1, 0}, {0, 1}, {0, 1}, {1, 0}});
        for (int step = 0; step < 200; step++) {
            network.fit(inputs, labels);
        }
        return network.predict(inputs);
    }
}
