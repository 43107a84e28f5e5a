package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.custom.Igamma;
import org.nd4j.linalg.api.ops.custom.Igammac;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastGradientArgs;
import org.nd4j.linalg.api.ops.impl.reduce.floating.AMean;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.api.ops.impl.scalar.Relu6;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.FModOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.FloorDivOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.ModOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.RemainderOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.TruncateDivOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.And;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Not;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Or;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Xor;
import org.nd4j.linalg.api.ops.impl.transforms.strict.GELUDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.strict.HardSigmoid;
import org.nd4j.linalg.api.ops.impl.transforms.strict.LogSigmoid;
import org.nd4j.linalg.api.ops.impl.transforms.strict.MishDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.strict.PreciseGELU;
import org.nd4j.linalg.api.ops.impl.transforms.strict.PreciseGELUDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.strict.SigmoidDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.strict.TanhDerivative;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Op classes by name, against their formulas in plain Java. Several of them are wrong on nd4j-native. */
@Tag("anyDevice")
class FormulaTest {
    private static final double[] X = {-7.5, -3, -2.5, -0.25, 0, 0, 0.5, 1, 2, 2.000001, 6, 9};
    private static final double[] Y = {2, 3, -2.5, 0.5, 0, -4, 0, 3, -0.75, 2, 5, 2};
    private static final double TOLERANCE = 1e-12;

    private static INDArray x() {
        return Nd4j.createFromArray(X);
    }

    private static INDArray y() {
        return Nd4j.createFromArray(Y);
    }

    private static INDArray booleans() {
        return Nd4j.create(DataType.BOOL, X.length);
    }

    private static double truth(boolean holds) {
        return holds ? 1 : 0;
    }

