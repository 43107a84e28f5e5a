package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.ofOp;
import static io.nd4rs.conformance.Sliding.CAUSAL;
import static io.nd4rs.conformance.Sliding.SAME;
import static io.nd4rs.conformance.Sliding.VALID;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The gradients of the sliding ops, and their values where nd4j-native has no right ones to compare with. */
class ConvolutionOpsTest {
    @Test
    void gradientsInOneDimension() {
        for (Sliding at : Sliding.variety(1, VALID, SAME, CAUSAL)) {
            ofOp("conv1d").ints(at.convolution()).check(any(at.images(2, 2)), any(at.weights(2, 3)), any(1, 3));
        }
    }

    @Test
    void gradientsInTwoDimensions() {
        for (Sliding at : Sliding.variety(2, SAME)) {
            long[] ints = at.convolution();
            INDArray x = any(at.images(1, 2));
            ofOp("conv2d").ints(ints).check(x, any(at.weights(2, 3)));
            ofOp("deconv2d").ints(ints).check(x, any(at.weights(3, 2)), any(3));
            ofOp("depthwise_conv2d").ints(ints).check(x, any(at.weights(2, 2)), any(4));
            FiniteDifferences.of(
                            "sconv2d_bp " + at,
                            in -> custom("sconv2d", ints, floats(), in),
                            (in, out) -> custom("sconv2d_bp", ints, floats(), in[0], out[0], in[1], in[2], in[3]))
                    .check(x, any(at.weights(2, 2)), any(at.pointwiseWeights(4, 3)), any(3));
            INDArray weights = any(at.weights(2, 3));
            FiniteDifferences.of(
                            "conv2d_input_bp " + at,
                            in -> custom("conv2d", ints, floats(), in[0], weights),
                            (in, out) -> custom(
                                    "conv2d_input_bp",
                                    ints,
                                    floats(),
                                    Nd4j.createFromArray(x.shape()),
                                    weights,
                                    out[0]))
                    .check(x);
        }
        ofOp("im2col").ints(2, 3, 1, 2, 1, 1, 2, 1, 0).check(any(1, 2, 4, 4));
        // These are the arguments that SameDiff gives both ops.
        ofOp("upsampling2d").ints(2, 3, 1).check(any(1, 2, 2, 3));
        ofOp("upsampling2d").ints(2, 3, 0).check(any(1, 2, 2, 3));
    }

    @Test
    void gradientsInThreeDimensions() {
        for (Sliding at : Sliding.variety(3, VALID)) {
            INDArray x = any(at.images(1, 1));
            ofOp("conv3dnew").ints(at.convolution()).check(x, any(at.weights(1, 2)), any(2));
            ofOp("deconv3d").ints(at.convolution()).check(x, any(at.weights(2, 1)), any(2));
            ofOp("maxpool3dnew").ints(at.pooling(0)).check(x);
            ofOp("avgpool3dnew").ints(at.pooling(at.channelsLast ? 1 : 0)).check(x);
        }
        ofOp("upsampling3d").ints(2, 1, 3, 0).check(any(1, 2, 2, 2, 2));
    }

    @Test
    void everyFormatOfOneDimensionalWeightsGivesOneResult() {
        INDArray x = any(2, 3, 7);
        INDArray weights = any(2, 3, 4);
        INDArray expected = custom("conv1d", ints(2, 1, 0, 2, CAUSAL, 0, 0), floats(), x, weights)[0];
        assertEquals(
                expected, custom("conv1d", ints(2, 1, 0, 2, CAUSAL, 0, 1), floats(), x, weights.permute(2, 1, 0))[0]);
        assertEquals(
                expected, custom("conv1d", ints(2, 1, 0, 2, CAUSAL, 0, 2), floats(), x, weights.permute(2, 0, 1))[0]);
    }

