package io.nd4rs.onnx;

import io.nd4rs.internal.files.NativeModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import onnx.Onnx.AttributeProto;
import onnx.Onnx.GraphProto;
import onnx.Onnx.ModelProto;
import onnx.Onnx.NodeProto;
import onnx.Onnx.ValueInfoProto;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.shade.guava.collect.Lists;
import org.nd4j.shade.protobuf.InvalidProtocolBufferException;

/**
 * A model's graph as its file had it, less the nodes that no output needs. Values go by ids, which are unique throughout.
 * There are no {@code Constant} nodes: an inner graph reads its constants from outside, as it does any other value.
 */
final class Outline {
    private final List<String> names = new ArrayList<>();
    private final Set<String> literals = new HashSet<>();
    private final Map<String, INDArray> constants = new LinkedHashMap<>();
    private final GraphProto graph;

    Outline(NativeModel model) {
        ModelProto file;
        try {
            file = ModelProto.parseFrom(model.outline());
        } catch (InvalidProtocolBufferException e) {
            throw new ND4JIllegalStateException("Cannot convert the model: " + e.getMessage(), e);
        }
        file.getMetadataPropsList().forEach(entry -> names.add(entry.getValue()));
        graph = pruned(file.getGraph());
        outerValuesOf(graph).forEach(id -> constants.put(id, model.constant(Integer.parseInt(id))));
    }

    private GraphProto pruned(GraphProto block) {
        Set<String> needed = new HashSet<>(idsOf(block.getOutputList()));
        Deque<NodeProto> kept = new ArrayDeque<>();
        for (NodeProto node : Lists.reverse(block.getNodeList())) {
            if (node.getOpType().equals("Constant")) {
                literals.addAll(node.getOutputList());
            } else if (node.getOutputList().stream().anyMatch(needed::contains)) {
                NodeProto.Builder copy = node.toBuilder();
                for (int i = 0; i < node.getAttributeCount(); i++) {
                    AttributeProto attribute = node.getAttribute(i);
                    if (attribute.hasG()) {
                        copy.setAttribute(i, attribute.toBuilder().setG(pruned(attribute.getG())));
                    }
                }
                kept.addFirst(copy.build());
                needed.addAll(valuesReadBy(kept.getFirst()));
            }
        }
        return block.toBuilder().clearNode().addAllNode(kept).build();
    }

    GraphProto graph() {
        return graph;
    }

    /** Copies of the initialisers and of the {@code Constant} nodes' values. */
    Map<String, INDArray> constants() {
        return constants;
    }

    boolean isInitialiser(String id) {
        return constants.containsKey(id) && !literals.contains(id);
    }

    /** The values of functions and inner graphs may share a name. */
    String nameOf(String id) {
        return names.get(Integer.parseInt(id));
    }

    Collection<String> names() {
        return names;
    }

    static int opsetOf(NodeProto node) {
        return Integer.parseInt(node.getDomain());
    }

    static List<String> idsOf(List<ValueInfoProto> values) {
        return values.stream().map(ValueInfoProto::getName).collect(Collectors.toList());
    }

    static Stream<GraphProto> blocksOf(NodeProto node) {
        return node.getAttributeList().stream().filter(AttributeProto::hasG).map(AttributeProto::getG);
    }

    /** A node, and all that are inside it. */
    static Stream<NodeProto> within(NodeProto node) {
        return Stream.concat(
                Stream.of(node),
                blocksOf(node).flatMap(block -> block.getNodeList().stream()).flatMap(Outline::within));
    }

    /** Its inputs, and what its inner graphs read from around it. */
    static Set<String> valuesReadBy(NodeProto node) {
        Set<String> read = new LinkedHashSet<>(node.getInputList());
        read.remove("");
        blocksOf(node).forEach(block -> read.addAll(outerValuesOf(block)));
        return read;
    }

    private static Set<String> outerValuesOf(GraphProto block) {
        Set<String> read = new LinkedHashSet<>();
        block.getNodeList().forEach(node -> read.addAll(valuesReadBy(node)));
        read.addAll(idsOf(block.getOutputList()));
        idsOf(block.getInputList()).forEach(read::remove);
        block.getNodeList().forEach(node -> node.getOutputList().forEach(read::remove));
        return read;
    }
}
