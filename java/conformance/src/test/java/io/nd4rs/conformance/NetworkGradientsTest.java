package io.nd4rs.conformance;

import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.between;
import static io.nd4rs.conformance.FiniteDifferences.ofOp;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The gradients of activations, layer normalisation and pooling in two dimensions. */
class NetworkGradientsTest {
    @Test
    void aWrongGradientIsCaughtAndNamed() {
        FiniteDifferences wrong = FiniteDifferences.of(
                "difference", in -> new INDArray[] {in[0].sub(in[1])}, (in, out) -> new INDArray[] {out[0], out[0]});
        String message = assertThrows(AssertionError.class, () -> wrong.check(any(2), any(2)))
                .getMessage();
        assertTrue(message.contains("input 1, element [0]"), message);
    }

    /** RRELU draws its slopes afresh in each pass. */
    @ParameterizedTest
    @EnumSource(names = "RRELU", mode = EnumSource.Mode.EXCLUDE)
    void activation(Activation kind) {
        IActivation activation = kind.getActivationFunction();
        FiniteDifferences.of(kind.name(), in -> new INDArray[] {activation.getActivation(in[0], false)}, (in, out) ->
                        new INDArray[] {activation.backprop(in[0], out[0]).getFirst()})
                .check(between(-7, 7, 4, 6));
    }

    @Test
    void softmaxAndPrelu() {
        ofOp("softmax").ints(0).check(any(3, 2, 4));
        ofOp("prelu").ints(2).check(any(2, 3, 4), any(3, 1));
    }

    @Test
    void layerNorm() {
        ofOp("layer_norm").ints(1).check(any(3, 4), any(4), any(4));
        ofOp("layer_norm").ints(1, 2).flags(false).check(any(2, 3, 4), any(4));
    }

    @Test
    void pooling() {
        for (long channelsLast = 0; channelsLast < 2; channelsLast++) {
            ofOp("maxpool2d").ints(3, 2, 1, 2, 1, 1, 1, 2, 0, 0, channelsLast).check(any(1, 4, 5, 4));
            ofOp("avgpool2d").ints(3, 3, 2, 2, 0, 0, 1, 1, 1, 0, channelsLast).check(any(1, 4, 5, 4));
            ofOp("avgpool2d").ints(2, 2, 1, 1, 1, 1, 1, 1, 0, 1, channelsLast).check(any(1, 4, 5, 4));
            ofOp("pnormpool2d")
                    .ints(2, 2, 1, 1, 0, 0, 1, 1, 0, 3, channelsLast)
                    .floats(1e-8)
                    .check(any(1, 4, 5, 4));
        }
    }
}
