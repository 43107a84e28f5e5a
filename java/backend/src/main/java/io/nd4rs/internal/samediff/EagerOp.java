package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.ComposedOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;

/**
 * A node of a gradient graph that runs other ops once it has its arrays. SameDiff knows no ranks or shapes until then, nor the
 * axes that variables hold. Each output has the shape and type of one of the inputs.
 */
final class EagerOp extends ComposedOp {
    private final int[] models;
    private final BiConsumer<List<INDArray>, List<INDArray>> body;

    /** The models are the inputs that the outputs resemble. The body gets the inputs, and the outputs to fill. */
    EagerOp(String name, List<SDVariable> inputs, int[] models, BiConsumer<List<INDArray>, List<INDArray>> body) {
        super(name, inputs.get(0).getSameDiff(), inputs.toArray(new SDVariable[0]));
        this.models = models;
        this.body = body;
    }

    /** Returns a copy that is made only when the awaited variables are known. */
    static SDVariable copy(SDVariable original, List<SDVariable> awaited) {
        List<SDVariable> inputs = new ArrayList<>(awaited);
        inputs.add(0, original);
        return new EagerOp(
                        "copy", inputs, new int[] {0}, (in, out) -> out.get(0).assign(in.get(0)))
                .outputVariable();
    }

    @Override
    public void run(OpContext context) {
        body.accept(context.getInputArrays(), context.getOutputArrays());
    }

    @Override
    public int getNumOutputs() {
        return models.length;
    }

    @Override
    public List<DataType> calculateOutputDataTypes(List<DataType> inputs) {
        return Arrays.stream(models).mapToObj(inputs::get).collect(Collectors.toList());
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(OpContext context) {
        return Arrays.stream(models)
                .mapToObj(context::getInputArray)
                .map(model -> model.isEmpty()
                        ? model.shapeDescriptor()
                        : LongShapeDescriptor.fromShape(model.shape(), model.dataType()))
                .collect(Collectors.toList());
    }

    /**
     * A checkpoint within an epoch saves the gradient graph, and must open on any backend. So a node is saved as an op that
     * all know. Loaded, it throws if it is run, for having more inputs than outputs, unless it was a plain copy.
     */
    @Override
    public String opName() {
        return "identity_n";
    }

    @Override
    public Map<String, Object> propertiesForFunction() {
        return Map.of();
    }
}
