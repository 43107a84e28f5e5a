package io.nd4rs.conformance;

import java.util.List;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Layers that shorten a series, and so its mask. */
final class MaskedLayerCases {
    private MaskedLayerCases() {}

    static void addTo(Suite suite) {
        for (ConvolutionMode mode : List.of(ConvolutionMode.Causal, ConvolutionMode.Same)) {
            for (int kernel : new int[] {2, 3}) {
                suite.arrayOp(
                        "masked Convolution1DLayer " + mode + " of " + kernel,
                        List.of(DataType.FLOAT),
                        in -> convolve(in.any(3, 2, 6), mode, kernel));
            }
        }
    }

    private static INDArray convolve(INDArray series, ConvolutionMode mode, int kernel) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list()
                .layer(new Convolution1DLayer.Builder(kernel, 2)
                        .nIn(2)
                        .nOut(3)
                        .convolutionMode(mode)
                        .rnnDataFormat(RNNFormat.NCW)
                        .build())
                .build());
        network.init();
        network.setParams(
                Nd4j.linspace(DataType.FLOAT, -0.5, 0.0625, network.numParams()).reshape(1, -1));
        INDArray mask =
                Nd4j.createFromArray(new float[][] {{1, 1, 0, 0, 0, 0}, {1, 1, 1, 0, 0, 0}, {1, 1, 1, 1, 1, 1}});
        return network.output(series.dup('c'), false, mask, null);
    }
}
