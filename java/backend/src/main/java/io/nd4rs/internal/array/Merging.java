package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Adds up or averages arrays that have one length, in any shapes. */
final class Merging {
    private Merging() {}

    static INDArray accumulate(INDArray target, INDArray[] arrays) {
        requireSome(arrays);
        INDArray[] terms = new INDArray[arrays.length + 1];
        terms[0] = target;
        System.arraycopy(arrays, 0, terms, 1, arrays.length);
        merge("mergeadd", terms, target);
        return target;
    }

    /** Writes the mean to a new array, and to each of the arrays. */
    static INDArray average(INDArray[] arrays) {
        requireSome(arrays);
        return average(arrays[0].ulike(), arrays);
    }

    /** Writes the mean to the target, which may be null, and to each of the arrays. */
    static INDArray average(INDArray target, INDArray[] arrays) {
        requireSome(arrays);
        INDArray mean = target == null ? arrays[0] : target;
        merge("mergeavg", arrays, mean);
        // The mean of one array is that array, and a target of a narrower type must not round it.
        if (arrays.length > 1) {
            for (INDArray array : arrays) {
                array.assign(mean);
            }
        }
        return target;
    }

    private static void requireSome(INDArray[] arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("There are no arrays to merge");
        }
    }

    private static void merge(String op, INDArray[] arrays, INDArray target) {
        INDArray[] inputs = new INDArray[arrays.length];
        for (int i = 0; i < inputs.length; i++) {
            INDArray array = arrays[i];
            if (array.length() != target.length()) {
                throw new ND4JIllegalStateException(
                        "Arrays of " + array.length() + " and " + target.length() + " elements cannot be merged");
            }
            inputs[i] = array.equalShapes(target) ? array : target.ulike().assign(array);
        }
        OpCall.of(OpTable.named(op), inputs).into(target);
    }
}
