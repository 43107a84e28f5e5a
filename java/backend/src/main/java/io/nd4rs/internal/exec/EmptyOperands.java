package io.nd4rs.internal.exec;

import io.nd4rs.internal.shape.InternedShape;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Gives custom ops the shapes that nd4j-native has for {@code Nd4j.empty()}, an array with no elements and no axes. To
 * Rust it is a vector of length 0.
 */
final class EmptyOperands {
    /** Beside any other operand, it makes their result {@code Nd4j.empty()}. */
    private static final BitSet BROADCASTING = ids(
            "add subtract multiply divide reversesubtract reversedivide squaredsubtract realdiv divide_no_nan floordiv",
            "truncatediv floormod mod reversemod tf_atan2 igamma igammac maximum minimum Pow assign",
            "boolean_and boolean_or boolean_xor equals not_equals less less_equal greater greater_equal",
            "bitwise_and bitwise_or bitwise_xor shift_bits rshift_bits cyclic_shift_bits cyclic_rshift_bits");

    /** They describe it as its own methods do, which is as they describe a scalar. */
    private static final BitSet DESCRIBING = ids("rank shape_of shapes_of");

    /** Their results are vectors, whatever their first input is. */
    private static final BitSet MAKING_VECTORS = ids(
            "concat flatten reshape reshapeas set_shape broadcast_to broadcast_dynamic_shape evaluate_reduction_shape",
            "unique unique_with_counts listdiff gather where_np");

    private EmptyOperands() {}

    private static BitSet ids(String... names) {
        BitSet ids = new BitSet();
        for (String name : String.join(" ", names).split(" ", 0)) {
            ids.set(OpTable.named(name));
        }
        return ids;
    }

    private static boolean isShapeless(INDArray array) {
        return array instanceof NativeArray && array.isEmpty() && array.rank() == 0;
    }

    static void adapt(CustomCall call) {
        INDArray[] inputs = call.inputs;
        if (inputs.length == 2 && BROADCASTING.get(call.id)) {
            if ((isShapeless(inputs[0]) || isShapeless(inputs[1])) && inputs[0] != null && inputs[1] != null) {
                Arrays.setAll(inputs, i -> Nd4j.empty(inputs[i].dataType()));
            }
        } else if (DESCRIBING.get(call.id)) {
            Arrays.setAll(inputs, i -> isShapeless(inputs[i]) ? Nd4j.scalar(DataType.INT8, 0) : inputs[i]);
        }
    }

    /** Returns what becomes of the shape of an adapted call's output. Those that follow its first input are shapeless if that is. */
    static UnaryOperator<InternedShape> outputAdjustment(CustomCall sent) {
        boolean staysAsItIs = sent.inputs.length == 0 || !isShapeless(sent.inputs[0]) || MAKING_VECTORS.get(sent.id);
        return staysAsItIs ? UnaryOperator.identity() : EmptyOperands::shapelessIfEmptyVector;
    }

    private static InternedShape shapelessIfEmptyVector(InternedShape shape) {
        boolean isEmptyVector = shape.length() == 0 && shape.words()[0] == 1;
        return isEmptyVector ? ((NativeArray) Nd4j.empty(shape.type())).internedShape() : shape;
    }
}
