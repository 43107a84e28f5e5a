package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToRnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.RnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.AdaBelief;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Faults in ND4J's and DL4J's own Java: those that are mended, and the remedies that the manual gives for others. */
class UpstreamFaultsTest {
    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void theGradientOfRreluHasTheSlopesOfItsForwardPass(DataType type) {
        IActivation activation = Activation.RRELU.getActivationFunction();
        INDArray input =
                Nd4j.createFromArray(new double[][] {{-2, 3}, {0.5, -4}}).castTo(type);
        INDArray weights = Nd4j.createFromArray(new double[][] {{1, 2}, {3, 4}}).castTo(type);
        INDArray slopes = activation.getActivation(input.dup(), true).div(input);
        assertTrue(slopes.getDouble(0, 0) < 0.34 && slopes.getDouble(0, 1) == 1);
        INDArray gradient = activation.backprop(input, weights.dup()).getFirst();
        assertArrayEquals(
                slopes.mul(weights).ravel().toDoubleVector(), gradient.ravel().toDoubleVector(), 1e-6);
    }

    @Test
    void iamaxAndIaminCompareMagnitudes() {
        INDArray values = Nd4j.createFromArray(new float[][] {{2, -5, 1}, {-3, 4, 0.5f}});
        assertArrayEquals(new long[] {1, 1}, Nd4j.math().iamax(values, 1).toLongVector());
        assertArrayEquals(new long[] {2, 2}, Nd4j.math().iamin(values, 1).toLongVector());
        assertArrayEquals(new long[] {0, 1}, Nd4j.argMax(values, 1).toLongVector());
    }

    private static MultiLayerNetwork linear(IUpdater updater) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .updater(updater)
                .list(new OutputLayer.Builder(LossFunction.MSE)
                        .activation(Activation.IDENTITY)
                        .nIn(1)
                        .nOut(1)
                        .build())
                .build());
        network.init(Nd4j.createFromArray(2f, 0f), true);
        return network;
    }

    /** Gives the updater its state by name, which the flat view fails to. */
    public static final class NamedStateAdaBelief extends AdaBelief {
        private static final long serialVersionUID = 1;

        @Override
        public GradientUpdater<?> instantiate(INDArray view, boolean initialize) {
            INDArray halves = view.reshape(2, -1);
            if (initialize) {
                halves.assign(0);
            }
            return instantiate(
                    Map.of("M", halves.get(NDArrayIndex.point(0)), "S", halves.get(NDArrayIndex.point(1))), false);
        }

        @Override
        public AdaBelief clone() {
            return this;
        }
    }

    @Test
    void adaBeliefTrainsWithItsStateByName() {
        MultiLayerNetwork network = linear(new NamedStateAdaBelief());
        network.fit(Nd4j.ones(1, 1), Nd4j.ones(1, 1));
        // The first step is the rate over the decay of the mean.
        assertEquals(2 - 1e-3 / 0.9, network.params().getDouble(0), 1e-6);
    }

    @Test
    void aNormaliserCanBeAddedToASavedModel(@TempDir File folder) throws IOException {
        NormalizerStandardize normaliser = new NormalizerStandardize();
        normaliser.fit(new DataSet(Nd4j.createFromArray(1f, 3f).reshape(2, 1), Nd4j.ones(2, 1)));
        File file = new File(folder, "model.zip");
        ModelSerializer.writeModel(linear(new Sgd()), file, true);
        ModelSerializer.addNormalizerToModel(file, normaliser);
        assertEquals(normaliser, ModelSerializer.restoreNormalizerFromFile(file));
    }

    @Test
    void batchNormalizationTakesASeriesBetweenPreprocessors() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list(
                        new BatchNormalization.Builder().nIn(3).nOut(3).build(),
                        new RnnOutputLayer.Builder(LossFunction.MSE)
                                .activation(Activation.IDENTITY)
                                .nIn(3)
                                .nOut(3)
                                .build())
                .inputPreProcessor(0, new RnnToFeedForwardPreProcessor())
                .inputPreProcessor(1, new FeedForwardToRnnPreProcessor())
                .build());
        network.init();
        Nd4j.getRandom().setSeed(1);
        INDArray series = Nd4j.rand(DataType.FLOAT, 4, 3, 5).addi(7);
        INDArray normalised = network.feedForward(series, true).get(1);
        assertArrayEquals(new float[3], normalised.mean(0).toFloatVector(), 1e-4f);
        network.fit(series, series);
        assertTrue(Double.isFinite(network.score()));
    }
}
