package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarSetValue;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.CopyOp;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Where nd4j-native is wrong and cannot be the oracle. docs/compatibility.md lists these. */
@Tag("anyDevice")
class RightResultsTest {
    private static INDArray counting(long... shape) {
        return Nd4j.arange(1, Shape.lengthOf(shape) + 1.0).reshape(shape);
    }

    @Test
    void anOperandThatOverlapsTheOutputIsReadFirst() {
        INDArray square = counting(3, 3);
        assertArrayEquals(
                new float[] {2, 6, 10, 6, 10, 14, 10, 14, 18},
                square.addi(square.transpose()).data().asFloat());
        INDArray line = counting(5000);
        line.get(interval(1, 5000)).assign(line.get(interval(0, 4999)));
        assertEquals(counting(4999), line.get(interval(1, 5000)));
        INDArray product = counting(2, 2);
        assertArrayEquals(
                new float[] {7, 10, 15, 22},
                product.mmuli(product, product).data().asFloat());
    }

    @Test
    void halvesAccumulateInAWiderType() {
        for (DataType type : List.of(DataType.FLOAT16, DataType.BFLOAT16)) {
            assertEquals(8192.0, Nd4j.ones(type, 8192).sumNumber());
            assertArrayEquals(
                    new float[] {1, 1}, Nd4j.ones(type, 200_000, 2).mean(0).toFloatVector());
            assertEquals(
                    4096,
                    Nd4j.ones(type, 2, 4096).mmul(Nd4j.ones(type, 4096, 2)).getDouble(1, 1));
            assertEquals(
                    1.0 / 4096, Transforms.softmax(Nd4j.zeros(type, 1, 4096)).getDouble(0, 7));
        }
        assertEquals(
                500.0, Nd4j.createFromArray(300f, 400f).castTo(DataType.FLOAT16).norm2Number());
    }

    @Test
    void integersStayExactAndNeverTrap() {
        assertArrayEquals(
                new int[] {0, Integer.MIN_VALUE},
                Nd4j.createFromArray(7, Integer.MIN_VALUE)
                        .div(Nd4j.createFromArray(0, -1))
                        .toIntVector());
        INDArray large = Nd4j.createFromArray((1L << 53) + 1, 2);
        assertEquals((1L << 53) + 3, large.sumNumber().longValue());
        assertEquals((1L << 53) + 1, large.maxNumber().longValue());
        assertEquals((1L << 53) + 3, large.add(2).getLong(0));
        assertEquals(
                0x1p63,
                Nd4j.createFromArray(1L << 62).castTo(DataType.UINT64).mul(2).getDouble(0));
        assertEquals(
                3e9,
                Nd4j.createFromArray(3_000_000_000L, 1).castTo(DataType.UINT32).maxNumber());
    }

    @Test
    void emptyRowsOfDifferentShapesAreNotRead() {
        INDArray rows = Nd4j.create(DataType.FLOAT, 67, 0);
        INDArray result = NamedOps.op("betainc", rows, Nd4j.create(DataType.FLOAT, 1, 0), rows)
                .run()[0];
        assertArrayEquals(rows.shape(), result.shape());
    }

    @Test
    void aScalarKeepsItsValue() {
        assertArrayEquals(
                new double[] {0.5, 1.5}, Nd4j.createFromArray(1, 3).mul(0.5).toDoubleVector());
        assertTrue(Double.isNaN(Nd4j.ones(2).addi(Double.NaN).getDouble(0)));
    }

    @Test
    void nanWinsEveryComparisonOfExtremes() {
        for (int place = 0; place < 40; place++) {
            INDArray values = counting(40).putScalar(place, Double.NaN);
            assertEquals(place, values.argMax().getInt(0));
            assertEquals(Double.NaN, values.maxNumber());
            assertEquals(Double.NaN, values.minNumber());
        }
    }

    @Test
    void activationsDoNotOverflow() {
        assertArrayEquals(
                new float[] {0, 200},
                Transforms.softPlus(Nd4j.createFromArray(-200f, 200f)).toFloatVector());
    }

    @Test
    void aViewOfAViewHasItsElements() {
        INDArray lower = counting(3, 3).get(interval(1, 3), all());
        assertArrayEquals(new float[] {7, 8, 9}, lower.get(point(1), all()).toFloatVector());
        assertEquals(8, lower.getScalar(1L, 1L).getDouble(0));
        assertEquals(9, lower.getDouble(-1, -1));
        assertArrayEquals(new float[] {6, 9}, lower.slice(-1, 1).toFloatVector());
    }

    @Test
    void aReductionAlongAnAxisOfOneStillMaps() {
        assertArrayEquals(
                new float[] {3, 4},
                Nd4j.createFromArray(-3f, 4f).reshape(2, 1).norm2(1).toFloatVector());
    }

