package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationRReLU;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The ops that only networks use. */
final class NetworkOpCases {
    private NetworkOpCases() {}

    static void addTo(Suite suite) {

        for (Activation kind : Activation.values()) {
            IActivation activation = kind.getActivationFunction();
            suite.op("activation " + kind, REALS, in -> activation.getActivation(in.any(), false));
            suite.op("gradient of " + kind, REALS, in -> gradient(in, kind.getActivationFunction()));
        }
        suite.expect("activation RRELU .*", in -> new IntendedRRelu().getActivation(in.any(), false));
        suite.expect("gradient of RRELU .*", in -> gradient(in, new IntendedRRelu()));
        suite.op("softmax along the first axis", FLOATS, in -> custom("softmax", ints(0), floats(), in.any(3, 4, 5)));
        // The softmax of one number is 1 whatever the number, so its slope is 0.
        suite.expect("softmax along the first axis \\w+ \\[SCALAR]", in -> Nd4j.scalar(in.type, 1));
        suite.expect("gradient of SOFTMAX \\w+ \\[SCALAR]", in -> Nd4j.scalar(in.type, 0));
        suite.expect("(.* SOFTMAX|layer_norm) \\w+ \\[EMPTY]", in -> in.any());
        suite.expect(
                "layer_norm_bp \\w+ \\[EMPTY]",
                in -> List.of(in.any(), Nd4j.zeros(in.type, 11), Nd4j.zeros(in.type, 11)));
        suite.op("sgd_updater", FLOATS, in -> custom("sgd_updater", ints(), floats(0.25), in.any()));
        for (String name : List.of("adam", "nadam", "adabelief", "ada_max")) {
            updater(suite, name, 2, 0.01, 0.9, 0.999, 1e-8);
        }
        updater(suite, "ams_grad", 3, 0.01, 0.9, 0.999, 1e-8);
        updater(suite, "ada_delta", 2, 0.95, 1e-6);
        updater(suite, "rms_prop", 1, 0.01, 0.95, 1e-8);
        updater(suite, "ada_grad", 1, 0.01, 1e-6);
        updater(suite, "nesterovs", 1, 0.01, 0.9);
        suite.op(
                "an updater with settings as inputs",
                REALS,
                in -> custom(
                        "ada_grad_updater",
                        in.any(),
                        in.positive(),
                        Nd4j.scalar(in.type, 0.5),
                        Nd4j.scalar(in.type, 0.25)));
        suite.arrayOp(
                "prelu",
                REALS,
                in -> List.of(
                        custom("prelu", ints(2), floats(), in.any(2, 3, 4), in.any(3, 1)),
                        custom("prelu_bp", ints(2), floats(), in.any(2, 3, 4), in.any(3, 1), in.any(2, 3, 4))));
        suite.op(
                "layer_norm",
                REALS,
                in -> custom("layer_norm", ints(1), floats(), in.any(), in.exactly(11), in.exactly(11)));
        suite.op(
                "layer_norm_bp",
                REALS,
                in -> custom("layer_norm_bp", ints(1), floats(), in.any(), in.exactly(11), in.exactly(11), in.any()));
        // Kernel, stride, padding and dilation, each down then across, and whether the mode is "same".
        for (long[] window : new long[][] {
            {2, 2, 2, 2, 0, 0, 1, 1, 0},
            {3, 2, 1, 2, 1, 1, 1, 2, 0},
            {3, 3, 2, 3, 1, 0, 1, 1, 1},
            {1, 2, 4, 4, 0, 0, 1, 1, 1}
        }) {
            String name = " " + Arrays.toString(window);
            suite.op("im2col" + name, FLOATS, in -> custom("im2col", window, floats(), in.any(2, 3, 7, 8)));
            suite.op("col2im" + name, REALS, in -> patchesToImage(in, window));
            suite.op("maxpool2d" + name, FLOATS, in -> pooled(in, "maxpool2d", window, 0, 0));
            suite.op("maxpool2d, channels last" + name, REALS, in -> pooled(in, "maxpool2d", window, 0, 1));
            suite.op(
                    "avgpool2d" + name,
                    REALS,
                    in -> List.of(pooled(in, "avgpool2d", window, 0, 0), pooled(in, "avgpool2d", window, 1, 0)));
            suite.op("pnormpool2d" + name, REALS, in -> pooled(in, "pnormpool2d", window, 3, 0)
                    .get(0));
            suite.op("pnormpool2d_bp" + name, REALS, in -> pooled(in, "pnormpool2d", window, 3, 0)
                    .get(1));
        }
        suite.expect("pnormpool2d_bp \\[1, 2, 4, 4, 0, 0, 1, 1, 1] .*(?<!SCALAR]|EMPTY])", in -> {
            long[] arguments = {1, 2, 4, 4, 0, 0, 1, 1, 1, 3, 0};
            INDArray image = in.any(2, 5, 7, 8);
            return Plain.gradients(moved -> norms(moved[0], arguments), in.any(2, 5, 2, 2), image);
        });
    }

    private static INDArray norms(INDArray image, long[] arguments) {
        return custom("pnormpool2d", arguments, floats(), image)[0];
    }

    private static void updater(Suite suite, String name, int states, double... settings) {
        suite.op(name + "_updater", REALS, in -> {
            INDArray[] inputs = new INDArray[1 + states];
            Arrays.setAll(inputs, i -> i == 0 ? in.any() : in.positive());
            return custom(name + "_updater", ints(3), settings, inputs);
        });
    }

    /** RRELU draws its slopes on the way forward. */
    private static Object gradient(Operands in, IActivation activation) {
        INDArray x = in.any();
        if (activation instanceof ActivationRReLU) {
            activation.getActivation(x.dup(), true);
        }
        return activation.backprop(x, in.any()).getFirst();
    }

    private static Object patchesToImage(Operands in, long[] window) {
        long[] shape = custom("im2col", window, floats(), Nd4j.create(2, 3, 7, 8))[0].shape();
        long[] arguments = {window[2], window[3], window[4], window[5], 7, 8, window[6], window[7], window[8]};
        return custom("col2im", arguments, floats(), in.any(shape));
    }

    /** Returns the pooled image, and the gradient at the input. */
    private static List<Object> pooled(Operands in, String op, long[] window, long extra, long channelsLast) {
        long[] arguments = Arrays.copyOf(window, window.length + 2);
        arguments[window.length] = extra;
        arguments[window.length + 1] = channelsLast;
        INDArray image = in.any(2, 5, 7, 8);
        INDArray result = custom(op, arguments, floats(), image)[0];
        return List.of(result, custom(op + "_bp", arguments, floats(1e-8), image, in.any(result.shape())));
    }
}
