package io.nd4rs.onnx;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import onnx.Onnx.AttributeProto;
import onnx.Onnx.NodeProto;

/** Recognises log-softmax as ONNX's own function spells it, which loses the digits of results near 0. The engine does too. */
final class LogSoftmaxPattern {
    /** From this opset on, {@code LogSoftmax} goes along one axis. */
    private static final int LEAST_OPSET = 13;

    private final Map<String, NodeProto> producers = new HashMap<>();
    private final Function<NodeProto, Node> viewer;

    LogSoftmaxPattern(Function<NodeProto, Node> viewer) {
        this.viewer = viewer;
    }

    /** Must see every node in order. Returns it, or a {@code LogSoftmax} if it ends (x − peak) − log Σ exp(x − peak). */
    NodeProto rewritten(NodeProto node) {
        NodeFile.outputsOf(node).forEach(id -> producers.put(id, node));
        NodeProto belowPeak = source(node, 0, "Sub");
        NodeProto peak = source(belowPeak, 1, "ReduceMax");
        NodeProto sum = source(source(node, 1, "Log"), 0, "ReduceSum");
        NodeProto powers = source(sum, 0, "Exp");
        boolean matches = node.getOpType().equals("Sub")
                && Outline.opsetOf(node) >= LEAST_OPSET
                && peak != null
                && powers != null
                && peak.getInput(0).equals(belowPeak.getInput(0))
                && powers.getInput(0).equals(node.getInput(0))
                && keptAxis(peak).isPresent()
                && keptAxis(peak).equals(keptAxis(sum));
        if (!matches) {
            return node;
        }
        return node.toBuilder()
                .setOpType("LogSoftmax")
                .clearInput()
                .addInput(peak.getInput(0))
                .addAttribute(AttributeProto.newBuilder()
                        .setName("axis")
                        .setType(AttributeProto.AttributeType.INT)
                        .setI(keptAxis(peak).orElseThrow()))
                .build();
    }

    /** The node that gives an input, if it has this operator. A missing node has none. */
    private NodeProto source(NodeProto node, int place, String operator) {
        NodeProto source = node != null && place < node.getInputCount() ? producers.get(node.getInput(place)) : null;
        return source != null && source.getOpType().equals(operator) ? source : null;
    }

    private Optional<Long> keptAxis(NodeProto reduction) {
        Node node = viewer.apply(reduction);
        return node.list("axes", 1)
                .filter(axes -> axes.length == 1 && node.attributes.integer("keepdims", 1) != 0)
                .map(axes -> axes[0]);
    }
}
