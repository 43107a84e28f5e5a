package io.nd4rs.internal.samediff;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The steps that many formulas share. None changes its operands, but a result may be a view of one. */
final class Tensors {
    private Tensors() {}

    static INDArray reshape(INDArray array, long... shape) {
        return Arrays.equals(array.shape(), shape) ? array : array.reshape('c', shape);
    }

    static INDArray flat(INDArray array) {
        return reshape(array, array.length());
    }

    /** Returns the array with one more axis, of size 1, at the end. */
    static INDArray withLastAxis(INDArray array) {
        return reshape(array, ArrayUtils.add(array.shape(), 1));
    }

    /** Returns an axis counted from the front. */
    static int axisOf(INDArray array, int axis) {
        return axis < 0 ? axis + array.rank() : axis;
    }

    /** Returns so many places of one axis. */
    static INDArray part(INDArray array, int axis, long start, long count) {
        INDArrayIndex[] indices = new INDArrayIndex[array.rank()];
        Arrays.setAll(
                indices,
                i -> i == axisOf(array, axis) ? NDArrayIndex.interval(start, start + count) : NDArrayIndex.all());
        return array.get(indices);
    }

    /** Returns a view in which one axis has moved, and the others keep their order. */
    static INDArray moveAxis(INDArray array, int from, int to) {
        int[] others = ArrayUtils.remove(IntStream.range(0, array.rank()).toArray(), axisOf(array, from));
        return array.permute(ArrayUtils.insert(axisOf(array, to), others, axisOf(array, from)));
    }

    static INDArray join(int axis, INDArray... parts) {
        return Call.of("concat", parts).ints(axis).first();
    }

    /** Sums along the axes, and keeps them with size 1. With no axes, there is nothing to sum. */
    static INDArray sumAlong(INDArray array, int... axes) {
        return axes.length == 0 ? array : array.sum(true, axes);
    }

    /** Undoes broadcasting: sums the axes that the model lacks or has with size 1. */
    static INDArray sumLike(INDArray array, INDArray model) {
        int extra = array.rank() - model.rank();
        int[] axes = IntStream.range(0, array.rank())
                .filter(axis -> axis < extra || model.size(axis - extra) != array.size(axis))
                .toArray();
        return sumAlong(array, axes);
    }

    /** Returns 1 where a comparison, such as "equals" or "less", holds, and 0 elsewhere. The operands broadcast. */
    static INDArray indicator(INDArray left, String comparison, INDArray right) {
        return Call.of(comparison, left, right.castTo(left.dataType())).first().castTo(left.dataType());
    }

    static INDArray number(INDArray model, double value) {
        return Nd4j.scalar(model.dataType(), value);
    }

    static INDArray zeros(INDArray model, long... shape) {
        return Nd4j.create(model.dataType(), shape, 'c');
    }

    /** Returns 0, 1, 2… */
    static INDArray counting(DataType type, long count) {
        return Call.of("range").ints(0, count, 1).first().castTo(type);
    }

    /** Divides, with 0 wherever the divisor is 0. */
    static INDArray divideOrZero(INDArray dividend, INDArray divisor) {
        return Call.of("divide_no_nan", dividend, divisor).first();
    }

    static INDArray sigmoid(INDArray array) {
        return Call.of("sigmoid", array).first();
    }

    /** Returns the gradient before a sigmoid, from its result and the gradient there. */
    static INDArray beforeSigmoid(INDArray result, INDArray gradient) {
        return result.rsub(1).muli(result).muli(gradient);
    }

    static INDArray beforeTanh(INDArray result, INDArray gradient) {
        return result.mul(result).rsubi(1).muli(gradient);
    }

    /** Swaps the last two axes. */
    static INDArray transposed(INDArray matrices) {
        return matrices.swapAxes(matrices.rank() - 2, matrices.rank() - 1);
    }

    /** Multiplies matrices, or batches of them. */
    static INDArray product(INDArray first, INDArray... others) {
        return Arrays.stream(others)
                .reduce(first, (left, right) -> Call.of("matmul", left, right).first());
    }

    /** Returns a matrix with the last axis as its columns. */
    static INDArray rows(INDArray array) {
        return reshape(array, array.length() / array.size(-1), array.size(-1));
    }

    /** Returns the slices along the first axis that the indices name, one after another. */
    static INDArray gather(INDArray array, INDArray indices) {
        return Call.of("gather", array, flat(indices)).ints(0).first();
    }

    /** Returns an array of this shape, in which each slice along the first axis is the sum of those that were sent to it. */
    static INDArray scatterSum(INDArray slices, INDArray indices, long... shape) {
        INDArray sums = zeros(slices, shape);
        if (slices.isEmpty()) {
            return sums;
        }
        long[] stacked = shape.clone();
        stacked[0] = indices.length();
        return Call.of("scatter_add", sums, flat(indices).castTo(DataType.INT64), reshape(slices, stacked))
                .into(sums);
    }
}
