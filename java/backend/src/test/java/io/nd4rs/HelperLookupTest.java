package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.dl4j.HelperLookup;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.deeplearning4j.config.DL4JClassLoading;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;

class HelperLookupTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    static String classPathWithCudnn(Path folder) throws IOException {
        Path marker = folder.resolve(HelperLookup.CUDNN_RESOURCE);
        Files.createDirectories(marker.getParent());
        Files.createFile(marker);
        return CLASS_PATH + File.pathSeparator + folder;
    }

    private static void assertQuietlyHelped(String layers, String output) {
        assertTrue(output.contains("Helped: [" + layers + "]"), output);
        assertFalse(output.contains("WARN org.deeplearning4j") || output.contains("ERROR"), output);
    }

    @Test
    void helpersAreOnUnlessTheProgramSaysNot() throws Exception {
        assertQuietlyHelped("ConvolutionLayer BatchNormalization LSTM", ChildJvm.run(Network.class));
        assertQuietlyHelped("", ChildJvm.run(Network.class, "-D" + HelperLookup.DISABLING_PROPERTY + "=true"));
    }

    @Test
    void theyStandAsideForDeeplearning4jCudaAndForALoaderThatCannotSeeThem(@TempDir Path folder) throws Exception {
        assertQuietlyHelped("", ChildJvm.runOn(classPathWithCudnn(folder), Network.class));
        assertQuietlyHelped("", ChildJvm.run(Network.class, "-Dblind=true"));
    }

    @Test
    void everyoneElseIsToldCpu() {
        assertEquals("CPU", Nd4j.getExecutioner().getEnvironmentInformation().getProperty("backend"));
    }

    @Test
    void aProgramWithoutNetworksLoadsNoHelperAndLooksAtNoStack() throws Exception {
        String output = ChildJvm.run(NoNetwork.class, "-verbose:class");
        assertTrue(output.contains("RustExecutioner source:"), "the JVM lists its classes");
        for (String name : new String[] {" org.deeplearning4j.", " io.nd4rs.internal.dl4j.", ".exec.Caller "}) {
            assertFalse(output.contains(name), name);
        }
    }

    static final class NoNetwork {
        public static void main(String[] args) {
            Nd4j.zeros(2).addi(1);
        }
    }

    static final class Network {
        public static void main(String[] args) {
            if (Boolean.getBoolean("blind")) {
                DL4JClassLoading.setDl4jClassloader(ClassLoader.getPlatformClassLoader());
            }
            MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                    .list(
                            new ConvolutionLayer.Builder(1, 1)
                                    .nOut(5)
                                    .dropOut(0.5)
                                    .build(),
                            new BatchNormalization(),
                            new LocalResponseNormalization.Builder().build(),
                            new SubsamplingLayer.Builder(2, 2).build(),
                            new LSTM.Builder().nOut(2).build())
                    .setInputType(InputType.convolutional(4, 4, 1))
                    .build());
            network.init();
            network.output(Nd4j.ones(2, 1, 4, 4), true);
            System.out.println(Arrays.stream(network.getLayers())
                    .filter(layer -> layer.getHelper() != null)
                    .map(layer -> layer.getClass().getSimpleName())
                    .collect(Collectors.joining(" ", "Helped: [", "]")));
        }
    }
}
