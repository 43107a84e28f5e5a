package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A call with UTF8 inputs, of an op that only moves or matches elements. Each distinct string gets a number, the op runs
 * on those, and the outputs of their type turn back into strings. Zero is the empty string. A message for an op to show
 * travels as its UTF-8 bytes.
 */
final class TextCall {
    private static final DataType NUMBERS = DataType.UINT64;

    /** Stands for any inputs, where the op itself insists on one type. */
    private static final int ANY = -1;

    /** For each op, a bit for every input that holds elements rather than indices or sizes. */
    private static final Map<String, Integer> ELEMENT_INPUTS = new HashMap<>();

    private static final Set<String> SHOWING_MESSAGES = Set.of("check_numerics", "Assert", "print_variable");
    private static final Set<String> SPLITTING = Set.of("split_string", "compat_string_split");

    static {
        allow(ANY, "concat stack parallel_stack flatten expose");
        allow(0b1, "identity reshape reshapeas flatten_2d squeeze expand_dims permute transpose tile tile_to_shape");
        allow(0b1, "broadcast_to repeat slice strided_slice reverse reverse_sequence roll mirror_pad unstack split");
        allow(0b1, "split_v tear gather gather_nd take take_at swap dynamic_partition unique unique_with_counts");
        allow(0b1, "shape_of rank size size_at set_shape create_view print_affinity");
        allow(0b11, "assign old_assign put equals not_equals listdiff");
        allow(0b101, "put_at scatter_upd scatter_nd_update");
        allow(0b110, "select Where where_np");
        allow(0b1100, "compat_sparse_to_dense");
    }

    private final int op;
    private final List<String> strings = new ArrayList<>(List.of(""));
    private final Map<String, Integer> numbers = new HashMap<>(Map.of("", 0));
    private final OpCall onNumbers;

    TextCall(int op, INDArray[] inputs, OpCall call) {
        this.op = op;
        onNumbers = call.withInputs(standIns(OpTable.name(op), inputs));
    }

    private INDArray[] standIns(String name, INDArray[] inputs) {
        if (SHOWING_MESSAGES.contains(name) && !isText(inputs[0])) {
            return Arrays.stream(inputs)
                    .map(input -> isText(input) ? bytesOf((NativeArray) input) : input)
                    .toArray(INDArray[]::new);
        }
        if (name.equals("is_numeric_tensor") && isText(inputs[0])) {
            // BOOL is the other type that is not numeric.
            return new INDArray[] {Nd4j.scalar(false)};
        }
        return SPLITTING.contains(name) ? split(inputs) : numbered(inputs);
    }

    private static INDArray bytesOf(NativeArray text) {
        byte[] bytes = String.join(" ", text.strings('c')).getBytes(StandardCharsets.UTF_8);
        return bytes.length == 0
                ? Nd4j.empty(DataType.UINT8)
                : Nd4j.createFromArray(bytes).castTo(DataType.UINT8);
    }

    /** Returns how many pieces each string has, and then all the pieces. */
    private INDArray[] split(INDArray[] inputs) {
        if (inputs.length < 2 || !isText(inputs[0]) || !isText(inputs[1]) || inputs[1].length() != 1) {
            throw new IllegalArgumentException("Op " + OpTable.name(op) + " needs strings, and then one delimiter");
        }
        String delimiter = ((NativeArray) inputs[1]).strings('c').get(0);
        if (delimiter.isEmpty()) {
            throw new IllegalArgumentException("Op " + OpTable.name(op) + " cannot split at an empty delimiter");
        }
        INDArray counts = numbersLike(inputs[0]);
        if (counts.isEmpty()) {
            return new INDArray[] {counts, counts};
        }
        Pattern cut = Pattern.compile(delimiter, Pattern.LITERAL);
        List<String[]> pieces = ((NativeArray) inputs[0])
                .strings('c').stream().map(string -> cut.split(string, -1)).collect(Collectors.toList());
        counts.data().setData(pieces.stream().mapToLong(each -> each.length).toArray());
        long[] numbered = pieces.stream()
                .flatMap(Arrays::stream)
                .mapToLong(this::numberOf)
                .toArray();
        return new INDArray[] {counts, Nd4j.createFromArray(numbered).castTo(NUMBERS)};
    }

