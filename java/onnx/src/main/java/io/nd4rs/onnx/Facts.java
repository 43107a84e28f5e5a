package io.nd4rs.onnx;

import static io.nd4rs.onnx.Value.ANY_RANK;

import java.util.Set;
import java.util.stream.IntStream;

/** What follows for a node's first output in every run. A spelling that lacks such a fact is longer, or declines. */
final class Facts {
    /** Their results have the rank of their first input. */
    private static final Set<String> KEEPING_RANK = words("Abs AveragePool BatchNormalization Cast CastLike Celu Clip"
            + " Concat Conv ConvTranspose Cos CumSum DepthToSpace DequantizeLinear Dropout Elu Erf Exp Gelu"
            + " GlobalAveragePool GlobalMaxPool GroupNormalization HardSigmoid HardSwish InstanceNormalization"
            + " LRN LayerNormalization LeakyRelu Log LogSoftmax MaxPool Mish Neg Not Pad QuantizeLinear"
            + " RMSNormalization Reciprocal Relu Resize Selu Sigmoid Sin Slice Softmax Softplus Split Sqrt Swish Tanh"
            + " Tile Trilu Upsample");

    private static final Set<String> BROADCASTING =
            words("Add And Div Equal Greater Less Max Mean Min Mul Or PRelu Pow Sub Sum Where");

    /** Their results have only elements of their first input. */
    private static final Set<String> PICKING = words("Gather Reshape Slice Squeeze Unsqueeze");

    private Facts() {}

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", 0));
    }

    static int rankOf(Node node) {
        if (KEEPING_RANK.contains(node.operator())) {
            int kernel = node.attributes.integers("kernel_shape").length;
            return kernel > 0 ? kernel + 2 : node.rank(0);
        }
        int least = node.places().map(node::rank).min().orElse(ANY_RANK);
        int most = node.places().map(node::rank).max().orElse(ANY_RANK);
        if (BROADCASTING.contains(node.operator())) {
            return least == ANY_RANK ? ANY_RANK : most;
        }
        switch (node.operator()) {
            case "Flatten":
            case "Gemm":
                return 2;
            case "Range":
            case "Shape":
                return 1;
            case "MatMul":
                return least >= 2 ? most : ANY_RANK;
            case "Gather":
                return least == ANY_RANK ? ANY_RANK : node.rank(0) + node.rank(1) - 1;
            case "Reshape":
                return node.list("shape", 1).map(sides -> sides.length).orElse(ANY_RANK);
            case "Transpose":
                int named = node.attributes.integers("perm").length;
                return named > 0 ? named : node.rank(0);
            case "Squeeze":
                return withAxes(node, -1);
            case "Unsqueeze":
                return withAxes(node, 1);
            default:
                boolean keepsAxes = node.operator().startsWith("Reduce") && node.attributes.integer("keepdims", 1) != 0;
                return keepsAxes ? node.rank(0) : ANY_RANK;
        }
    }

    private static int withAxes(Node node, int sign) {
        int count = node.list("axes", 1).map(axes -> axes.length).orElse(0);
        return count == 0 || node.rank(0) == ANY_RANK ? ANY_RANK : node.rank(0) + sign * count;
    }

    /** See {@link Value#listsSides}. */
    static boolean listsSides(Node node) {
        String operator = node.operator();
        boolean joins = operator.equals("Concat") || operator.equals("Mul");
        IntStream sources = joins ? node.places() : IntStream.of(0);
        return operator.equals("Shape")
                || ((joins || PICKING.contains(operator)) && sources.allMatch(place -> node.value(place).listsSides));
    }
}
