package io.nd4rs.internal.buffer;

import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;

/** Java's primitive arrays, handled as {@code Object} so that one path serves all seven kinds. */
public final class JavaArrays {
    private static final Map<Class<?>, DataType> TYPES = Map.of(
            float[].class, DataType.FLOAT,
            double[].class, DataType.DOUBLE,
            long[].class, DataType.INT64,
            int[].class, DataType.INT32,
            short[].class, DataType.INT16,
            byte[].class, DataType.INT8,
            boolean[].class, DataType.BOOL);

    /** A little under the index range, as JVMs keep some of it back. */
    private static final long LONGEST = Integer.MAX_VALUE - 8;

    private JavaArrays() {}

    static DataType typeOf(Object array) {
        DataType type = TYPES.get(array.getClass());
        if (type == null) {
            throw new IllegalArgumentException(array.getClass() + " is not an array of numbers");
        }
        return type;
    }

    /** Returns a length that a Java array can have. */
    public static int checkedLength(long length) {
        if (length > LONGEST) {
            throw new IllegalArgumentException("A Java array cannot hold " + length + " elements");
        }
        return (int) length;
    }
}
