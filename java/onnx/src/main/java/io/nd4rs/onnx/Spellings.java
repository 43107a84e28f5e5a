package io.nd4rs.onnx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * How ONNX's operators are spelt in ND4J's own ops, which have gradients and run on any backend. A spelling gives what the
 * operator does for inputs of any size. Where it cannot, it declines by returning null, before it has added any op.
 */
final class Spellings {
    /** Gives the first output, in any type. */
    interface Spelling extends Function<Node, SDVariable> {}

    static final Predicate<DataType> ANY = type -> true;
    static final Predicate<DataType> NUMBERS = DataType::isNumerical;
    static final Predicate<DataType> FLOATS = DataType::isFPType;

    private static final Spellings ALL = new Spellings();

    private final Map<String, Function<Node, List<SDVariable>>> byOperator = new HashMap<>();

    private Spellings() {
        ElementSpellings.addTo(this);
        ShapeSpellings.addTo(this);
        SliceSpellings.addTo(this);
        PadSpellings.addTo(this);
        ResizeSpellings.addTo(this);
        LstmSpellings.addTo(this);
        LayerSpellings.addTo(this);
        WindowSpellings.addTo(this);
        AttentionSpellings.addTo(this);
    }

    /** Returns a variable for each of the node's leading outputs, or none if it has no spelling. */
    static List<SDVariable> spell(Node node) {
        return ALL.byOperator.getOrDefault(node.operator(), unused -> List.of()).apply(node);
    }

    /** The spelling serves a node whose first input has such a type, and that needs only its first output. */
    void add(String operator, Predicate<DataType> types, Spelling spelling) {
        addMany(operator, node -> {
            boolean suits =
                    types.test(node.type(0)) && node.outputs().stream().skip(1).allMatch(String::isEmpty);
            SDVariable result = suits ? spelling.apply(node) : null;
            return result == null ? List.of() : List.of(result);
        });
    }

    void addMany(String operator, Function<Node, List<SDVariable>> spelling) {
        byOperator.put(operator, spelling);
    }
}
