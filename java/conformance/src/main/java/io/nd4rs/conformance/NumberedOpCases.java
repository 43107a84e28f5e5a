package io.nd4rs.conformance;

import static io.nd4rs.conformance.KnownDifference.like;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.math3.special.Gamma;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Every elementwise legacy op by its family and number, and the reductions that no class of nd4j-api sends. */
final class NumberedOpCases {
    private static final List<DataType> INTEGERS = List.of(DataType.INT8, DataType.INT32, DataType.INT64);
    private static final List<DataType> REALS_AND_INTEGERS =
            List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT8, DataType.INT32, DataType.INT64);
    /** An unused value, a tolerance, and the mode of "less than". */
    private static final Object[] CONDITION = {0.0, 0.0, 2.0};

    private NumberedOpCases() {}

    static void addTo(Suite suite) {
        expectFormulas(suite);
        suite.differs("test [234] HALF .*", like("HALF", "FLOAT"));
        transforms(suite);
        // Each row has a function's numbers as a pairwise, a broadcast and a scalar op, or -1.
        binary(suite, REALS_AND_INTEGERS, false, new int[][] {
            {0, 0, 0},
            {6, 1, 1},
            {3, 2, 2},
            {2, 3, 3},
            {11, 4, 4},
            {5, 5, 5},
            {1, 6, 14},
            {9, -1, -1},
            {20, 17, 22},
            {-1, -1, 44},
            {7, 14, 6},
            {8, 13, 13},
            {34, 16, 24},
            {35, 15, 25},
            {37, -1, 37},
            {22, 21, 23},
            {38, 31, 46},
            {19, 18, 21},
            {15, -1, 18},
            {14, -1, 17},
            {-1, -1, 42},
            {-1, -1, 39},
            {-1, -1, 49},
            {-1, -1, 40},
            {-1, -1, 41},
            {27, 27, 27},
            {28, 28, 28},
            {29, 29, 29},
            {30, 30, 30}
        });
        // nd4j-native truncates floats before these, and the next truncate integers' quotients before flooring them.
        binary(suite, INTEGERS, false, new int[][] {{17, 23, 19}, {36, -1, 43}, {21, 20, 16}});
        binary(suite, REALS, false, new int[][] {
            {18, 19, 20},
            {23, 22, 15},
            {16, 26, 26},
            {24, -1, -1},
            {32, -1, -1},
            {-1, -1, 34},
            {-1, -1, 35},
            {-1, -1, 36},
            {-1, -1, 7},
            {-1, -1, 8},
            {-1, -1, 45}
        });
        binary(suite, REALS, true, new int[][] {
            {4, 7, 31}, {31, 34, 32}, {-1, -1, 38}, {33, -1, -1}, {39, 32, 47}, {40, 33, 48}
        });
        suite.op("pairwise 25", REALS, in -> NumberedOps.pairwise(25, in.any(), in.any(), 0.4));
        suite.op("pairwise 26", REALS, in -> NumberedOps.pairwise(26, in.any(), in.any(), 0.4, 2.0));
        for (int number = 0; number <= 11; number++) {
            tests(suite, number, number == 5 ? CONDITION : new Object[] {1.0});
        }
        suite.op(
                "scalar 33",
                REALS,
                in -> List.of(
                        NumberedOps.scalar(33, in.any(), 2, 1.0, 0.0, 1e-5, 3.0),
                        NumberedOps.scalar(33, in.any(), 2, 1.0, 0.0, 1e-5, 2.0)));
        suite.arrayOp(
                "benchmark reductions",
                List.of(DataType.FLOAT),
                in -> List.of(
                        NumberedOps.sameReduction(7, in.positive()), NumberedOps.floatReduction(12, in.positive())));
        for (int number : new int[] {5, 6}) {
            suite.op(
                    "float reduction " + number,
                    REALS,
                    in -> NumberedOps.floatReduction(number, in.exactly(3, 11), 3.0));
        }
        IntStream.range(0, 8)
                .forEach(number -> suite.op(
                        "bool reduction " + number, REALS, in -> NumberedOps.boolReduction(number, unusualRows(in))));
        IntStream.range(0, 4)
                .forEach(number -> suite.op(
                        "index reduction " + number,
                        REALS,
                        in -> NumberedOps.indexReduction(number, in.exactly(3, 11))));
    }

    private static void expectFormulas(Suite suite) {
        DoubleUnaryOperator gelu = x -> x / (1 + Math.exp(-1.702 * x));
        DoubleUnaryOperator tanhGelu =
                x -> x / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x)));
        DoubleUnaryOperator mish = x -> x * Math.tanh(Math.log1p(Math.exp(x)));
        DoubleUnaryOperator acoshSlope = x -> x < 1 ? Double.NaN : 1 / Math.sqrt(x * x - 1);
        suite.expect("strict 14 BFLOAT16 .*", in -> Plain.map(in.any(), acoshSlope));
        suite.expect("strict 54 HALF .*", in -> Plain.map(in.any(), Plain.derivative(gelu)));
        suite.expect("strict 55 .*", in -> Plain.map(in.any(), tanhGelu));
        suite.expect("strict 56 .*", in -> Plain.map(in.any(), Plain.derivative(tanhGelu)));
        suite.expect("strict 58 HALF .*", in -> Plain.map(in.any(), Plain.derivative(mish)));
        expectInDouble(suite, Gamma::regularizedGammaP, 39, 32);
        expectInDouble(suite, Gamma::regularizedGammaQ, 40, 33);
        // With a scalar y, nd4j-native mistakes this op for the scalar op that has the same number.
        suite.expect(
                "pairwise 31 DOUBLE \\[SCALAR]",
                in -> Plain.zip(in.positive(), in.positive(), (x, y) -> y * Math.pow(x, y - 1)));
    }

    private static void expectInDouble(Suite suite, DoubleBinaryOperator formula, int pairwise, int broadcast) {
        suite.expect("pairwise " + pairwise + " DOUBLE .*", in -> Plain.zip(in.positive(), in.positive(), formula));
        suite.expect("broadcast " + broadcast + " DOUBLE .*", in -> Plain.zip(in.positive(), in.positive(11), formula));
    }

    /** Rows with a NaN, with an infinity, with only positive values, and with no more than zeros. */
    private static INDArray unusualRows(Operands in) {
        INDArray x = in.exactly(4, 3);
        x.putScalar(0, 1, Double.NaN).putScalar(1, 2, Double.POSITIVE_INFINITY);
        x.getRow(2).assign(1);
        x.getRow(3).assign(0);
        return x;
    }

    private static void transforms(Suite suite) {
        for (int number : new int[] {0, 1, 2, 3, 4, 5, 6, 7, 11, 12, 15, 17, 18, 19, 21}) {
            suite.op("same " + number, REALS_AND_INTEGERS, in -> NumberedOps.same(number, in.any(), -1.0, 2.0));
        }
        IntStream.rangeClosed(2, 58)
                .filter(number -> number != 35)
                .forEach(number -> suite.op(
                        "strict " + number,
                        FLOATS,
                        in -> NumberedOps.strict(number, in.any(), 1.5, number == 19 ? 3.79297773665 : 2.0)));
        for (int number : new int[] {1, 2, 3, 4, 6, 7, 8}) {
            suite.op("test " + number, FLOATS, in -> NumberedOps.test(number, unusualRows(in)));
        }
    }

    private static INDArray operand(Operands in, boolean isPositive, long... shape) {
        return isPositive ? in.positive(shape) : in.any(shape);
    }

    private static void binary(Suite suite, List<DataType> types, boolean isPositive, int[][] rows) {
        for (int[] row : rows) {
            if (row[0] >= 0) {
                suite.op(
                        "pairwise " + row[0],
                        types,
                        in -> NumberedOps.pairwise(row[0], operand(in, isPositive), operand(in, isPositive)));
            }
            if (row[1] >= 0) {
                suite.arrayOp(
                        "broadcast " + row[1],
                        types,
                        in -> NumberedOps.broadcast(row[1], operand(in, isPositive), operand(in, isPositive, 11)));
            }
            if (row[2] >= 0) {
                suite.op("scalar " + row[2], types, in -> NumberedOps.scalar(row[2], operand(in, isPositive), 2));
            }
        }
    }

    private static void tests(Suite suite, int number, Object[] extras) {
        suite.op(
                "pairwise test " + number,
                REALS_AND_INTEGERS,
                in -> NumberedOps.pairwiseTest(number, in.any(), in.any(), extras));
        // A broadcast op cannot send a condition.
        if (number != 5) {
            suite.arrayOp(
                    "broadcast test " + number,
                    REALS_AND_INTEGERS,
                    in -> NumberedOps.broadcastTest(
                            number, in.any().subi(1), in.any(11).subi(1)));
        }
        suite.op(
                "scalar test " + number, REALS_AND_INTEGERS, in -> NumberedOps.scalarTest(number, in.any(), 2, extras));
    }
}
