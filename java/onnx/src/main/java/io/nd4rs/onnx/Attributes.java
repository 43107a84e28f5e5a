package io.nd4rs.onnx;

import java.util.Optional;
import onnx.Onnx.AttributeProto;
import onnx.Onnx.AttributeProto.AttributeType;
import onnx.Onnx.GraphProto;
import onnx.Onnx.NodeProto;
import onnx.Onnx.TensorProto;
import org.nd4j.shade.guava.primitives.Longs;

/** A node's attributes. Asking for one as the wrong kind throws. */
final class Attributes {
    private final NodeProto node;

    Attributes(NodeProto node) {
        this.node = node;
    }

    private Optional<AttributeProto> find(String name, AttributeType kind) {
        Optional<AttributeProto> found = node.getAttributeList().stream()
                .filter(attribute -> attribute.getName().equals(name))
                .findFirst();
        if (found.isPresent() && found.get().getType() != kind) {
            throw new IllegalArgumentException("the attribute '" + name + "' must be of the kind " + kind);
        }
        return found;
    }

    boolean has(String name) {
        return node.getAttributeList().stream().anyMatch(it -> it.getName().equals(name));
    }

    int integer(String name, int fallback) {
        return find(name, AttributeType.INT)
                .map(it -> Math.toIntExact(it.getI()))
                .orElse(fallback);
    }

    /** An integer that is 0 unless it is given. */
    boolean flag(String name) {
        return integer(name, 0) != 0;
    }

    double real(String name, double fallback) {
        return find(name, AttributeType.FLOAT).map(it -> (double) it.getF()).orElse(fallback);
    }

    String text(String name, String fallback) {
        return find(name, AttributeType.STRING)
                .map(it -> it.getS().toStringUtf8())
                .orElse(fallback);
    }

    long[] integers(String name, long... fallback) {
        return find(name, AttributeType.INTS)
                .map(it -> Longs.toArray(it.getIntsList()))
                .orElse(fallback);
    }

    Optional<TensorProto> tensor(String name) {
        return find(name, AttributeType.TENSOR).map(AttributeProto::getT);
    }

    GraphProto graph(String name) {
        return find(name, AttributeType.GRAPH)
                .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is needed"))
                .getG();
    }
}
