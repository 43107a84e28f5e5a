package io.nd4rs.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Adam;

/**
 * Well-known networks at their real sizes, from DL4J's standard layers with default settings. torch_architectures.py has
 * the same layers in the same order. The starting weights keep activations near 1, as trained ones do, so that the outputs
 * of an untrained network are worth comparing.
 */
final class Architectures {
    static final int PHOTO_SIDE = 224;
    static final int PHOTO_CLASSES = 1000;
    static final int THUMBNAIL_SIDE = 32;
    static final int THUMBNAIL_CLASSES = 10;
    static final int SYMBOLS = 96;

    private static final int[] RESNET_BLOCKS = {3, 4, 6, 3};
    private static final int[] MOBILENET_WIDTHS = {64, 128, 128, 256, 256, 512, 512, 512, 512, 512, 512, 1024, 1024};

    /** With a gamma of 1 at the end of each branch, each block would double the variance. */
    private static final double BRANCH_GAMMA = 0.25;

    private Architectures() {}

    private static NeuralNetConfiguration.Builder settings() {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .weightInit(WeightInit.RELU)
                .activation(Activation.IDENTITY)
                .updater(new Adam(1e-4));
    }

    private static MultiLayerNetwork stack(InputType input, List<Layer> layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(settings()
                .list(layers.toArray(new Layer[0]))
                .setInputType(input)
                .build());
        network.init();
        return network;
    }

    private static ConvolutionLayer.Builder convolution(int kernel, int stride, int channels) {
        return new ConvolutionLayer.Builder(kernel, kernel)
                .stride(stride, stride)
                .padding(kernel / 2, kernel / 2)
                .nOut(channels);
    }

    /** For a convolution that a batch norm follows. */
    private static Layer unbiased(int kernel, int stride, int channels) {
        return convolution(kernel, stride, channels).hasBias(false).build();
    }

    private static Layer norm() {
        return new BatchNormalization.Builder().build();
    }

    private static Layer relu() {
        return new ActivationLayer(Activation.RELU);
    }

    private static Layer average() {
        return new GlobalPoolingLayer.Builder(PoolingType.AVG).build();
    }

    private static Layer maxPooling(int kernel, int padding) {
        return new SubsamplingLayer.Builder(PoolingType.MAX)
                .kernelSize(kernel, kernel)
                .stride(2, 2)
                .padding(padding, padding)
                .build();
    }

    /** Version 1, whose blocks stride in their first convolution: 7.7 GFLOP an image. */
    static ComputationGraph resNet50() {
        GraphBuilder graph = settings().graphBuilder().addInputs("images");
        String last = chain(graph, "stem", "images", unbiased(7, 2, 64), norm(), relu(), maxPooling(3, 1));
        for (int stage = 0; stage < RESNET_BLOCKS.length; stage++) {
            for (int block = 0; block < RESNET_BLOCKS[stage]; block++) {
                int stride = stage > 0 && block == 0 ? 2 : 1;
                last = bottleneck(graph, "block " + stage + "." + block, last, 64 << stage, stride, block == 0);
            }
        }
        last = chain(graph, "head", last, average(), Networks.softmax(PHOTO_CLASSES));
        ComputationGraph network = new ComputationGraph(graph.setOutputs(last)
                .setInputTypes(InputType.convolutional(PHOTO_SIDE, PHOTO_SIDE, 3))
                .build());
        network.init();
        return network;
    }

    private static String bottleneck(
            GraphBuilder graph, String name, String input, int width, int stride, boolean projects) {
        String narrowed = chain(graph, name + " narrow", input, unbiased(1, stride, width), norm(), relu());
        String mixed = chain(graph, name + " mix", narrowed, unbiased(3, 1, width), norm(), relu());
        Layer lastNorm = new BatchNormalization.Builder().gamma(BRANCH_GAMMA).build();
        String widened = chain(graph, name + " widen", mixed, unbiased(1, 1, 4 * width), lastNorm);
        String shortcut =
                projects ? chain(graph, name + " project", input, unbiased(1, stride, 4 * width), norm()) : input;
        graph.addVertex(name + " sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), widened, shortcut);
        return chain(graph, name + " end", name + " sum", relu());
    }

    /** Adds layers one after another, and returns the last one's name. */
    private static String chain(GraphBuilder graph, String name, String input, Layer... layers) {
        String last = input;
        for (int place = 0; place < layers.length; place++) {
            String next = name + " " + place;
            graph.addLayer(next, layers[place], last);
            last = next;
        }
        return last;
    }

    /** Version 1, at full width. */
    static MultiLayerNetwork mobileNet() {
        int channels = 32;
        List<Layer> layers = new ArrayList<>(List.of(unbiased(3, 2, channels), norm(), relu()));
        for (int width : MOBILENET_WIDTHS) {
            int stride = width > channels && channels >= 64 ? 2 : 1;
            layers.addAll(List.of(depthwise(stride), norm(), relu(), unbiased(1, 1, width), norm(), relu()));
            channels = width;
        }
        layers.addAll(List.of(average(), Networks.softmax(PHOTO_CLASSES)));
        return stack(InputType.convolutional(PHOTO_SIDE, PHOTO_SIDE, 3), layers);
    }

    /** DL4J's schemes count every channel in the fan-in, though an output reads only nine values. */
    private static Layer depthwise(int stride) {
        return new DepthwiseConvolution2D.Builder(3, 3)
                .stride(stride, stride)
                .padding(1, 1)
                .hasBias(false)
                .weightInit(new NormalDistribution(0, Math.sqrt(2.0 / 9)))
                .build();
    }

    static MultiLayerNetwork vgg() {
        List<Layer> layers = new ArrayList<>();
        for (int width : new int[] {64, 128, 256}) {
            layers.add(convolution(3, 1, width).activation(Activation.RELU).build());
            layers.add(convolution(3, 1, width).activation(Activation.RELU).build());
            layers.add(maxPooling(2, 0));
        }
        layers.add(
                new DenseLayer.Builder().nOut(256).activation(Activation.RELU).build());
        layers.add(Networks.softmax(THUMBNAIL_CLASSES));
        return stack(InputType.convolutional(THUMBNAIL_SIDE, THUMBNAIL_SIDE, 3), layers);
    }

    static MultiLayerNetwork lstm() {
        return stack(InputType.recurrent(SYMBOLS), List.of(recurrent(), recurrent(), Networks.softmaxSeries(SYMBOLS)));
    }

    private static Layer recurrent() {
        return new LSTM.Builder()
                .nOut(256)
                .activation(Activation.TANH)
                .weightInit(WeightInit.XAVIER)
                .build();
    }
}