    @Test
    void opsRunWhatTheirClassesMean() {
        assertArrayEquals(
                new float[] {2, 3},
                Nd4j.exec(new ScalarSetValue(Nd4j.createFromArray(1f, 3f), 2)).toFloatVector());
        assertArrayEquals(
                new float[] {-5, 3},
                Nd4j.exec(new CopyOp(Nd4j.createFromArray(-5f, 3f), Nd4j.zeros(2)))
                        .toFloatVector());
    }

    @Test
    void arraysOfTwoTypesAreCompared() {
        INDArray ints = Nd4j.createFromArray(1, 2);
        assertEquals(Nd4j.createFromArray(true, false), ints.eq(Nd4j.createFromArray(1L, 3L)));
        assertEquals(
                Nd4j.createFromArray(false, true, true, true).reshape(2, 2),
                ints.neq(Nd4j.createFromArray(1f, 3f).reshape(2, 1)));
        assertEquals(Nd4j.createFromArray(false, true), ints.gt(Nd4j.scalar(1.5)));
    }

    @Test
    void ameanKeepsToItsAxes() {
        assertEquals(
                Nd4j.createFromArray(2f, 3f),
                Nd4j.createFromArray(-1f, 3f, 2f, -4f).reshape(2, 2).amean(1));
    }

    @Test
    void conditionsOnBooleansCompareWithTheValueAsGiven() {
        INDArray truths = Nd4j.createFromArray(true, false);
        assertEquals(0, truths.scan(Conditions.greaterThan(1)).intValue());
        assertEquals(1, truths.scan(Conditions.greaterThan(0.5)).intValue());
    }

    @Test
    void integersPlusDoublesAreDoubles() {
        assertEquals(Nd4j.createFromArray(1.5, 2.25), Nd4j.createFromArray(1, 2).add(Nd4j.createFromArray(0.5, 0.25)));
    }

    @Test
    void replacingFollowsTheConditionsMatches() {
        INDArray values = Nd4j.createFromArray(Float.NaN, Float.NEGATIVE_INFINITY, -2, 3);
        Map.of(
                        Conditions.absLessThanOrEqual(2),
                        List.of(2),
                        Conditions.isFinite(),
                        List.of(2, 3),
                        Conditions.notFinite(),
                        List.of(0, 1))
                .forEach((condition, matches) -> {
                    float[] replaced = values.toFloatVector();
                    float[] taken = {9, 9, 9, 9};
                    for (int i : matches) {
                        taken[i] = replaced[i];
                        replaced[i] = 9;
                    }
                    INDArray nines = Nd4j.ones(4).muli(9);
                    assertArrayEquals(
                            replaced,
                            values.dup().replaceWhere(nines, condition).toFloatVector());
                    assertArrayEquals(
                            replaced,
                            Nd4j.exec(new CompareAndSet(values.dup(), 9, condition))
                                    .toFloatVector());
                    assertArrayEquals(taken, nines.assignIf(values, condition).toFloatVector());
                });
    }

    @Test
    void aNormsGradientUsesTheWindowsOfTheForwardPass() {
        // One window of two across, centred on a side of four, holds 3 and 4.
        DynamicCustomOp gradient = DynamicCustomOp.builder("pnormpool2d_bp")
                .addInputs(Nd4j.createFromArray(9f, 3f, 4f, 9f).reshape(1, 1, 1, 4), Nd4j.ones(1, 1, 1, 1))
                .addIntegerArguments(1, 2, 1, 4, 0, 0, 1, 1, 1, 2, 0)
                .addFloatingPointArguments(1e-8)
                .build();
        assertArrayEquals(
                new float[] {0, 0.6f, 0.8f, 0}, Nd4j.exec(gradient)[0].data().asFloat(), 1e-6f);
    }

    @Test
    void scalarsAndEmptyArraysHaveTheirLimitingValues() {
        assertEquals(Nd4j.scalar(1f), Transforms.softmax(Nd4j.scalar(7f)));
        INDArray empty = Nd4j.create(DataType.FLOAT, 0, 3);
        assertArrayEquals(new long[] {0, 3}, Transforms.softmax(empty).shape());
        assertArrayEquals(
                new float[3], Nd4j.exec(new EuclideanDistance(empty, empty, 0)).toFloatVector());
        assertTrue(empty.all() && !empty.any());
    }

    @Test
    void equalArraysHashAlikeInAnyLayout() {
        assertEquals(counting(3, 4).hashCode(), counting(3, 4).dup('f').hashCode());
        assertNotEquals(counting(3, 4).hashCode(), counting(3, 4).muli(2).hashCode());
    }
}
