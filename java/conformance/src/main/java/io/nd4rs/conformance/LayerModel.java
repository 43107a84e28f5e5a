package io.nd4rs.conformance;

import static io.nd4rs.conformance.TrainingCases.CLASSES;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.Deconvolution3D;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.LocallyConnected1D;
import org.deeplearning4j.nn.conf.layers.LocallyConnected2D;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PReLULayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.SpaceToBatchLayer;
import org.deeplearning4j.nn.conf.layers.SpaceToDepthLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling3DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling1D;
import org.deeplearning4j.nn.conf.layers.Upsampling2D;
import org.deeplearning4j.nn.conf.layers.Upsampling3D;
import org.deeplearning4j.nn.conf.layers.ZeroPadding1DLayer;
import org.deeplearning4j.nn.conf.layers.ZeroPadding3DLayer;
import org.deeplearning4j.nn.conf.layers.ZeroPaddingLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping1D;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping2D;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping3D;
import org.deeplearning4j.nn.conf.layers.misc.ElementWiseMultiplicationLayer;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/**
 * A small classifier around one of DL4J's feed-forward layers. A layer with weights comes before that one, so that the
 * gradient at its input matters too.
 */
final class LayerModel {
    private static final int EXAMPLES = 3;
    private static final int CHANNELS = 2;

    private final String name;
    private final Surroundings surroundings;
    private final Supplier<Layer> layer;

    private LayerModel(String name, Surroundings surroundings, Supplier<Layer> layer) {
        this.name = name + " " + surroundings.name;
        this.surroundings = surroundings;
        this.layer = layer;
    }

    /** An input and a first layer, and the models that have them. */
    private static final class Surroundings {
        final String name;
        final InputType input;
        final long[] shape;
        final Supplier<Layer> first;
        final List<LayerModel> models = new ArrayList<>();

        Surroundings(String name, InputType input, long[] shape, Supplier<Layer> first) {
            this.name = name;
            this.input = input;
            this.shape = shape.clone();
            this.first = first;
        }

        void add(String layerName, Supplier<Layer> layer) {
            models.add(new LayerModel(layerName, this, layer));
        }
    }

    static void addTo(Suite suite) {
        for (LayerModel model : all()) {
            suite.program(
                    "training " + model, 1e-6, () -> model.trained(model.configuration(TrainingCases.settings())));
            if (model.name.startsWith("locally connected")) {
                suite.expect("training " + model + " .*", in -> model.trainedOnDoubledGradients());
            }
        }
    }

    /**
     * On nd4j-native a SameDiff layer doubles its own gradient and those before it. Adam takes the true steps from such
     * gradients if its epsilon is doubled too.
     */
    private Object trainedOnDoubledGradients() {
        MultiLayerConfiguration configuration = configuration(TrainingCases.settings());
        BaseLayer first = (BaseLayer) configuration.getConf(0).getLayer();
        Adam adam = (Adam) first.getIUpdater().clone();
        adam.setEpsilon(2 * adam.getEpsilon());
        first.setIUpdater(adam);
        ((SameDiffLayer) configuration.getConf(1).getLayer()).setUpdater(adam);
        return trained(configuration);
    }

    /** The numbers are Java's, since older releases scale their starting weights differently, and draw other last digits. */
    private Object trained(MultiLayerConfiguration configuration) {
        MultiLayerNetwork network = new MultiLayerNetwork(configuration);
        network.init();
        Random random = new Random(1);
        fill(network.params(), random, 0.5);
        DataSet data = data();
        fill(data.getFeatures(), random, 2);
        return TrainingCases.trained(network, data);
    }

    private static void fill(INDArray array, Random random, double bound) {
        double[] values = random.doubles(array.length(), -bound, bound).toArray();
        array.assign(Nd4j.createFromArray(values).reshape(array.shape()));
    }

    static List<LayerModel> all() {
        List<LayerModel> all = new ArrayList<>(onVectors());
        all.addAll(onSequences());
        for (CNN2DFormat format : CNN2DFormat.values()) {
            all.addAll(onImages(format));
        }
        for (Convolution3D.DataFormat format : Convolution3D.DataFormat.values()) {
            all.addAll(onVolumes(format));
        }
        return all;
    }

