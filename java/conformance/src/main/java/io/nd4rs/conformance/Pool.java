package io.nd4rs.conformance;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.GRUWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.RNNWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.SRUWeights;

/** Values from which each parameter takes the first of its type that is left, so that one list serves all overloads. */
final class Pool {
    private final List<Object> values;

    /** Turns an array into a variable, or into null for a direct call. */
    private final Function<INDArray, SDVariable> variables;

    Pool(List<Object> values, Function<INDArray, SDVariable> variables) {
        this.values = new ArrayList<>(values);
        this.variables = variables;
    }

    /** A variable is made from an array, and a recurrent layer's weights from an array of arrays. */
    Optional<Object> take(Class<?> type) {
        if (type == SDVariable.class) {
            return take(INDArray.class).map(array -> variables.apply((INDArray) array));
        } else if (type == SDVariable[].class) {
            return take(INDArray[].class).map(arrays -> variablesOf((INDArray[]) arrays));
        } else if (RNNWeights.class.isAssignableFrom(type)) {
            return take(INDArray[].class).map(arrays -> weights(type, (INDArray[]) arrays));
        }
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        for (int i = 0; i < values.size(); i++) {
            if (boxed.isInstance(values.get(i))) {
                return Optional.of(values.remove(i));
            }
        }
        return Optional.empty();
    }

    private SDVariable[] variablesOf(INDArray[] arrays) {
        return Arrays.stream(arrays).map(variables).toArray(SDVariable[]::new);
    }

    private RNNWeights weights(Class<?> type, INDArray[] arrays) {
        SDVariable[] twins = variablesOf(arrays);
        if (type == SRUWeights.class) {
            return SRUWeights.builder()
                    .iWeights(arrays[0])
                    .weights(twins[0])
                    .iBias(arrays[1])
                    .bias(twins[1])
                    .build();
        } else if (type == GRUWeights.class) {
            return GRUWeights.builder()
                    .iRuWeights(arrays[0])
                    .ruWeight(twins[0])
                    .iCWeight(arrays[1])
                    .cWeight(twins[1])
                    .iRUBias(arrays[2])
                    .ruBias(twins[2])
                    .iCBias(arrays[3])
                    .cBias(twins[3])
                    .build();
        } else if (type == LSTMLayerWeights.class) {
            return LSTMLayerWeights.builder()
                    .iWeights(arrays[0])
                    .weights(twins[0])
                    .irWeights(arrays[1])
                    .rWeights(twins[1])
                    .iBias(arrays[2])
                    .bias(twins[2])
                    .iPeepholeWeights(arrays[3])
                    .peepholeWeights(twins[3])
                    .build();
        }
        return LSTMWeights.builder()
                .iWeights(arrays[0])
                .weights(twins[0])
                .iInputPeepholeWeights(arrays[1])
                .inputPeepholeWeights(twins[1])
                .iForgetPeepholeWeights(arrays[2])
                .forgetPeepholeWeights(twins[2])
                .iOutputPeepholeWeights(arrays[3])
                .outputPeepholeWeights(twins[3])
                .iBias(arrays[4])
                .bias(twins[4])
                .build();
    }
}
