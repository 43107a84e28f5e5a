package io.nd4rs.linalg;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Seeded DOUBLE matrices, copies of them in each layout, and checks of residuals. */
final class Samples {
    private final Random random = new Random(5);

    /** The ways in which a matrix can lie in memory. */
    enum Lying {
        C,
        F,
        STRIDED;

        INDArray copy(INDArray matrix, DataType type) {
            long rows = matrix.size(0);
            long columns = matrix.size(1);
            INDArray room = this == STRIDED
                    ? Nd4j.create(type, 2 * rows + 1, 3 * columns)
                            .assign(Double.NaN)
                            .get(interval(1, 2, 2 * rows, false), interval(0, 3, 3 * columns - 2, false))
                    : Nd4j.create(type, matrix.shape(), this == C ? 'c' : 'f');
            return room.assign(matrix);
        }

        INDArray copy(INDArray matrix) {
            return copy(matrix, DataType.DOUBLE);
        }
    }

    static INDArray matrix(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
        double[] values = new double[rows * columns];
        Arrays.setAll(values, at -> element.applyAsDouble(at / columns, at % columns));
        return Nd4j.createFromArray(values).reshape(rows, columns);
    }

    static INDArray rows(double[]... rows) {
        return Nd4j.createFromArray(rows);
    }

    static double[] row(double... values) {
        return values;
    }

    static INDArray identity(long side) {
        return matrix((int) side, (int) side, (i, j) -> i.equals(j) ? 1 : 0);
    }

    static INDArray hilbert(int rows, int columns) {
        return matrix(rows, columns, (i, j) -> 1.0 / (i + j + 1));
    }

    /** Keeps some elements, and replaces the others. */
    static INDArray masked(INDArray a, double others, BiPredicate<Integer, Integer> keeps) {
        return matrix(a.rows(), a.columns(), (i, j) -> keeps.test(i, j) ? a.getDouble((long) i, (long) j) : others);
    }

    INDArray any(int rows, int columns) {
        return matrix(rows, columns, (i, j) -> random.nextGaussian());
    }

    INDArray positiveDefinite(int side) {
        INDArray a = any(side, side + 2);
        return a.mmul(a.transpose()).addi(identity(side));
    }

    /** Returns a random matrix, and those that break careless methods. */
    List<INDArray> kinds(int rows, int columns) {
        return List.of(
                any(rows, columns),
                hilbert(rows, columns),
                any(rows, 2).mmul(any(2, columns)),
                masked(any(rows, columns), 0, (i, j) -> j % 3 != 1),
                masked(any(rows, columns), 0, (i, j) -> j > i),
                matrix(rows, columns, (i, j) -> 1),
                matrix(rows, columns, (i, j) -> (i + 1) % rows == j ? 1 : 0),
                matrix(rows, columns, (i, j) -> random.nextGaussian() * Math.pow(10, -12.0 * j / columns)),
                matrix(rows, columns, (i, j) -> 0));
    }

    static double tolerance(DataType type) {
        return type == DataType.DOUBLE ? 1e-11 : type == DataType.FLOAT ? 1e-4 : 2e-2;
    }

    static INDArray product(INDArray... factors) {
        return Arrays.stream(factors)
                .map(factor -> factor.castTo(DataType.DOUBLE))
                .reduce(INDArray::mmul)
                .orElseThrow();
    }

    /** The tolerance is relative to the largest expected magnitude. NaN is never close. */
    static void assertClose(INDArray expected, INDArray actual, double tolerance) {
        assertArrayEquals(expected.shape(), actual.shape());
        INDArray wanted = expected.castTo(DataType.DOUBLE);
        double error =
                wanted.sub(actual.castTo(DataType.DOUBLE)).normmaxNumber().doubleValue();
        double allowed = tolerance * wanted.normmaxNumber().doubleValue();
        assertTrue(error <= allowed, () -> Arrays.toString(actual.shape()) + " is off by " + error + " > " + allowed);
    }

    static void assertOrthonormalColumns(INDArray q, double tolerance) {
        assertClose(identity(q.size(1)), product(q.transpose(), q), tolerance);
    }

    static void assertRefused(String phrase, Executable call) {
        String message = assertThrows(RuntimeException.class, call).getMessage();
        assertTrue(message.contains(phrase), message);
    }

    static INDArray[] run(String op, INDArray input, int... ints) {
        return Nd4j.exec(DynamicCustomOp.builder(op)
                .addInputs(input)
                .addIntegerArguments(ints)
                .build());
    }
}
