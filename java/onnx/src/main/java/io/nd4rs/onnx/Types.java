package io.nd4rs.onnx;

import static org.nd4j.linalg.api.buffer.DataType.BOOL;
import static org.nd4j.linalg.api.buffer.DataType.FLOAT;
import static org.nd4j.linalg.api.buffer.DataType.INT32;
import static org.nd4j.linalg.api.buffer.DataType.INT64;
import static org.nd4j.linalg.api.buffer.DataType.UINT8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import onnx.Onnx.GraphProto;
import onnx.Onnx.NodeProto;
import onnx.Onnx.TensorProto;
import org.nd4j.linalg.api.buffer.DataType;

/** The type of each value, which SameDiff needs before anything runs. A file declares only those of its inputs. */
final class Types {
    /** By their numbers in {@code TensorProto.DataType}. */
    private static final Map<Integer, DataType> BY_CODE = Map.ofEntries(
            Map.entry(1, FLOAT),
            Map.entry(2, UINT8),
            Map.entry(3, DataType.INT8),
            Map.entry(4, DataType.UINT16),
            Map.entry(5, DataType.INT16),
            Map.entry(6, INT32),
            Map.entry(7, INT64),
            Map.entry(9, BOOL),
            Map.entry(10, DataType.FLOAT16),
            Map.entry(11, DataType.DOUBLE),
            Map.entry(12, DataType.UINT32),
            Map.entry(13, DataType.UINT64),
            Map.entry(16, DataType.BFLOAT16));

    private final Map<String, DataType> byId = new HashMap<>();

    DataType of(String id) {
        return byId.get(id);
    }

    void put(String id, DataType type) {
        byId.put(id, type);
    }

    /** Notes those of a node's outputs, once those of all that it reads are known. */
    void infer(NodeProto node) {
        List<DataType> types = resultsOf(node);
        for (int i = 0; i < node.getOutputCount(); i++) {
            if (!node.getOutput(i).isEmpty()) {
                put(node.getOutput(i), types.get(Math.min(i, types.size() - 1)));
            }
        }
    }

    /** The last type serves any further outputs. */
    private List<DataType> resultsOf(NodeProto node) {
        Attributes attributes = new Attributes(node);
        switch (node.getOpType()) {
            case "And":
            case "Equal":
            case "Greater":
            case "GreaterOrEqual":
            case "IsInf":
            case "IsNaN":
            case "Less":
            case "LessOrEqual":
            case "Not":
            case "Or":
            case "Xor":
                return List.of(BOOL);
            case "ArgMax":
            case "ArgMin":
            case "NonMaxSuppression":
            case "NonZero":
            case "Shape":
            case "Size":
                return List.of(INT64);
            case "ConvInteger":
            case "MatMulInteger":
                return List.of(INT32);
            case "CastLike":
            case "RMSNormalization":
            case "Where":
                return List.of(input(node, 1));
            case "OneHot":
                return List.of(input(node, 2));
            case "QLinearConv":
            case "QLinearMatMul":
                return List.of(input(node, 7));
            case "MaxPool":
            case "TopK":
            case "Unique":
                return List.of(input(node, 0), INT64);
            case "Cast":
                return List.of(ofCode(attributes.integer("to", 0)));
            case "EyeLike":
                return List.of(named(attributes, "dtype", input(node, 0)));
            case "ConstantOfShape":
                return List.of(attributes
                        .tensor("value")
                        .map(TensorProto::getDataType)
                        .map(Types::ofCode)
                        .orElse(FLOAT));
            case "Dropout":
                return List.of(input(node, 0), Outline.opsetOf(node) < 10 ? input(node, 0) : BOOL);
            case "LayerNormalization":
                return List.of(input(node, 0), named(attributes, "stash_type", FLOAT));
            case "BatchNormalization":
                return List.of(input(node, 0), input(node, 3));
            case "Attention":
                return List.of(input(node, 0), input(node, 1), input(node, 2), input(node, 0));
            case "DynamicQuantizeLinear":
                return List.of(UINT8, FLOAT, UINT8);
            case "DequantizeLinear":
                return List.of(named(attributes, "output_dtype", input(node, 1)));
            case "QuantizeLinear":
                return List.of(node.getInputCount() > 2 ? input(node, 2) : named(attributes, "output_dtype", UINT8));
            case "If":
                return resultsOf(attributes.graph("then_branch"), List.of());
            case "Scan":
                return resultsOf(attributes.graph("body"), inputsFrom(node, 0));
            case "Loop":
                List<DataType> given = new ArrayList<>(List.of(INT64, BOOL));
                given.addAll(inputsFrom(node, 2));
                List<DataType> all = resultsOf(attributes.graph("body"), given);
                return all.subList(1, all.size());
            default:
                return List.of(input(node, 0));
        }
    }

    private List<DataType> resultsOf(GraphProto block, List<DataType> inputs) {
        if (block.getInputCount() != inputs.size()) {
            throw new IllegalArgumentException(
                    "a graph has " + block.getInputCount() + " inputs, but is given " + inputs.size());
        }
        for (int i = 0; i < inputs.size(); i++) {
            put(block.getInput(i).getName(), inputs.get(i));
        }
        block.getNodeList().forEach(this::infer);
        return Outline.idsOf(block.getOutputList()).stream().map(this::of).collect(Collectors.toList());
    }

    private List<DataType> inputsFrom(NodeProto node, int first) {
        return node.getInputList().stream().skip(first).map(this::of).collect(Collectors.toList());
    }

    private DataType input(NodeProto node, int place) {
        if (place >= node.getInputCount() || node.getInput(place).isEmpty()) {
            throw new IllegalArgumentException("input " + place + " is needed");
        }
        return of(node.getInput(place));
    }

    private static DataType named(Attributes attributes, String name, DataType fallback) {
        return attributes.flag(name) ? ofCode(attributes.integer(name, 0)) : fallback;
    }

    private static DataType ofCode(int code) {
        if (!BY_CODE.containsKey(code)) {
            throw new UnsupportedOperationException("ONNX's type " + code);
        }
        return BY_CODE.get(code);
    }
}
