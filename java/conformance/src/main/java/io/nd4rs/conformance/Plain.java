package io.nd4rs.conformance;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Mathematics in plain Java, one element at a time, for the references of {@link Suite#expect}. */
final class Plain {
    private static final double STEP = 1e-6;

    private Plain() {}

    /** Returns an array whose element at each index is the function's value. */
    static INDArray tabulate(DataType type, long[] shape, ToDoubleFunction<long[]> element) {
        INDArray result = Nd4j.create(type, shape, 'c');
        Operands.indicesOf(result).forEach(index -> put(result, index, element.applyAsDouble(index)));
        return result;
    }

    static INDArray map(INDArray x, DoubleUnaryOperator formula) {
        return tabulate(x.dataType(), x.shape(), index -> formula.applyAsDouble(at(x, index)));
    }

    /** The second operand is broadcast to the first. */
    static INDArray zip(INDArray x, INDArray y, DoubleBinaryOperator formula) {
        return tabulate(x.dataType(), x.shape(), index -> formula.applyAsDouble(at(x, index), at(y, index)));
    }

    /** As {@link #zip}, for integers of one shape that a double may not hold. */
    static INDArray zipExactly(INDArray x, INDArray y, LongBinaryOperator formula) {
        long[] values = Operands.indicesOf(x).stream()
                .mapToLong(index -> formula.applyAsLong(x.getLong(index), y.getLong(index)))
                .toArray();
        return Nd4j.createFromArray(values).reshape(x.shape()).castTo(x.dataType());
    }

    /** Returns the element that broadcasting puts at an index. */
    static double at(INDArray array, long... index) {
        return array.rank() == 0 ? array.getDouble(0) : array.getDouble(ownIndex(array, index));
    }

    private static long[] ownIndex(INDArray array, long[] index) {
        long[] own = Arrays.copyOfRange(index, index.length - array.rank(), index.length);
        Arrays.setAll(own, axis -> array.size(axis) == 1 ? 0 : own[axis]);
        return own;
    }

    private static void put(INDArray array, long[] index, double value) {
        if (index.length == 0) {
            array.putScalar(0, value);
        } else {
            array.putScalar(index, value);
        }
    }

    static double sum(INDArray array) {
        return Operands.indicesOf(array).stream()
                .mapToDouble(index -> at(array, index))
                .sum();
    }

    /** Returns the gradient at one of two operands that broadcast, from the slope of their result by that operand. */
    static INDArray gradient(INDArray operand, INDArray x, INDArray y, INDArray atResult, DoubleBinaryOperator slope) {
        List<long[]> places = Operands.indicesOf(atResult);
        return tabulate(operand.dataType(), operand.shape(), own -> places.stream()
                .filter(index -> Arrays.equals(ownIndex(operand, index), own))
                .mapToDouble(index -> at(atResult, index) * slope.applyAsDouble(at(x, index), at(y, index)))
                .sum());
    }

    /** Returns a smooth function's derivative, by central differences. */
    static DoubleUnaryOperator derivative(DoubleUnaryOperator function) {
        return x -> (function.applyAsDouble(x + STEP) - function.applyAsDouble(x - STEP)) / (2 * STEP);
    }

    /** Returns the gradient at each input of a smooth function, by central differences on copies in DOUBLE. */
    static INDArray[] gradients(Function<INDArray[], INDArray> function, INDArray atResult, INDArray... inputs) {
        INDArray[] copies = Stream.of(inputs)
                .map(input -> tabulate(DataType.DOUBLE, input.shape(), index -> at(input, index)))
                .toArray(INDArray[]::new);
        INDArray[] gradients = new INDArray[inputs.length];
        for (int i = 0; i < inputs.length; i++) {
            INDArray moved = copies[i];
            gradients[i] = tabulate(inputs[i].dataType(), moved.shape(), index -> {
                double start = at(moved, index);
                DoubleUnaryOperator loss = value -> {
                    put(moved, index, value);
                    return sum(zip(function.apply(copies), atResult, (result, weight) -> result * weight));
                };
                double slope = derivative(loss).applyAsDouble(start);
                put(moved, index, start);
                return slope;
            });
        }
        return gradients;
    }
}