    private static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }

    private static double relativeError(double x, double y) {
        return x == y ? 0 : Math.abs(x - y) / (Math.abs(x) + Math.abs(y));
    }

    private static void check(Op op, DoubleBinaryOperator formula) {
        check(op.getClass().getSimpleName(), Nd4j.exec(op), formula);
    }

    private static void check(String name, INDArray result, DoubleBinaryOperator formula) {
        for (int i = 0; i < X.length; i++) {
            double expected = formula.applyAsDouble(X[i], Y[i]);
            double allowed = Double.isFinite(expected) ? TOLERANCE * Math.max(1, Math.abs(expected)) : 0;
            assertEquals(expected + 0.0, result.getDouble(i) + 0.0, allowed, name + " of " + X[i] + ", " + Y[i]);
        }
    }

    @Test
    void logic() {
        check(new And(x(), y(), booleans()), (x, y) -> truth(x != 0 && y != 0));
        check(new And(x(), y(), booleans(), 2), (x, y) -> truth(x != 2 && y != 2));
        check(new Or(x(), y(), booleans()), (x, y) -> truth(x != 0 || y != 0));
        check(new Xor(x(), y(), booleans()), (x, y) -> truth((x != 0) != (y != 0)));
        check(new Not(x(), y(), booleans(), 0), (x, y) -> truth(x != y));
        check(new Eps(x(), null, booleans()), (x, y) -> truth(x == 0));
        check("eps", x().eps(y()), (x, y) -> truth(Math.abs(x - y) <= 1e-5));
    }

    @Test
    void matchComparesWithTheSecondArray() {
        check("greaterThan", x().match(y(), Conditions.greaterThan()), (x, y) -> truth(x > y));
        check("equals", x().match(y(), Conditions.equals()), (x, y) -> truth(Math.abs(x - y) <= 1e-5));
        check("absEquals", x().match(y(), Conditions.absEquals()), (x, y) -> truth(Math.abs(x) == y));
        check("absLessThan", x().match(y(), Conditions.absLessThan()), (x, y) -> truth(Math.abs(x) < y));
        check("isFinite", x().match(y().divi(0), Conditions.isFinite()), (x, y) -> 1);
    }

    @Test
    void notOfOneArrayFindsTheFalseValue() {
        check(new Not(x(), null, booleans(), 0), (x, y) -> truth(x == 0));
        check(new Not(x(), null, booleans(), 2), (x, y) -> truth(x == 2));
    }

    @Test
    void quotientsAndRemainders() {
        check("FloorDivOp", Nd4j.exec(new FloorDivOp(x(), y()))[0], (x, y) -> Math.floor(x / y));
        check(
                "TruncateDivOp",
                Nd4j.exec(new TruncateDivOp(x(), y(), x()))[0],
                (x, y) -> x / y < 0 ? Math.ceil(x / y) : Math.floor(x / y));
        check(new FModOp(x(), y(), x()), (x, y) -> x % y);
        check(new RemainderOp(x(), y(), x()), Math::IEEEremainder);
    }

    @Test
    void integerQuotientsRoundDownAndNeverTrap() {
        INDArray x = Nd4j.createFromArray(-7, 7, 7, Integer.MIN_VALUE);
        INDArray y = Nd4j.createFromArray(2, -2, 0, -1);
        assertArrayEquals(new int[] {-4, -4, 0, Integer.MIN_VALUE}, Nd4j.exec(new FloorDivOp(x, y))[0].toIntVector());
        assertArrayEquals(new int[] {1, -1, 0, 0}, Nd4j.exec(new ModOp(x, y, x.ulike()))[0].toIntVector());
        assertArrayEquals(new int[4], x.remainder(0).toIntVector());
    }

    @Test
    @SuppressWarnings("deprecation") // The derivatives are deprecated, and still in use.
    void activations() {
        check(new TanhDerivative(x()), (x, y) -> 1 - Math.pow(Math.tanh(x), 2));
        check(new SigmoidDerivative(x()), (x, y) -> sigmoid(x) * (1 - sigmoid(x)));
        check(new HardSigmoid(x()), (x, y) -> Math.max(0, Math.min(1, 0.2 * x + 0.5)));
        check(new LogSigmoid(x()), (x, y) -> Math.log(sigmoid(x)));
        check(new Relu6(x()), (x, y) -> Math.max(0, Math.min(6, x)));
        assertEquals(-800, Nd4j.exec(new LogSigmoid(Nd4j.scalar(-800.0))).getDouble(0));
    }

    @Test
    void preciseGeluIsTheTanhApproximation() {
        DoubleUnaryOperator gelu = x -> x / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x)));
        check(new PreciseGELU(x()), (x, y) -> gelu.applyAsDouble(x));
        double[] slopes = DoubleStream.of(X)
                .map(x -> (gelu.applyAsDouble(x + 1e-6) - gelu.applyAsDouble(x - 1e-6)) / 2e-6)
                .toArray();
        assertArrayEquals(slopes, Nd4j.exec(new PreciseGELUDerivative(x())).toDoubleVector(), 1e-8);
    }

    @Test
    void halvesGiveWhatFloatsRoundTo() {
        for (DataType type : List.of(DataType.FLOAT16, DataType.BFLOAT16)) {
            List<Function<INDArray, Op>> ops = List.of(GELUDerivative::new, MishDerivative::new);
            for (Function<INDArray, Op> op : ops) {
                INDArray rounded = Nd4j.exec(op.apply(x().castTo(type).castTo(DataType.FLOAT)))
                        .castTo(type);
                assertEquals(rounded, Nd4j.exec(op.apply(x().castTo(type))));
            }
        }
    }

    @Test
    void stabilizeBoundsWhatExpWouldOverflowOn() {
        double limit = -Math.log(1.1755e-38f) / 20;
        check("stabilize", Transforms.stabilize(x(), 20), (x, y) -> Math.max(-limit, Math.min(limit, x)));
    }

    @Test
    void relativeErrors() {
        check(new RelativeError(x(), y()), FormulaTest::relativeError);
        check(new BinaryRelativeError(x(), y(), 0.3), (x, y) -> truth(relativeError(x, y) > 0.3));
        check(
                new BinaryMinimalRelativeError(x(), y(), 0.3, 2.5),
                (x, y) -> truth(relativeError(x, y) > 0.3 && Math.abs(x - y) >= 2.5));
    }

    @Test
    void opsOfTwoArraysThatAreGivenOne() {
        check(new org.nd4j.linalg.api.ops.impl.transforms.pairwise.Set(x(), y()), (x, y) -> x);
        INDArray output = y();
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new PowPairwise(x(), output)));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new RemainderOp(x(), output)));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.exec(new BroadcastGradientArgs(x(), y(), output, 0)));
        assertEquals(y(), output);
    }

    @Test
    void reductions() {
        assertEquals(
                DoubleStream.of(X).map(Math::abs).average().orElseThrow(),
                Nd4j.exec(new AMean(x())).getDouble(0),
                TOLERANCE);
        double squares = IntStream.range(0, X.length)
                .mapToDouble(i -> Math.pow(X[i] - Y[i], 2))
                .sum();
        assertEquals(
                Math.sqrt(squares), Nd4j.exec(new EuclideanDistance(x(), y())).getDouble(0), TOLERANCE);
        assertEquals(
                1.5,
                Nd4j.createFromArray(0.5, 0.25, 0, 0.25).shannonEntropyNumber().doubleValue(),
                TOLERANCE);
        INDArray rows = Nd4j.createFromArray(new double[][] {{-3, 2, -1, 1}, {4, -0.5, 0.5, -4}});
        assertEquals(
                Nd4j.createFromArray(2L, 1L),
                Nd4j.exec(new DynamicCustomOp("argamin", new INDArray[] {rows}, null, null, List.of(1)))[0]);
    }

    @Test
    void incompleteGammaOfWholeShapesIsAPoissonTail() {
        INDArray x = Nd4j.createFromArray(0, 0.5, 3, 40);
        double[] upper = DoubleStream.of(x.toDoubleVector())
                .map(v -> Math.exp(-v) * (1 + v + v * v / 2))
                .toArray();
        INDArray shape = Nd4j.scalar(3.0);
        assertArrayEquals(upper, Nd4j.exec(new Igammac(shape, x))[0].toDoubleVector(), TOLERANCE);
        assertArrayEquals(upper, Nd4j.exec(new Igamma(shape, x))[0].rsub(1).toDoubleVector(), TOLERANCE);
    }

    @Test
    void compareAndSetWithEveryCondition() {
        double[] values = {Double.NEGATIVE_INFINITY, -3, -2, 0, 2, 2.000001, 3, Double.POSITIVE_INFINITY, Double.NaN};
        Map<Condition, DoublePredicate> meanings = new LinkedHashMap<>();
        meanings.put(Conditions.equals(2), x -> Math.abs(x - 2) <= 1e-5);
        meanings.put(Conditions.epsEquals(2, 1.0), x -> Math.abs(x - 2) <= 1);
        meanings.put(Conditions.notEquals(2), x -> x != 2);
        meanings.put(Conditions.epsNotEquals(2), x -> Math.abs(x - 2) > 1e-5);
        meanings.put(Conditions.lessThan(2), x -> x < 2);
        meanings.put(Conditions.greaterThan(2), x -> x > 2);
        meanings.put(Conditions.lessThanOrEqual(2), x -> x <= 2);
        meanings.put(Conditions.greaterThanOrEqual(2), x -> x >= 2);
        meanings.put(Conditions.absEquals(2), x -> Math.abs(x) == 2);
        meanings.put(Conditions.absLessThan(2), x -> Math.abs(x) < 2);
        meanings.put(Conditions.absGreaterThan(2), x -> Math.abs(x) > 2);
        meanings.put(Conditions.absLessThanOrEqual(2), x -> Math.abs(x) <= 2);
        meanings.put(Conditions.absGreaterThanOrEqual(2), x -> Math.abs(x) >= 2);
        meanings.put(Conditions.isInfinite(), Double::isInfinite);
        meanings.put(Conditions.isNan(), Double::isNaN);
        meanings.put(Conditions.isFinite(), Double::isFinite);
        meanings.put(Conditions.notFinite(), x -> !Double.isFinite(x));
        meanings.forEach((condition, holds) -> assertArrayEquals(
                DoubleStream.of(values).map(x -> holds.test(x) ? 77 : x).toArray(),
                Nd4j.exec(new CompareAndSet(Nd4j.createFromArray(values), 77, condition))
                        .toDoubleVector(),
                condition.getClass().getSimpleName()));
    }
}
