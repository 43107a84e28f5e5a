package io.nd4rs.conformance;

import java.io.Serializable;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** One result of a case, apart from any backend. */
final class Snapshot implements Serializable {
    private static final long serialVersionUID = 1;

    /** What must be equal to the letter: an array's type and shape, or all of something that is not numbers. */
    private final String form;

    private final DataType type;
    private final double[] values;

    /** Reads an array element by element, so that no kernel can hide another's fault. */
    Snapshot(Object result) {
        if (result instanceof INDArray) {
            INDArray array = (INDArray) result;
            type = array.dataType();
            form = type + Arrays.toString(array.shape());
            values = Operands.indicesOf(array).stream()
                    .mapToDouble(index -> element(array, index.length == 0 ? new long[] {0} : index))
                    .toArray();
        } else {
            type = null;
            form = result instanceof Number ? "a number" : String.valueOf(result);
            values = result instanceof Number ? new double[] {((Number) result).doubleValue()} : new double[0];
        }
    }

    /** nd4j-native's getDouble reads a large UINT64 as negative. Its getLong has the right bits. */
    private static double element(INDArray array, long[] index) {
        return array.dataType() == DataType.UINT64 ? (double) array.getLong(index) : array.getDouble(index);
    }

    /** Returns how this differs from {@code expected}, or null. The tolerance is relative for values above 1. */
    String differenceFrom(Snapshot expected, double tolerance) {
        if (!form.equals(expected.form)) {
            return "got " + form + ", expected " + expected.form;
        }
        double allowed = type == null || type.isFPType() ? tolerance : 0;
        for (int i = 0; i < values.length; i++) {
            double want = expected.values[i];
            if (Double.compare(values[i], want) != 0
                    && !(Double.isFinite(want)
                            && Math.abs(values[i] - want) <= allowed * Math.max(1, Math.abs(want)))) {
                return "element " + i + " of " + form + " is " + values[i] + ", expected " + want;
            }
        }
        return null;
    }
}
