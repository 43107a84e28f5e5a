package io.nd4rs.onnx;

import io.nd4rs.internal.files.NativeModel;
import io.nd4rs.internal.samediff.OnnxOperator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import onnx.Onnx.NodeProto;
import org.nd4j.autodiff.samediff.NameScope;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Builds a SameDiff graph from an outline. Each node becomes a constant, its spelling, or else an {@link OnnxOperator}. */
final class Converter {
    /** A constant that has so many more elements than its inputs is better made in each run. */
    private static final long MOST_GROWTH = 1 << 16;

    private final SameDiff sd = SameDiff.create();
    private final Outline outline;
    private final List<Port> inputs;
    private final List<Port> outputs;
    private final Names names;
    private final Types types = new Types();
    private final Map<String, Value> values = new HashMap<>();

    /** By id. */
    private final Map<String, String> givenNames = new HashMap<>();

    /** Those that have a value's name already. */
    private final Set<String> namedVariables = new HashSet<>();

    Converter(Outline outline, List<Port> inputs, List<Port> outputs) {
        this.outline = outline;
        this.inputs = inputs;
        this.outputs = outputs;
        names = new Names(outline.names());
    }

    SameDiff convert() {
        inferTypes();
        List<String> outputIds = Outline.idsOf(outline.graph().getOutputList());
        addPlaceholders();
        for (int i = 0; i < outputs.size(); i++) {
            // A function's inner value may have an output's name too, and must not get it first.
            String name = outputs.get(i).name();
            if (names.take(name).equals(name)
                    && outline.nameOf(outputIds.get(i)).equals(name)) {
                givenNames.put(outputIds.get(i), name);
            }
        }
        Weights weights = new Weights(outline);
        outline.constants().forEach((id, array) -> {
            boolean isTrainable = weights.isTrainable(id);
            values.put(id, isTrainable ? Value.weights(named(id, sd.var(nameOf(id), array))) : constant(id, array));
        });
        LogSoftmaxPattern pattern = new LogSoftmaxPattern(node -> new Node(sd, node, values, types));
        outline.graph().getNodeList().forEach(node -> describingFailure(node, () -> add(pattern.rewritten(node))));
        for (int i = 0; i < outputs.size(); i++) {
            String name = outputs.get(i).name();
            Value value = values.get(outputIds.get(i));
            SDVariable result = inScope(name, value::variable);
            if (!result.name().equals(name) && !sd.hasVariable(name)) {
                inScope(name, () -> sd.identity(result)).rename(name);
            }
        }
        sd.setOutputs(outputs.stream().map(Port::name).collect(Collectors.toList()));
        return sd;
    }

    private void inferTypes() {
        Set<String> lacking = new TreeSet<>();
        for (int i = 0; i < inputs.size(); i++) {
            types.put(outline.graph().getInput(i).getName(), inputs.get(i).dataType());
            if (inputs.get(i).dataType() == DataType.UNKNOWN) {
                lacking.add("the input '" + inputs.get(i).name() + "', which has no declared type");
            }
        }
        outline.constants().forEach((id, array) -> types.put(id, array.dataType()));
        for (NodeProto node : outline.graph().getNodeList()) {
            if (!NodeFile.canHold(node)) {
                lacking.add(node.getOpType() + " with a function of another opset inside");
            }
            try {
                describingFailure(node, () -> types.infer(node));
            } catch (UnsupportedOperationException e) {
                lacking.add(node.getOpType() + " with " + e.getMessage());
                NodeFile.outputsOf(node).forEach(id -> types.put(id, DataType.UNKNOWN));
            }
        }
        if (!lacking.isEmpty()) {
            throw new UnsupportedOperationException(
                    "nd4j-rust does not implement converting these to SameDiff: " + String.join("; ", lacking));
        }
    }

    private static void describingFailure(NodeProto node, Runnable step) {
        try {
            step.run();
        } catch (UnsupportedOperationException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new ND4JIllegalStateException(
                    "Cannot convert node '" + node.getName() + "', " + node.getOpType() + ": " + e.getMessage(), e);
        }
    }

