package io.nd4rs.onnx;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import onnx.Onnx.NodeProto;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What a spelling knows of one use of an operator. */
final class Node {
    final SameDiff sd;
    final Attributes attributes;

    private final NodeProto proto;
    private final Map<String, Value> values;
    private final Types types;

    Node(SameDiff sd, NodeProto proto, Map<String, Value> values, Types types) {
        this.sd = sd;
        this.attributes = new Attributes(proto);
        this.proto = proto;
        this.values = values;
        this.types = types;
    }

    String operator() {
        return proto.getOpType();
    }

    int opset() {
        return Outline.opsetOf(proto);
    }

    /** The places of the inputs that are given. */
    IntStream places() {
        return IntStream.range(0, proto.getInputCount()).filter(this::has);
    }

    boolean has(int place) {
        return place < proto.getInputCount() && !proto.getInput(place).isEmpty();
    }

    /** Those that are left out have empty ids. */
    List<String> outputs() {
        return proto.getOutputList();
    }

    /** See {@link NodeFile#of}. */
    byte[] file() {
        return NodeFile.of(proto);
    }

    private String id(int place) {
        if (!has(place)) {
            throw new IllegalArgumentException("input " + place + " is needed");
        }
        return proto.getInput(place);
    }

    Value value(int place) {
        return values.get(id(place));
    }

    int rank(int place) {
        return value(place).rank;
    }

    DataType type(int place) {
        return types.of(id(place));
    }

    DataType resultType() {
        return types.of(proto.getOutput(0));
    }

    SDVariable x(int place) {
        return value(place).variable();
    }

    /** An input in the type that formulas of several steps work in, since halves would be rounded at each. */
    SDVariable wide(int place) {
        return as(wideType(), x(place));
    }

    private DataType wideType() {
        return type(0).isFPType() && type(0).width() < Float.BYTES ? DataType.FLOAT : type(0);
    }

    /** A scalar of that type. */
    SDVariable number(double value) {
        return sd.constant(Nd4j.scalar(wideType(), value));
    }

    SDVariable longs(long... items) {
        return sd.constant(Nd4j.createFromArray(items));
    }

    static SDVariable as(DataType type, SDVariable variable) {
        return variable.dataType() == type ? variable : variable.castTo(type);
    }

    /** The one element of an input, or the fallback if that is left out. There is none if it may vary. */
    Optional<Double> item(int place, double fallback) {
        return has(place)
                ? Optional.ofNullable(value(place).constant)
                        .filter(constant -> constant.length() == 1)
                        .map(constant -> constant.getDouble(0))
                : Optional.of(fallback);
    }

    /** A list that older opsets have as an attribute, and newer ones as an input. There is none if it may vary. */
    Optional<long[]> list(String name, int place) {
        return has(place)
                ? Optional.ofNullable(value(place).constant).map(Node::elementsOf)
                : Optional.of(attributes.integers(name));
    }

    private static long[] elementsOf(INDArray list) {
        return list.isEmpty() ? new long[0] : list.ravel().toLongVector();
    }

    static int[] narrowed(long[] list) {
        return Arrays.stream(list).mapToInt(Math::toIntExact).toArray();
    }
}
