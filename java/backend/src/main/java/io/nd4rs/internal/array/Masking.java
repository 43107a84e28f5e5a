package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.Masks;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.conditions.Condition;

/**
 * Selects and replaces elements through a mask. The base class's op objects keep no more of a condition than its mode
 * and a double, so they serve only built-in conditions on floating-point arrays, and the requests that they refuse.
 */
final class Masking {
    private static final int WHERE = OpTable.named("where_np");

    private Masking() {}

    static INDArray match(RustNDArray array, INDArray comparand, Condition condition) {
        if (!Arrays.equals(array.sharedShape(), comparand.shape())) {
            throw new IllegalArgumentException("Shapes must be equal, but " + array.describe() + " is matched with "
                    + Arrays.toString(comparand.shape()));
        }
        return Masks.against(array, comparand, condition);
    }

    static boolean getNeedsMask(RustNDArray array, Condition condition) {
        return !array.isEmpty() && !(array.isR() && Masks.isBuiltIn(condition));
    }

    static boolean getNeedsMask(RustNDArray array, INDArray comparand, Condition condition) {
        if (array.isEmpty()) {
            return false;
        }
        boolean suitsOp = Masks.isBuiltIn(condition) && (array.isR() || comparand.length() > array.length());
        return !suitsOp;
    }

    static boolean replaceNeedsMask(RustNDArray array, INDArray values, Condition condition) {
        boolean suitsOp = array.isR() && values.dataType() == array.dataType() && Masks.isBuiltIn(condition);
        return !suitsOp && values.length() == array.length() && !array.isEmpty();
    }

    /** Returns the marked elements row by row or, as in ND4J, null if there are none. */
    static INDArray select(RustNDArray array, INDArray mask) {
        long[] flat = {array.length()};
        INDArray indices = OpCall.of(WHERE, mask.reshape('c', flat)).intoNew()[0];
        return indices.isEmpty() ? null : array.reshape('c', flat).get(indices);
    }

    /**
     * Fills the result from the values where the mask is set, and elsewhere from the array. The values take the array's
     * type first, so that the unmarked elements pass through no other.
     */
    static INDArray where(INDArray mask, INDArray values, RustNDArray array, INDArray result) {
        INDArray converted = array.isS() ? values : values.castTo(array.elementType());
        OpCall.of(WHERE, pairedWith(array, mask), pairedWith(array, converted), array)
                .into(result);
        return result;
    }

    /** Pairs the elements of an operand of the array's length row by row, and leaves any other to be broadcast. */
    private static INDArray pairedWith(RustNDArray array, INDArray operand) {
        boolean differsInShapeAlone =
                operand.length() == array.length() && !array.isEmpty() && !operand.equalShapes(array);
        return differsInShapeAlone ? operand.reshape('c', array.shape()) : operand;
    }
}
