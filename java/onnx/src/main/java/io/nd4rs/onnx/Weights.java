package io.nd4rs.onnx;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import onnx.Onnx.NodeProto;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Tells which of a file's initialisers training should change. ONNX does not say, so it goes by their values and uses. */
final class Weights {
    /** For each operator that has them, the first of the inputs that hold statistics, scales, bounds or other settings. */
    private static final Map<String, Integer> FIRST_SETTING = Map.ofEntries(
            Map.entry("Attention", 3),
            Map.entry("BatchNormalization", 3),
            Map.entry("CastLike", 1),
            Map.entry("Clip", 1),
            Map.entry("DequantizeLinear", 1),
            Map.entry("Dropout", 1),
            Map.entry("NegativeLogLikelihoodLoss", 1),
            Map.entry("OneHot", 0),
            Map.entry("Pad", 1),
            Map.entry("Pow", 1),
            Map.entry("QLinearConv", 0),
            Map.entry("QLinearMatMul", 0),
            Map.entry("QuantizeLinear", 1),
            Map.entry("Range", 0),
            Map.entry("Resize", 1),
            Map.entry("RotaryEmbedding", 1),
            Map.entry("SoftmaxCrossEntropyLoss", 1),
            Map.entry("Upsample", 1));

    /** One number is a weight only in these, or as the bias of a product. Elsewhere it is an epsilon or a factor. */
    private static final Set<String> LAYERS = Set.of(
            "BatchNormalization",
            "Conv",
            "ConvTranspose",
            "Gemm",
            "GroupNormalization",
            "InstanceNormalization",
            "MatMul",
            "PRelu");

    /** Exporters keep one of several equal initialisers, and make the others its identities. */
    private static final Set<String> IDENTITY = Set.of("Identity");

    private static final Set<String> MOVING =
            Set.of("Cast", "Concat", "Expand", "Identity", "Reshape", "Transpose", "Unsqueeze");

    /** A mask hides a score by adding this or less. */
    private static final double HIDDEN = -1e4;

    private final Outline outline;
    private final Map<String, NodeProto> producers = new HashMap<>();
    private final Set<String> settings = new HashSet<>();
    private final Set<String> inLayers = new HashSet<>();

    Weights(Outline outline) {
        this.outline = outline;
        outline.graph().getNodeList().stream().flatMap(Outline::within).forEach(this::note);
    }

    private void note(NodeProto node) {
        String operator = node.getOpType();
        boolean isLayer = LAYERS.contains(operator) || (operator.equals("Add") && follows(node, "MatMul"));
        int firstSetting = operator.equals("Mul") && follows(node, "DynamicQuantizeLinear")
                ? 0
                : FIRST_SETTING.getOrDefault(operator, Integer.MAX_VALUE);
        for (int place = 0; place < node.getInputCount(); place++) {
            if (place >= firstSetting) {
                settings.add(sourceOf(node.getInput(place), IDENTITY));
            } else if (isLayer) {
                inLayers.add(sourceOf(node.getInput(place), IDENTITY));
            }
        }
        if (operator.equals("Cos") && node.getInputCount() > 0) {
            noteFrequencies(sourceOf(node.getInput(0), MOVING));
        }
        NodeFile.outputsOf(node).forEach(id -> producers.put(id, node));
    }

    /** The angles of a rotary embedding are places times a table of frequencies. */
    private void noteFrequencies(String angles) {
        if (isGivenBy(angles, Set.of("Einsum", "MatMul", "Mul"))) {
            producers.get(angles).getInputList().forEach(id -> settings.add(sourceOf(id, MOVING)));
        }
    }

    private boolean follows(NodeProto node, String operator) {
        return node.getInputList().stream().anyMatch(id -> isGivenBy(id, Set.of(operator)));
    }

    private boolean isGivenBy(String id, Set<String> operators) {
        return producers.containsKey(id) && operators.contains(producers.get(id).getOpType());
    }

    /** Goes back along the first inputs of these operators. */
    private String sourceOf(String id, Set<String> operators) {
        String source = id;
        while (isGivenBy(source, operators) && producers.get(source).getInputCount() > 0) {
            source = producers.get(source).getInput(0);
        }
        return source;
    }

    boolean isTrainable(String id) {
        INDArray values = outline.constants().get(id);
        return outline.isInitialiser(id)
                && values.isR()
                && !settings.contains(id)
                && (values.length() > 1 || (values.length() == 1 && inLayers.contains(id)))
                && (inLayers.contains(id) || !isMask(values));
    }

    /** It hides by adding, or else by multiplying with its zeros and ones. */
    private static boolean isMask(INDArray values) {
        double least = values.minNumber().doubleValue();
        return least <= HIDDEN
                || (values.rank() > 1
                        && least == 0
                        && values.maxNumber().doubleValue() == 1
                        && values.eq(0).neq(values.eq(1)).all());
    }
}
