package io.nd4rs.onnx;

import java.util.List;
import java.util.stream.Collectors;
import onnx.Onnx.GraphProto;
import onnx.Onnx.ModelProto;
import onnx.Onnx.NodeProto;
import onnx.Onnx.OperatorSetIdProto;
import onnx.Onnx.ValueInfoProto;

/** Writes one node of an {@link Outline} as an ONNX file, so that the engine can run it alone. */
final class NodeFile {
    private NodeFile() {}

    /** A file has one opset, but a function that is called in an inner graph may have brought another. */
    static boolean canHold(NodeProto node) {
        return Outline.within(node).allMatch(inner -> Outline.opsetOf(inner) == Outline.opsetOf(node));
    }

    /** The file's inputs are {@link Outline#valuesReadBy} the node, and its outputs are {@link #outputsOf} it. */
    static byte[] of(NodeProto node) {
        GraphProto.Builder graph = GraphProto.newBuilder().addNode(node);
        Outline.valuesReadBy(node)
                .forEach(id -> graph.addInput(ValueInfoProto.newBuilder().setName(id)));
        outputsOf(node)
                .forEach(id -> graph.addOutput(ValueInfoProto.newBuilder().setName(id)));
        clearDomains(graph);
        return ModelProto.newBuilder()
                .setGraph(graph)
                .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(Outline.opsetOf(node)))
                .build()
                .toByteArray();
    }

    static List<String> outputsOf(NodeProto node) {
        return node.getOutputList().stream().filter(id -> !id.isEmpty()).collect(Collectors.toList());
    }

    private static void clearDomains(GraphProto.Builder graph) {
        for (NodeProto.Builder node : graph.getNodeBuilderList()) {
            node.clearDomain().getAttributeBuilderList().stream()
                    .filter(attribute -> attribute.hasG())
                    .forEach(attribute -> clearDomains(attribute.getGBuilder()));
        }
    }
}
