package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.flagged;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Activations by name, dense layers and normalisation. */
final class LayerOpCases {
    private static final List<DataType> FLOAT = List.of(DataType.FLOAT);

    private LayerOpCases() {}

    static void addTo(Suite suite) {
        activations(suite);
        dense(suite);
        for (long[] ints : new long[][] {{1, 1}, {0, 0, 1}, {1, 0, 0}, {0, 1, 1, 2}}) {
            suite.arrayOp("batchnorm and batchnorm_bp " + Arrays.toString(ints), FLOAT, in -> batchNorm(in, ints));
        }
        for (long[] ints : new long[][] {{0, 0}, {0, 1}, {1, 0}, {1, 1}}) {
            suite.arrayOp("fused_batch_norm " + Arrays.toString(ints), FLOAT, in -> {
                INDArray[] inputs = {in.any(2, 3, 4, 3), in.any(3), in.any(3), in.any(3), in.positive(3)};
                return List.of(
                        custom("fused_batch_norm", ints, floats(), inputs),
                        custom("fused_batch_norm", ints, floats(0.25), inputs));
            });
        }
        // nd4j-native's gradient is right only if the gradient at the output is the same in all channels.
        for (long radius : ints(0, 2, 9)) {
            suite.arrayOp("lrn and lrn_bp within " + radius, FLOAT, in -> {
                INDArray x = in.any(2, 2, 3, 6);
                double[] settings = {2, 0.25, 0.75};
                return List.of(
                        custom("lrn", ints(radius), settings, x),
                        custom("lrn_bp", ints(radius), settings, x, Nd4j.valueArrayOf(x.shape(), 1.5, in.type)));
            });
        }
        for (long[] axes : new long[][] {{1}, {0, 2}}) {
            suite.arrayOp("standardize and standardize_bp along " + Arrays.toString(axes), REALS, in -> {
                INDArray x = in.any(3, 4, 5);
                return List.of(
                        custom("standardize", axes, floats(), x),
                        custom("standardize", x, Nd4j.createFromArray(axes)),
                        custom("standardize_bp", axes, floats(), x, in.any(3, 4, 5)));
            });
        }
    }

    private static void activations(Suite suite) {
        for (String op : List.of(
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
                "tanh")) {
            suite.op(op + " by name", REALS, in -> custom(op, in.any()));
        }
        for (String op : List.of("relu", "relu6", "lrelu")) {
            suite.op(
                    op + " by name, with 0.5",
                    REALS,
                    in -> custom(op, ints(), floats(0.5), in.any().mul(2)));
        }
        suite.arrayOp(
                "crelu and crelu_bp",
                REALS,
                in -> List.of(custom("crelu", in.any()), custom("crelu_bp", in.any(3, 5), in.any(3, 10))));
        for (long[] axis : new long[][] {{}, {0}, {1}}) {
            suite.arrayOp(
                    "log_softmax and log_softmax_bp along " + Arrays.toString(axis),
                    REALS,
                    in -> List.of(
                            custom("log_softmax", axis, floats(), in.any(3, 4, 5)),
                            custom("log_softmax_bp", axis, floats(), in.any(3, 4, 5), in.any(3, 4, 5))));
        }
    }

    private static void dense(Suite suite) {
        for (boolean channelsFirst : new boolean[] {false, true}) {
            suite.arrayOp("biasadd and biasadd_bp, channels first " + channelsFirst, FLOATS, in -> {
                INDArray x = in.any(2, 3, 2, 4);
                boolean[] flags = {channelsFirst};
                INDArray bias = in.any(channelsFirst ? 3 : 4);
                return List.of(
                        flagged("biasadd", ints(), floats(), flags, x, bias),
                        flagged("biasadd_bp", ints(), floats(), flags, x, bias, in.positive(x.shape())));
            });
        }
        for (long[] ints : new long[][] {{}, {1}}) {
            suite.arrayOp("xw_plus_b and xw_plus_b_bp " + Arrays.toString(ints), REALS, in -> {
                INDArray x = in.any(3, 4);
                INDArray weights = ints.length == 0 ? in.any(4, 5) : in.any(5, 4);
                INDArray bias = in.any(5);
                return List.of(
                        custom("xw_plus_b", ints, floats(), x, weights, bias),
                        custom("xw_plus_b_bp", ints, floats(), x, weights, bias, in.any(3, 5)));
            });
        }
        suite.arrayOp(
                "relu_layer",
                REALS,
                in -> List.of(
                        custom("relu_layer", in.any(3, 4), in.any(4, 5), in.any(5)),
                        custom("relu_layer", ints(), floats(1.5), in.any(3, 4), in.any(4, 5), in.any(5))));
    }

    private static Object batchNorm(Operands in, long[] ints) {
        long[] shape = {3, 4, 5};
        long[] each = ints.length > 3 ? ints(1, 4, 5) : ints(shape[ints.length > 2 ? (int) ints[2] : 2]);
        List<INDArray> inputs = new ArrayList<>(List.of(in.any(shape), in.any(each), in.positive(each)));
        for (int i = 0; i < ints[0] + ints[1]; i++) {
            inputs.add(in.any(each));
        }
        INDArray y = custom("batchnorm", ints, floats(0.5), inputs.toArray(new INDArray[0]))[0];
        inputs.add(in.any(shape));
        return List.of(y, custom("batchnorm_bp", ints, floats(0.5), inputs.toArray(new INDArray[0])));
    }
}
