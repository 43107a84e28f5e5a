package io.nd4rs.conformance;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.NesterovsUpdater;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * A DL4J model and a SameDiff graph, each saved with its updater's state after one step. Both compute y = 2x from x = 1
 * with a label of 1, so each weight's gradient is 2, its momentum -0.5 and its step -0.75.
 */
final class StoredModels {
    private StoredModels() {}

    static List<StoredSample> all() {
        return List.of(
                new StoredSample(
                        "model.zip",
                        StoredModels::saveNetwork,
                        StoredModels::openNetwork,
                        List.of(row(1.25f, -0.75f), row(-0.5f, -0.5f), row(0.5f))),
                new StoredSample(
                        "graph.fb",
                        StoredModels::saveGraph,
                        StoredModels::openGraph,
                        List.of(row(1.25f), row(-0.5f), row(1.25f), row(0.5f))));
    }

    private static INDArray row(float... values) {
        return Nd4j.createFromArray(values).reshape(1, -1);
    }

    private static Nesterovs updater() {
        return new Nesterovs(0.25, 0.5);
    }

    private static void saveNetwork(Path file) throws IOException {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .updater(updater())
                .list(new OutputLayer.Builder(LossFunction.MSE)
                        .activation(Activation.IDENTITY)
                        .nIn(1)
                        .nOut(1)
                        .build())
                .build());
        network.init(row(2, 0), true);
        network.fit(row(1), row(1));
        ModelSerializer.writeModel(network, file.toFile(), true);
    }

    private static List<INDArray> openNetwork(Path file) throws IOException {
        MultiLayerNetwork network = ModelSerializer.restoreMultiLayerNetwork(file.toFile(), true);
        return List.of(
                network.params().reshape(1, -1),
                network.getUpdater().getStateViewArray().reshape(1, -1),
                network.output(row(1)));
    }

    private static void saveGraph(Path file) {
        SameDiff graph = SameDiff.create();
        SDVariable y = graph.placeHolder("x", DataType.FLOAT, -1, 1).mmul("y", graph.var("w", row(2)));
        graph.loss.meanSquaredError("loss", graph.placeHolder("label", DataType.FLOAT, -1, 1), y, null);
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(updater())
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("label")
                .build());
        graph.fit(new DataSet(row(1), row(1)));
        graph.save(file.toFile(), true);
    }

    private static List<INDArray> openGraph(Path file) {
        SameDiff graph = SameDiff.load(file.toFile(), true);
        Map<String, INDArray> inputs = Map.of("x", row(1), "label", row(1));
        return List.of(
                graph.getVariable("w").getArr(),
                ((NesterovsUpdater) graph.getUpdaterMap().get("w")).getV().reshape(1, -1),
                graph.outputSingle(inputs, "y"),
                graph.calculateGradients(inputs, "w").get("w"));
    }
}