    private INDArray[] numbered(INDArray[] inputs) {
        int elementInputs = ELEMENT_INPUTS.getOrDefault(OpTable.name(op), 0);
        INDArray[] numbered = inputs.clone();
        for (int i = 0; i < inputs.length; i++) {
            boolean holdsElements = i < Integer.SIZE && (elementInputs >> i & 1) == 1;
            if (isText(inputs[i]) && (holdsElements || elementInputs == ANY)) {
                numbered[i] = numbered((NativeArray) inputs[i]);
            } else if (isText(inputs[i])) {
                throw Unbuilt.feature("the op " + OpTable.name(op) + " on UTF8 arrays");
            } else if (elementInputs == ANY ? inputs[i].dataType() == NUMBERS : holdsElements) {
                throw mixture();
            }
        }
        return numbered;
    }

    private static void allow(int elementInputs, String ops) {
        Arrays.stream(ops.split(" ", 0)).forEach(name -> ELEMENT_INPUTS.put(name, elementInputs));
    }

    static boolean isText(INDArray array) {
        return array instanceof NativeArray
                && ((NativeArray) array).internedShape().type() == DataType.UTF8;
    }

    static boolean isNeededFor(INDArray[] inputs) {
        for (INDArray input : inputs) {
            if (isText(input)) {
                return true;
            }
        }
        return false;
    }

    private IllegalArgumentException mixture() {
        return new IllegalArgumentException("Op " + OpTable.name(op) + " cannot mix strings with numbers");
    }

    private int numberOf(String string) {
        Integer known = numbers.putIfAbsent(string, strings.size());
        if (known != null) {
            return known;
        }
        strings.add(string);
        return strings.size() - 1;
    }

    private static INDArray numbersLike(INDArray text) {
        boolean hasNoSides = text.isEmpty() && text.rank() == 0;
        return hasNoSides ? Nd4j.empty(NUMBERS) : Nd4j.createUninitialized(NUMBERS, text.shape(), 'c');
    }

    private INDArray numbered(NativeArray text) {
        INDArray numbered = numbersLike(text);
        if (!text.isEmpty()) {
            numbered.data()
                    .setData(
                            text.strings('c').stream().mapToLong(this::numberOf).toArray());
        }
        return numbered;
    }

    private boolean standsForText(InternedShape output) {
        return output.type() == NUMBERS && !SHOWING_MESSAGES.contains(OpTable.name(op));
    }

    List<InternedShape> outputShapes() {
        return onNumbers.outputShapes().stream()
                .map(shape ->
                        standsForText(shape) ? ShapeCache.dense(DataType.UTF8, Shape.shape(shape.words()), 'c') : shape)
                .collect(Collectors.toList());
    }

    void into(INDArray[] outputs) {
        List<InternedShape> shapes = onNumbers.outputShapes();
        INDArray[] numbered = outputs.clone();
        for (int i = 0; i < Math.min(outputs.length, shapes.size()); i++) {
            if (isText(outputs[i]) != standsForText(shapes.get(i))) {
                throw mixture();
            }
            numbered[i] = isText(outputs[i]) ? numbersLike(outputs[i]) : outputs[i];
        }
        onNumbers.into(numbered);
        for (int i = 0; i < outputs.length; i++) {
            if (isText(outputs[i]) && !outputs[i].isEmpty()) {
                ((NativeArray) outputs[i])
                        .setStrings(Arrays.stream(numbered[i].data().asInt())
                                .mapToObj(strings::get)
                                .collect(Collectors.toList()));
            }
        }
    }
}
