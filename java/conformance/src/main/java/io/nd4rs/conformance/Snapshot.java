package io.nd4rs.conformance;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** One result of a case, apart from any backend. */
final class Snapshot implements Serializable {
    private static final long serialVersionUID = 1;

    /** What must be equal to the letter: an array's type and shape, or all of something that has no values. */
    private final String form;

    /** A double[], whose values may be off by a tolerance, or a long[] or a String[], whose values may not. */
    private final Serializable values;

    private Snapshot(String form, Serializable values) {
        this.form = form;
        this.values = values;
    }

    Snapshot(Object result) {
        this(formOf(result), result instanceof INDArray ? elementsOf((INDArray) result) : valuesOf(result));
    }

    private static String formOf(Object result) {
        if (result instanceof INDArray) {
            INDArray array = (INDArray) result;
            boolean isShapeless = array.rank() == 0 && array.isEmpty();
            return array.dataType() + (isShapeless ? " Nd4j.empty()" : Arrays.toString(array.shape()));
        } else if (result instanceof Number) {
            return "a number";
        } else if (result instanceof Boolean) {
            return "a boolean";
        }
        return isJavaArray(result)
                ? result.getClass().getComponentType() + "[" + Array.getLength(result) + "]"
                : String.valueOf(result);
    }

    private static boolean isJavaArray(Object result) {
        return result != null && result.getClass().isArray();
    }

    /** Reads element by element, so that no kernel can hide another's fault. */
    private static Serializable elementsOf(INDArray array) {
        if (array.isS()) {
            return LongStream.range(0, array.length())
                    .mapToObj(array::getString)
                    .toArray(String[]::new);
        }
        List<long[]> indices = Operands.indicesOf(array);
        indices.replaceAll(index -> index.length == 0 ? new long[] {0} : index);
        return array.isR()
                ? indices.stream().mapToDouble(array::getDouble).toArray()
                : indices.stream().mapToLong(array::getLong).toArray();
    }

    private static Serializable valuesOf(Object result) {
        if (result instanceof Double || result instanceof Float) {
            return new double[] {((Number) result).doubleValue()};
        } else if (result instanceof Number || result instanceof Boolean) {
            return new long[] {whole(result)};
        } else if (!isJavaArray(result)) {
            return new long[0];
        }
        IntStream places = IntStream.range(0, Array.getLength(result));
        return result instanceof double[] || result instanceof float[]
                ? places.mapToDouble(i -> Array.getDouble(result, i)).toArray()
                : places.mapToLong(i -> whole(Array.get(result, i))).toArray();
    }

    private static long whole(Object value) {
        return value instanceof Boolean ? ((Boolean) value ? 1 : 0) : ((Number) value).longValue();
    }

    /** Returns a result of the same form in which every value is wrong. */
    Snapshot spoiled() {
        if (values instanceof double[]) {
            double[] wrong = Arrays.stream((double[]) values)
                    .map(value -> Double.isFinite(value) ? value + 1 + Math.abs(value) / 2 : 0)
                    .toArray();
            return new Snapshot(form, wrong);
        } else if (values instanceof long[]) {
            return new Snapshot(
                    form, Arrays.stream((long[]) values).map(value -> value ^ 1).toArray());
        }
        return new Snapshot(
                form, Arrays.stream((String[]) values).map(value -> value + "?").toArray(String[]::new));
    }

    Snapshot withoutValues() {
        return new Snapshot(form, new long[0]);
    }

    boolean hasValues() {
        return Array.getLength(values) > 0;
    }

    /** Returns how this differs from {@code expected}, or null. The tolerance is relative for values above 1. */
    String differenceFrom(Snapshot expected, double tolerance) {
        if (!form.equals(expected.form)) {
            return "got " + form + ", expected " + expected.form;
        }
        for (int i = 0; i < Array.getLength(values); i++) {
            Object got = Array.get(values, i);
            Object want = Array.get(expected.values, i);
            if (!got.equals(want) && !areClose(got, want, tolerance)) {
                return "element " + i + " of " + form + " is " + got + ", expected " + want;
            }
        }
        return null;
    }

    /** A method that returns a Number may give a Long on one backend and a Double on the other. */
    private static boolean areClose(Object got, Object want, double tolerance) {
        if (!isFinite(got) || !isFinite(want)) {
            return false;
        } else if (got instanceof Double && want instanceof Double) {
            return Math.abs((Double) got - (Double) want) <= tolerance * Math.max(1, Math.abs((Double) want));
        }
        return exactly(got).compareTo(exactly(want)) == 0;
    }

    private static boolean isFinite(Object value) {
        return value instanceof Number && Double.isFinite(((Number) value).doubleValue());
    }

    private static BigDecimal exactly(Object number) {
        return number instanceof Long ? new BigDecimal((Long) number) : new BigDecimal((Double) number);
    }
}
