package io.nd4rs.conformance;

import java.io.IOException;
import java.nio.file.Path;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Nesterovs;

/** nd4j-native's side of an exchange of a model that is part of the way through its training. */
public final class ModelExchange {
    static final String OURS = "ours.zip";

    /** Our model as the peer restored it. */
    static final String ECHOED = "echoed.zip";

    /** Our model after the peer has trained it further. */
    static final String RESUMED = "resumed.zip";

    static final String PEERS = "peers.zip";

    private ModelExchange() {}

    static DataSet data() {
        Nd4j.getRandom().setSeed(1);
        return new DataSet(
                Nd4j.rand(DataType.FLOAT, TrainingCases.EXAMPLES, 2, 6, 6),
                TrainingCases.oneHot(TrainingCases.EXAMPLES, TrainingCases.CLASSES));
    }

    /** Its two updaters have state, and Adam's step also depends on the count of iterations. */
    static MultiLayerNetwork started() {
        MultiLayerNetwork network = new MultiLayerNetwork(TrainingCases.settings()
                .list(
                        new ConvolutionLayer.Builder(3, 3)
                                .nOut(3)
                                .hasBias(false)
                                .build(),
                        new BatchNormalization.Builder().build(),
                        new SeparableConvolution2D.Builder(2, 2).nOut(4).build(),
                        new DenseLayer.Builder()
                                .nOut(5)
                                .updater(new Nesterovs(0.1))
                                .build(),
                        TrainingCases.softmaxOutput())
                .setInputType(InputType.convolutional(6, 6, 2))
                .build());
        network.init();
        return trained(network);
    }

    static MultiLayerNetwork trained(MultiLayerNetwork network) {
        for (int step = 0; step < 3; step++) {
            network.fit(data());
        }
        return network;
    }

    static void save(MultiLayerNetwork network, Path file) throws IOException {
        ModelSerializer.writeModel(network, file.toFile(), true);
    }

    static MultiLayerNetwork restored(Path file) throws IOException {
        return ModelSerializer.restoreMultiLayerNetwork(file.toFile(), true);
    }

    /** Works in the given folder. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        System.out.println(Nd4j.getBackend().getClass().getSimpleName());
        MultiLayerNetwork ours = restored(folder.resolve(OURS));
        save(ours, folder.resolve(ECHOED));
        save(trained(ours), folder.resolve(RESUMED));
        save(started(), folder.resolve(PEERS));
        System.exit(0);
    }
}