    MultiLayerConfiguration configuration(NeuralNetConfiguration.Builder settings) {
        NeuralNetConfiguration.ListBuilder layers = settings.dataType(DataType.DOUBLE)
                .list()
                .layer(surroundings.first.get())
                .layer(layer.get());
        OutputLayer output = TrainingCases.softmaxOutput();
        if (surroundings.input instanceof InputType.InputTypeConvolutional3D) {
            // DL4J infers wrong sides and formats for volumes, so these models state their sizes and pool the sides
            // away.
            boolean channelsFirst = ((InputType.InputTypeConvolutional3D) surroundings.input).getDataFormat()
                    == Convolution3D.DataFormat.NCDHW;
            int[] sides = channelsFirst ? new int[] {2, 3, 4} : new int[] {1, 2, 3};
            output.setNIn(CHANNELS);
            return layers.layer(new GlobalPoolingLayer.Builder(PoolingType.PNORM)
                            .pnorm(2)
                            .poolingDimensions(sides)
                            .build())
                    .layer(output)
                    .build();
        }
        if (surroundings.input.getType() == InputType.Type.RNN) {
            layers.layer(new GlobalPoolingLayer(PoolingType.AVG));
        }
        return layers.layer(output).setInputType(surroundings.input).build();
    }

    /** Draws from ND4J's generator. */
    DataSet data() {
        INDArray labels = Nd4j.zeros(DataType.DOUBLE, EXAMPLES, CLASSES);
        // Not drawn, since nd4j-native draws other integers before M2.
        for (int example = 0; example < EXAMPLES; example++) {
            labels.putScalar(example, example % CLASSES, 1);
        }
        // Only the digits of FLOAT are the same on both backends.
        INDArray units = Nd4j.rand(DataType.FLOAT, surroundings.shape).castTo(DataType.DOUBLE);
        return new DataSet(units.subi(0.5).muli(4), labels);
    }

    @Override
    public String toString() {
        return name;
    }

    private static List<LayerModel> onVectors() {
        Surroundings on = new Surroundings(
                "on vectors", InputType.feedForward(5), new long[] {EXAMPLES, 5}, () -> new DenseLayer.Builder()
                        .nOut(4)
                        .build());
        on.add("dense", () -> new DenseLayer.Builder().nOut(3).hasBias(false).build());
        on.add(
                "layer norm",
                () -> new DenseLayer.Builder().nOut(3).hasLayerNorm(true).build());
        on.add("batch norm", () -> new BatchNormalization.Builder().build());
        on.add("PReLU", () -> new PReLULayer.Builder().inputShape(4).build());
        on.add(
                "multiplication",
                () -> new ElementWiseMultiplicationLayer.Builder().nOut(4).build());
        return on.models;
    }

    private static List<LayerModel> onSequences() {
        Surroundings on = new Surroundings(
                "on sequences",
                InputType.recurrent(CHANNELS, 7),
                new long[] {EXAMPLES, CHANNELS, 7},
                () -> new Convolution1DLayer.Builder(1).nOut(CHANNELS).build());
        for (ConvolutionMode mode : List.of(ConvolutionMode.Truncate, ConvolutionMode.Same, ConvolutionMode.Causal)) {
            on.add(mode + " convolution", () -> new Convolution1DLayer.Builder(3, 2)
                    .nOut(3)
                    .convolutionMode(mode)
                    .build());
        }
        for (PoolingType pooling : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            on.add(pooling + " pooling", () -> new Subsampling1DLayer.Builder(pooling)
                    .kernelSize(3)
                    .stride(2)
                    .pnorm(2)
                    .build());
        }
        on.add(
                "locally connected",
                () -> new LocallyConnected1D.Builder().kernelSize(3).nOut(2).build());
        on.add("upsampling", () -> new Upsampling1D.Builder(2).build());
        on.add("padding", () -> new ZeroPadding1DLayer(1, 2));
        on.add("cropping", () -> new Cropping1D(1, 2));
        return on.models;
    }

