package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static io.nd4rs.conformance.FiniteDifferences.joined;
import static io.nd4rs.conformance.FiniteDifferences.ofOp;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The gradients of activations by name, dense layers and normalisation. */
class LayerOpsTest {
    @Test
    void activations() {
        for (String op : List.of(
                "crelu",
                "cube",
                "hardsigmoid",
                "hardtanh",
                "lrelu",
                "rationaltanh",
                "rectifiedtanh",
                "selu",
                "sigmoid",
                "softplus",
                "softsign",
                "tanh",
                "log_softmax")) {
            ofOp(op).check(between(-4, 4, 3, 5));
        }
        ofOp("relu").floats(0).check(any(3, 5));
        ofOp("relu6").floats(0).check(between(-4, 9, 3, 5));
        ofOp("log_softmax").ints(0).check(any(3, 2, 2));
    }

    @Test
    void logSoftmaxKeepsSharesThatAreTooSmallForAFloat() {
        assertEquals(Nd4j.createFromArray(0f, -1000f), custom("log_softmax", Nd4j.createFromArray(500f, -500f))[0]);
    }

    @Test
    void denseLayers() {
        ofOp("biasadd").check(any(2, 3, 4), any(4));
        ofOp("biasadd").flags(true).check(any(2, 3, 4), any(3));
        ofOp("xw_plus_b").check(any(2, 3), any(3, 4), any(4));
        ofOp("xw_plus_b").ints(1).check(any(2, 3), any(4, 3), any(4));
    }

    @Test
    void normalisationWithinAnExample() {
        ofOp("standardize").ints(0, 2).check(any(2, 3, 4));
        ofOp("lrn").ints(1).floats(2, 0.3, 0.75).check(any(1, 2, 2, 5));
        ofOp("lrn").ints(7).floats(1, 1, 0.5).check(any(1, 1, 2, 3));
    }

    /** The gradient op takes the mean and the variance to be the batch's own. */
    @Test
    void batchNormalisation() {
        long[] ints = {1, 1, 1};
        FiniteDifferences.of(
                        "batchnorm_bp", in -> custom("batchnorm", ints, floats(0.1), withMoments(in)), (in, out) -> {
                            INDArray[] all = custom("batchnorm_bp", ints, floats(0.1), joined(withMoments(in), out));
                            return new INDArray[] {all[0], all[3], all[4]};
                        })
                .check(any(3, 2, 4), any(2), any(2));
    }

    @Test
    void batchNormalisationsGradientTakesThreeOutputs() {
        INDArray[] inputs = joined(withMoments(new INDArray[] {any(3, 2, 4), any(2), any(2)}), any(3, 2, 4));
        INDArray[] outputs = {any(3, 2, 4), any(2), any(2)};
        Nd4j.exec(new DynamicCustomOp("batchnorm_bp", inputs, outputs, List.of(0.1), new int[] {1, 1, 1}));
        assertArrayEquals(Arrays.copyOf(custom("batchnorm_bp", ints(1, 1, 1), floats(0.1), inputs), 3), outputs);
    }

    private static INDArray[] withMoments(INDArray[] in) {
        return new INDArray[] {in[0], in[0].mean(0, 2), in[0].var(false, 0, 2), in[1], in[2]};
    }
}
