package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/**
 * Writes to listed slices or elements of an array in one call, where the base class loops. A method named {@code
 * try...} returns false, and has written nothing, if it leaves the case to the base class.
 */
final class Scattering {
    private static final int PUT = OpTable.named("put");
    private static final int PUT_AT = OpTable.named("put_at");

    private Scattering() {}

    /**
     * With a row for each axis, the columns name elements that take the values in turn. Any other indices list slices,
     * each of which takes all the values.
     */
    static INDArray put(RustNDArray array, INDArray indices, INDArray values) {
        try {
            INDArray matrix = indices.rank() == 2 ? indices : indices.reshape(1, indices.length());
            if (matrix.size(0) == array.rank()) {
                putElements(array, matrix, values);
            } else {
                OpCall.of(PUT, array, values, indices).ints(0).into(array);
            }
            return array;
        } catch (ND4JIllegalStateException refused) {
            throw Gathering.asFromSlice(refused);
        }
    }

    private static void putElements(RustNDArray array, INDArray coordinates, INDArray values) {
        long count = Math.min(values.length(), coordinates.size(1));
        INDArray used = values.reshape('c', new long[] {values.length()}).get(NDArrayIndex.interval(0, count));
        OpCall.of(PUT_AT, array, coordinates.transpose(), used).into(array);
    }

    static boolean hasList(INDArrayIndex[] indices) {
        for (INDArrayIndex index : indices) {
            if (index instanceof SpecifiedIndex) {
                return true;
            }
        }
        return false;
    }

    /** Lists of indices select every combination of their entries. */
    static boolean tryPutListed(RustNDArray array, INDArrayIndex[] indices, INDArray values) {
        INDArrayIndex[] withoutLists = indices.clone();
        List<INDArray> lists = new ArrayList<>();
        LongStream.Builder listedAxes = LongStream.builder();
        for (int i = 0, axis = 0; i < indices.length; i++) {
            if (indices[i] instanceof SpecifiedIndex) {
                lists.add(Nd4j.createFromArray(((SpecifiedIndex) indices[i]).getIndexes()));
                listedAxes.add(axis);
                withoutLists[i] = NDArrayIndex.all();
            }
            axis += indices[i] instanceof PointIndex ? 0 : 1;
        }
        INDArray target = array.get(withoutLists);
        long[] axes = listedAxes.build().toArray();
        long[] selectedShape = target.shape();
        for (int i = 0; i < axes.length; i++) {
            selectedShape[(int) axes[i]] = lists.get(i).length();
        }
        boolean fills = Arrays.equals(squeezed(values.shape()), squeezed(selectedShape)) && values.length() > 1;
        if (!fills && !Broadcasting.broadcastsTo(values.shape(), selectedShape)) {
            // The base class applies the other indices to the values too, which may therefore be larger than what they
            // fill.
            return false;
        }
        lists.addAll(0, List.of(target, fills ? values.reshape('c', selectedShape) : values));
        OpCall.of(PUT, lists.toArray(new INDArray[0])).ints(axes).into(target);
        return true;
    }

    private static long[] squeezed(long[] shape) {
        return Arrays.stream(shape).filter(size -> size != 1).toArray();
    }

    /** As in ND4J, a vector takes a whole vector, whatever the slice. */
    static boolean tryPutSlice(RustNDArray array, int slice, INDArray values) {
        if (values.length() == 1 && array.rank() > 0 && !array.isEmpty()) {
            // The base class takes the slice's number for that of an element.
            array.slice(slice).assign(values.reshape('c', new long[] {1}));
            return true;
        } else if (array.isVector() && values.isVector() && values.length() == array.length()) {
            array.assign(values);
            return true;
        }
        return false;
    }
}
