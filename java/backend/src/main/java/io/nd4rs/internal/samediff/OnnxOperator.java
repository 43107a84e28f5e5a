package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.ComposedOp;
import io.nd4rs.internal.files.NativeModel;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.shade.guava.collect.MapMaker;

/**
 * A node that runs one of ONNX's operators on the graph engine. All that it needs is in its arguments, so it is saved with
 * its graph: the outputs' types, and as strings the operator's name and an ONNX file of that one node, in Base64.
 */
public final class OnnxOperator extends ComposedOp {
    /** Saved graphs have this name. */
    private static final String NAME = "nd4rs_onnx_operator";

    /** Only running tells the outputs' shapes, so the results wait here until the session has made room for them. */
    private final Map<OpContext, List<INDArray>> waiting =
            new MapMaker().weakKeys().concurrencyLevel(1).makeMap();

    private NativeModel model;

    /** For SameDiff's reader. */
    public OnnxOperator() {
        super(NAME);
    }

    public OnnxOperator(SameDiff graph, String operator, byte[] file, SDVariable[] inputs, DataType[] outputTypes) {
        super(NAME, graph, inputs);
        addSArgument(operator, Base64.getEncoder().encodeToString(file));
        addDArgument(outputTypes);
    }

    private String operator() {
        return getSArgument(0);
    }

    private synchronized NativeModel model() {
        if (model == null) {
            model = NativeModel.read(Base64.getDecoder().decode(getSArgument(1)));
        }
        return model;
    }

    private List<INDArray> results(OpContext context) {
        List<INDArray> results =
                List.copyOf(model().run(context.getInputArrays()).values());
        List<DataType> types = results.stream().map(INDArray::dataType).collect(Collectors.toList());
        if (!types.equals(List.of(dArgs()))) {
            throw new ND4JIllegalStateException("ONNX's " + operator() + " gave " + types + " in the op '"
                    + getOwnName() + "', where the graph has " + List.of(dArgs()));
        }
        return results;
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(OpContext context) {
        List<INDArray> results = results(context);
        waiting.put(context, results);
        return results.stream().map(INDArray::shapeDescriptor).collect(Collectors.toList());
    }

    @Override
    public void run(OpContext context) {
        List<INDArray> known = waiting.remove(context);
        List<INDArray> results = known == null ? results(context) : known;
        for (int i = 0; i < results.size(); i++) {
            if (!results.get(i).isEmpty()) {
                context.getOutputArray(i).assign(results.get(i));
                results.get(i).close();
            }
        }
    }

    @Override
    public List<SDVariable> doDiff(List<SDVariable> gradients) {
        return Arrays.stream(args())
                .map(input ->
                        Refusal.of(input, operator(), "this use of ONNX's operator has no spelling in ND4J's ops"))
                .collect(Collectors.toList());
    }

    @Override
    public int getNumOutputs() {
        return numDArguments();
    }

    @Override
    public List<DataType> calculateOutputDataTypes(List<DataType> inputs) {
        return List.of(dArgs());
    }

    @Override
    public Map<String, Object> propertiesForFunction() {
        return Map.of();
    }
}
