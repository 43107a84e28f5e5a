package io.nd4rs.conformance;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.weights.WeightInitXavier;
import org.deeplearning4j.zoo.model.ResNet50;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What the zoo's ResNet50, with seeded weights, makes of seeded images. */
public final class ResNetOutputs {
    static final String FILE = "outputs";

    private static final int CLASSES = 1000;

    private ResNetOutputs() {}

    /** The probabilities and the features under them are scaled to a mean of 1, so that a tolerance is relative. */
    static Outcome compute() {
        ComputationGraph network = ResNet50.builder()
                .seed(7)
                .numClasses(CLASSES)
                .weightInit(new WeightInitXavier())
                .build()
                .init();
        Nd4j.getRandom().setSeed(8);
        Map<String, INDArray> activations = network.feedForward(Nd4j.rand(DataType.FLOAT, 2, 3, 224, 224), false);
        INDArray features = activations.get("avgpool");
        return Outcome.of(
                List.of(activations.get("output").mul(CLASSES), features.div(features.meanNumber())), List.of());
    }

    /** Writes the outcome in the given folder. */
    public static void main(String[] args) throws IOException {
        System.out.println(Nd4j.getBackend().getClass().getSimpleName());
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[0], FILE)))) {
            out.writeObject(compute());
        }
        System.exit(0);
    }
}