    private static List<LayerModel> onImages(CNN2DFormat format) {
        Surroundings on = new Surroundings(
                "in " + format,
                InputType.convolutional(4, 4, CHANNELS, format),
                format == CNN2DFormat.NCHW
                        ? new long[] {EXAMPLES, CHANNELS, 4, 4}
                        : new long[] {EXAMPLES, 4, 4, CHANNELS},
                () -> new ConvolutionLayer.Builder(1, 1)
                        .nOut(CHANNELS)
                        .dataFormat(format)
                        .build());
        for (ConvolutionMode mode : List.of(ConvolutionMode.Truncate, ConvolutionMode.Same)) {
            on.add(mode + " convolution", () -> sliding(new ConvolutionLayer.Builder().dataFormat(format), mode));
            on.add(mode + " deconvolution", () -> sliding(new Deconvolution2D.Builder().dataFormat(format), mode));
            on.add(
                    mode + " depthwise",
                    () -> sliding(
                            new DepthwiseConvolution2D.Builder()
                                    .depthMultiplier(2)
                                    .dataFormat(format),
                            mode));
            on.add(
                    mode + " separable",
                    () -> sliding(
                            new SeparableConvolution2D.Builder()
                                    .depthMultiplier(2)
                                    .dataFormat(format),
                            mode));
        }
        for (PoolingType pooling : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            on.add(pooling + " pooling", () -> subsampling(pooling, format, 1, 2));
        }
        for (PoolingType pooling : PoolingType.values()) {
            on.add(
                    "global " + pooling + " pooling",
                    () -> new GlobalPoolingLayer.Builder(pooling).pnorm(2).build());
        }
        on.add(
                "batch norm",
                () -> new BatchNormalization.Builder().dataFormat(format).build());
        on.add("local response norm", () -> new LocalResponseNormalization.Builder()
                .n(3)
                .alpha(0.1)
                .dataFormat(format)
                .build());
        on.add("locally connected", () -> new LocallyConnected2D.Builder()
                .kernelSize(3, 3)
                .nOut(2)
                .dataFormat(format)
                .build());
        on.add("upsampling", () -> new Upsampling2D.Builder()
                .size(new int[] {1, 2})
                .dataFormat(format)
                .build());
        on.add("padding", () -> new ZeroPaddingLayer.Builder(1, 0, 0, 1)
                .dataFormat(format)
                .build());
        on.add(
                "cropping",
                () -> new Cropping2D.Builder(1, 0, 0, 1).dataFormat(format).build());
        on.add("space to depth", () -> new SpaceToDepthLayer.Builder<>()
                .blocks(2)
                .dataFormat(format)
                .build());
        on.add("space to batch", () -> new SpaceToBatchLayer.Builder<>(new int[] {1, 1}, new int[][] {{1, 0}, {0, 1}})
                .dataFormat(format)
                .build());
        return on.models;
    }

    private static Layer sliding(ConvolutionLayer.BaseConvBuilder<?> builder, ConvolutionMode mode) {
        builder.kernelSize(2, 2);
        builder.stride(2, 1);
        builder.dilation(1, 2);
        builder.nOut(2 * CHANNELS);
        builder.convolutionMode(mode);
        return builder.build();
    }

    private static List<LayerModel> onVolumes(Convolution3D.DataFormat format) {
        boolean channelsFirst = format == Convolution3D.DataFormat.NCDHW;
        Surroundings on = new Surroundings(
                "in " + format,
                InputType.convolutional3D(format, 2, 3, 3, CHANNELS),
                channelsFirst ? new long[] {EXAMPLES, CHANNELS, 2, 3, 3} : new long[] {EXAMPLES, 2, 3, 3, CHANNELS},
                () -> new Convolution3D.Builder(1, 1, 1)
                        .nIn(CHANNELS)
                        .nOut(CHANNELS)
                        .dataFormat(format)
                        .build());
        for (ConvolutionMode mode : List.of(ConvolutionMode.Truncate, ConvolutionMode.Same)) {
            on.add(mode + " convolution", () -> new Convolution3D.Builder(2, 2, 2)
                    .stride(1, 2, 1)
                    .nIn(CHANNELS)
                    .nOut(CHANNELS)
                    .convolutionMode(mode)
                    .dataFormat(format)
                    .build());
            on.add(mode + " deconvolution", () -> new Deconvolution3D.Builder()
                    .kernelSize(2, 1, 2)
                    .stride(1, 2, 1)
                    .nIn(CHANNELS)
                    .nOut(CHANNELS)
                    .convolutionMode(mode)
                    .dataFormat(format)
                    .build());
        }
        for (Subsampling3DLayer.PoolingType pooling : Subsampling3DLayer.PoolingType.values()) {
            on.add(pooling + " pooling", () -> new Subsampling3DLayer.Builder(pooling)
                    .kernelSize(2, 2, 2)
                    .stride(1, 1, 1)
                    .dataFormat(format)
                    .build());
        }
        on.add("upsampling", () -> new Upsampling3D.Builder()
                .size(new int[] {2, 1, 1})
                .dataFormat(format)
                .build());
        // DL4J has these two only with the channels first.
        if (channelsFirst) {
            on.add("padding", () -> new ZeroPadding3DLayer.Builder(1, 0, 1, 0, 0, 1).build());
            on.add("cropping", () -> new Cropping3D(1, 0, 0, 1, 1, 0));
        }
        return on.models;
    }

    static SubsamplingLayer subsampling(PoolingType pooling, CNN2DFormat format, int... stride) {
        SubsamplingLayer.Builder layer = new SubsamplingLayer.Builder(pooling);
        // Unlike dataFormat, this has one signature in all releases.
        layer.setDataFormat(format);
        return layer.kernelSize(3, 2).stride(stride).pnorm(2).build();
    }
}
