package io.nd4rs.onnx;

import static io.nd4rs.onnx.Value.ANY_RANK;

import java.util.OptionalInt;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;

/** What follows for a node's first output in every run. A spelling that lacks such a fact is longer, or declines. */
final class Facts {
    /** Their results have the rank of their first input. */
    private static final Set<String> KEEPING_RANK =
            words("Abs Attention AveragePool BatchNormalization Cast CastLike Celu Clip Concat Conv ConvTranspose"
                    + " Cos CumSum DepthToSpace DequantizeLinear Dropout Elu Erf Exp GatherElements Gelu"
                    + " GlobalAveragePool GlobalMaxPool GroupNormalization HardSigmoid HardSwish InstanceNormalization"
                    + " LRN LayerNormalization LeakyRelu Log LogSoftmax MaxPool Mish Neg Not Pad QuantizeLinear"
                    + " RMSNormalization Reciprocal Relu Resize RotaryEmbedding ScatterND Selu Sigmoid Sign Sin Slice"
                    + " Softmax Softplus Split Sqrt Swish Tanh Tile Trilu Upsample");

    private static final Set<String> BROADCASTING =
            words("Add And Div Equal Greater Less Max Mean Min Mod Mul Or PRelu Pow Sub Sum Where");

    /** Their results have only elements of their first input. */
    private static final Set<String> PICKING = words("Gather Reshape Slice Squeeze Unsqueeze");

    private Facts() {}

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", 0));
    }

    static Value about(Node node, SDVariable result) {
        int rank = rankOf(node);
        OptionalInt length = rank == 1 ? lengthOf(node) : OptionalInt.empty();
        return length.isPresent()
                ? Value.list(result, length.getAsInt(), listsSides(node))
                : Value.varying(result, rank, listsSides(node));
    }

    /** For a result that is a list. That of a shape is the rank of whatever takes the shape. */
    private static OptionalInt lengthOf(Node node) {
        OptionalInt none = OptionalInt.empty();
        boolean knowsAll =
                node.places().allMatch(place -> node.value(place).length().isPresent());
        IntStream lengths =
                node.places().map(place -> node.value(place).length().orElse(0));
        switch (node.operator()) {
            case "Shape":
                int start = node.attributes.integer("start", 0);
                int end = node.attributes.integer("end", Integer.MAX_VALUE);
                return node.rank(0) == ANY_RANK ? none : OptionalInt.of(span(start, end, node.rank(0)));
            case "Slice":
                long[] starts = node.list("starts", 1).orElse(new long[0]);
                long[] ends = node.list("ends", 2).orElse(new long[0]);
                return knowsAll
                                && starts.length == 1
                                && ends.length == 1
                                && node.item(4, 1).orElse(0.0) == 1
                        ? OptionalInt.of(
                                span(starts[0], ends[0], node.value(0).length().getAsInt()))
                        : none;
            case "Concat":
                return knowsAll ? OptionalInt.of(lengths.sum()) : none;
            case "Cast":
            case "Reshape":
            case "Unsqueeze":
                return node.value(0).length();
            default:
                return knowsAll && BROADCASTING.contains(node.operator())
                        ? lengths.reduce((one, other) -> one == 1 ? other : one)
                        : none;
        }
    }

    private static int span(long start, long end, int side) {
        LongUnaryOperator clamped = place -> Math.max(0, Math.min(side, place < 0 ? place + side : place));
        return (int) Math.max(0, clamped.applyAsLong(end) - clamped.applyAsLong(start));
    }

    private static int rankOf(Node node) {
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
                return node.value(1).length().orElse(ANY_RANK);
            case "ConstantOfShape":
                return node.value(0).length().orElse(ANY_RANK);
            case "Expand":
                int asked = node.value(1).length().orElse(ANY_RANK);
                return Math.min(asked, node.rank(0)) == ANY_RANK ? ANY_RANK : Math.max(asked, node.rank(0));
            case "Transpose":
                int named = node.attributes.integers("perm").length;
                return named > 0 ? named : node.rank(0);
            case "Squeeze":
                boolean isOneNumber =
                        node.value(0).length().orElse(0) == 1 && !node.has(1) && !node.attributes.has("axes");
                return isOneNumber ? 0 : withAxes(node, -1);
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
    private static boolean listsSides(Node node) {
        String operator = node.operator();
        boolean joins = operator.equals("Concat") || operator.equals("Mul");
        IntStream sources = joins ? node.places() : IntStream.of(0);
        return operator.equals("Shape")
                || ((joins || PICKING.contains(operator)) && sources.allMatch(place -> node.value(place).listsSides));
    }
}
