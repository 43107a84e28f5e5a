package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's methods that sort, shuffle, reverse, split and merge arrays. */
abstract class RearrangingMethods extends NumpyMethods {
    RearrangingMethods(DataType type, char order) {
        super(type, order);
    }

    private static INDArray first(INDArray[] arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("There are no arrays to merge");
        }
        return arrays[0];
    }

    /** Merges arrays that have the target's length, in any shape. */
    private static void merge(String op, INDArray[] arrays, INDArray target) {
        INDArray[] inputs = arrays.clone();
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i].length() != target.length()) {
                throw new ND4JIllegalStateException(
                        "Arrays of " + inputs[i].length() + " and " + target.length() + " elements cannot be merged");
            }
            inputs[i] =
                    inputs[i].equalShapes(target) ? inputs[i] : target.ulike().assign(inputs[i]);
        }
        OpCall.of(OpTable.named(op), inputs).into(target);
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        first(arrays);
        INDArray[] terms = new INDArray[arrays.length + 1];
        terms[0] = target;
        System.arraycopy(arrays, 0, terms, 1, arrays.length);
        merge("mergeadd", terms, target);
        return target;
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        return average(arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        return average(target, arrays.toArray(new INDArray[0]));
    }

    /** Writes the mean to the target, which may be null, and to each of the arrays. */
    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        INDArray first = first(arrays);
        INDArray mean = target == null ? first : target;
        merge("mergeavg", arrays, mean);
        // The mean of one array is that array, and a target of a narrower type must not round it.
        for (int i = 0; arrays.length > 1 && i < arrays.length; i++) {
            arrays[i].assign(mean);
        }
        return target;
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        return average(first(arrays).ulike(), arrays);
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... dimensions) {
        shuffle(new ArrayList<>(arrays), random, List.of(dimensions));
    }

    @Override
    public void shuffle(INDArray array, Random random, int... dimensions) {
        shuffle(List.of(array), random, List.of(dimensions));
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        Shuffling.shuffle(arrays, random, dimensions);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        return sort(array, descending, new int[0]);
    }

    /** Along several axes, the values rise in the array's own order. */
    @Override
    public INDArray sort(INDArray array, boolean descending, int... dimensions) {
        INDArray rowMajor = array;
        int[] axes = Shape.wholeArrayDimension(dimensions) ? new int[0] : dimensions;
        if (array.ordering() == 'f' && array.rank() > 1 && axes.length != 1) {
            rowMajor = array.transpose();
            axes = Arrays.stream(axes).map(axis -> -1 - axis).toArray();
        }
        OpCall.of(OpTable.named("sort"), rowMajor).axes(axes).flags(descending).into(rowMajor);
        return array;
    }

    /** No array of nd4j-api is in coordinate form. */
    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw new UnsupportedOperationException("A dense array has no coordinates to sort");
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        return OpCall.of(OpTable.named("tear"), array).axes(dimensions).intoNew();
    }

    private static OpCall reversal(INDArray array, int firstAxis, int endAxis) {
        return OpCall.of(OpTable.named("reverse"), array)
                .axes(IntStream.range(firstAxis, endAxis).toArray());
    }

    /** The base class rounds every element to a float. */
    @Override
    public INDArray reverse(INDArray array) {
        return array.isEmpty() ? array.dup() : reversal(array, 0, array.rank()).intoNew()[0];
    }

    /** Reverses a vector, or each slice of anything else. */
    @Override
    public INDArray rot(INDArray array) {
        int firstAxis = array.isVector() ? 0 : 1;
        return array.isEmpty()
                ? array.dup()
                : reversal(array, firstAxis, array.rank()).intoNew()[0];
    }

    /** As in ND4J, reverses the order of the rows, so that the transpose is the matrix turned clockwise. */
    @Override
    public void rot90(INDArray matrix) {
        if (!matrix.isMatrix()) {
            throw new IllegalArgumentException("Only a matrix turns, not shape " + Arrays.toString(matrix.shape()));
        }
        reversal(matrix, 0, 1).into(matrix);
    }

    @Override
    public INDArray eye(long side) {
        return OpCall.of(OpTable.named("eye"))
                .ints(-Nd4j.order(), side)
                .types(Nd4j.dataType())
                .intoNew()[0];
    }
}
