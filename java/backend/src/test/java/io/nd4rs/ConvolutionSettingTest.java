package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.factory.Nd4j;

class ConvolutionSettingTest {
    /** Sums of small whole numbers are exact, unless they go through Winograd's fractions. */
    public static final class Convolve {
        private Convolve() {}

        public static void main(String[] args) {
            INDArray image = Nd4j.valueArrayOf(new long[] {1, 32, 18, 18}, 7.0, DataType.FLOAT);
            INDArray weights = Nd4j.valueArrayOf(new long[] {3, 3, 32, 32}, 3.0, DataType.FLOAT);
            INDArray result = Nd4j.cnn()
                    .conv2d(image, weights, Conv2DConfig.builder().kH(3).kW(3).build());
            System.out.println("error " + result.subi(7 * 3 * 9 * 32).amaxNumber() + ";");
        }
    }

    @Test
    void directConvolutionsOfWholeNumbersAreExact() throws Exception {
        String output = ChildJvm.run(Convolve.class, "-Dnd4rs.convolution=direct");
        assertTrue(output.contains("error 0.0;"), output);
    }

    @Test
    void anUnknownAlgorithmStopsTheStart() throws Exception {
        String output = ChildJvm.fail(Convolve.class, "-Dnd4rs.convolution=fft");
        assertTrue(output.contains("nd4rs.convolution must be auto or direct, but is \"fft\""), output);
    }
}