    /** The patches of these 7 examples are too many to go through at once. */
    @Test
    void aLargeBatchGivesWhatItsExamplesGive() {
        for (String op : new String[] {"conv2d", "depthwise_conv2d", "deconv2d"}) {
            long[] ints = {5, 5, 1, 1, 0, 0, 1, 1, SAME};
            INDArray x = any(7, 8, 20, 21);
            INDArray weights = any(5, 5, 8, 8);
            INDArray y = custom(op, ints, floats(), x, weights)[0];
            INDArray[] gradients = custom(op + "_bp", ints, floats(), x, weights, y);
            INDArray sum = weights.like();
            for (int i = 0; i < 7; i++) {
                INDArray example = x.get(interval(i, i + 1));
                INDArray result = custom(op, ints, floats(), example, weights)[0];
                assertEquals(result, y.get(interval(i, i + 1)), op);
                INDArray[] own = custom(op + "_bp", ints, floats(), example, weights, result);
                assertEquals(own[0], gradients[0].get(interval(i, i + 1)), op);
                sum.addi(own[1]);
            }
            assertEquals(sum, gradients[1], op);
        }
    }

    @Test
    void aSeparableConvolutionOfOneChannelUsesItsPointwiseWeights() {
        INDArray ones = Nd4j.ones(1, 1, 2, 2);
        long[] ints = {2, 2, 1, 1, 0, 0, 1, 1, VALID};
        INDArray y = custom(
                "sconv2d", ints, floats(), ones, ones.reshape(2, 2, 1, 1), Nd4j.valueArrayOf(ints(1, 1, 1, 1), 3f))[0];
        assertEquals(12, y.getDouble(0));
    }

    @Test
    void argmaxNumbersTheElementsOfEachExample() {
        INDArray x = Nd4j.createFromArray(1f, 9, 2, 3, 4, 5, 8, 8, 0, 0, 0, 7, 6, 0, 0, 0)
                .reshape(1, 2, 2, 4);
        INDArray[] first = custom("max_pool_with_argmax", ints(2, 2, 2, 2, 0, 0, 1, 1, VALID), floats(), x);
        assertEquals(Nd4j.createFromArray(9f, 8, 6, 7).reshape(1, 2, 1, 2), first[0]);
        assertEquals(Nd4j.createFromArray(1L, 6, 12, 11).reshape(1, 2, 1, 2), first[1]);
        INDArray[] last = custom("max_pool_with_argmax", ints(2, 2, 2, 2, 0, 0, 1, 1, VALID, 0, 1), floats(), x);
        assertEquals(Nd4j.createFromArray(6f, 9, 8, 8).reshape(1, 1, 1, 4), last[0]);
        assertEquals(Nd4j.createFromArray(12L, 1, 6, 7).reshape(1, 1, 1, 4), last[1]);
    }

    @Test
    void patchesInSameModeAreCentred() {
        INDArray row = Nd4j.createFromArray(1, 2, 3).reshape(1, 1, 3, 1);
        INDArray patches = custom("extract_image_patches", ints(1, 5, 1, 2, 1, 1, SAME), floats(), row)[0];
        assertEquals(Nd4j.createFromArray(0, 0, 1, 2, 3, 1, 2, 3, 0, 0).reshape(1, 1, 2, 5), patches);
    }

    @Test
    void anEmptyBatchHasGradientsOfZero() {
        long[] ints = {2, 2, 1, 1, 0, 0, 1, 1, VALID};
        INDArray[] inputs = {Nd4j.create(DataType.DOUBLE, 0, 2, 4, 4), any(2, 2, 2, 3), any(3)};
        INDArray y = custom("conv2d", ints, floats(), inputs)[0];
        assertArrayEquals(ints(0, 3, 3, 3), y.shape());
        INDArray[] gradients = custom("conv2d_bp", ints, floats(), FiniteDifferences.joined(inputs, y));
        assertEquals(inputs[1].like(), gradients[1]);
        assertEquals(inputs[2].like(), gradients[2]);
    }
}