    private void addPlaceholders() {
        for (int i = 0; i < inputs.size(); i++) {
            String id = outline.graph().getInput(i).getName();
            long[] shape = inputs.get(i).shape().orElse(null);
            SDVariable placeholder = named(id, sd.placeHolder(nameOf(id), types.of(id), shape));
            values.put(id, Value.varying(placeholder, shape == null ? Value.ANY_RANK : shape.length, false));
        }
    }

    private void add(NodeProto proto) {
        Node node = new Node(sd, proto, values, types);
        if (fold(proto)) {
            return;
        }
        if (node.operator().equals("Identity")) {
            values.put(proto.getOutput(0), node.value(0));
            return;
        }
        List<SDVariable> results = inScope(proto.getName(), () -> resultsOf(node, proto));
        List<String> ids = NodeFile.outputsOf(proto);
        for (int i = 0; i < ids.size(); i++) {
            boolean isFirst = ids.get(i).equals(proto.getOutput(0));
            SDVariable result = named(ids.get(i), results.get(i));
            values.put(ids.get(i), isFirst ? Facts.about(node, result) : Value.varying(result, Value.ANY_RANK, false));
        }
    }

    /** Gives the outputs that are not left out. */
    private List<SDVariable> resultsOf(Node node, NodeProto proto) {
        List<SDVariable> spelt = Spellings.spell(node);
        if (!spelt.isEmpty()) {
            return IntStream.range(0, spelt.size())
                    .filter(i -> !proto.getOutput(i).isEmpty())
                    .mapToObj(i -> Node.as(types.of(proto.getOutput(i)), spelt.get(i)))
                    .collect(Collectors.toList());
        }
        SDVariable[] operands = Outline.valuesReadBy(proto).stream()
                .map(id -> values.get(id).variable())
                .toArray(SDVariable[]::new);
        DataType[] results = NodeFile.outputsOf(proto).stream().map(types::of).toArray(DataType[]::new);
        return List.of(new OnnxOperator(sd, node.operator(), node.file(), operands, results).outputVariables());
    }

    /** Runs a node now if it reads only constants. One that fails is left to say so if it is ever run. */
    private boolean fold(NodeProto node) {
        List<INDArray> operands = Outline.valuesReadBy(node).stream()
                .map(id -> values.get(id).constant)
                .collect(Collectors.toList());
        if (operands.stream().anyMatch(Objects::isNull)
                || Outline.blocksOf(node).findAny().isPresent()) {
            return false;
        }
        Map<String, INDArray> results;
        try (NativeModel alone = NativeModel.read(NodeFile.of(node))) {
            results = alone.run(operands);
        } catch (ND4JIllegalStateException | UnsupportedOperationException e) {
            return false;
        }
        long most = operands.stream().mapToLong(INDArray::length).sum() + MOST_GROWTH;
        boolean areSmall = results.values().stream().allMatch(result -> result.length() <= most);
        if (areSmall) {
            results.forEach((id, result) -> values.put(id, constant(id, result)));
        }
        return areSmall;
    }

    private Value constant(String id, INDArray array) {
        return Value.constant(array, () -> named(id, saveable(array)));
    }

    /** SameDiff cannot read an array of these types back. */
    private SDVariable saveable(INDArray array) {
        DataType type = array.dataType();
        boolean isUnreadable = type == DataType.UINT32 || type == DataType.UINT64;
        return isUnreadable ? sd.constant(array.castTo(DataType.INT64)).castTo(type) : sd.constant(array);
    }

    private String nameOf(String id) {
        return givenNames.computeIfAbsent(id, unused -> names.take(outline.nameOf(id)));
    }

    /** A spelling may hand an input on as it is, which then keeps its own name. */
    private SDVariable named(String id, SDVariable variable) {
        if (!namedVariables.contains(variable.name())) {
            if (!variable.name().equals(nameOf(id))) {
                sd.renameVariable(variable.name(), nameOf(id));
            }
            namedVariables.add(variable.name());
        }
        return variable;
    }

    @SuppressWarnings("try")
    private <T> T inScope(String name, Supplier<T> builder) {
        try (NameScope unused = sd.withNameScope(names.scopeLike(name))) {
            return builder.get();
        }
    }
}
