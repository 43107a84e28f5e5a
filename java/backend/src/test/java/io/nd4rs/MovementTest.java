package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.internal.runtime.RustNativeOps;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.bytedeco.javacpp.LongPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** The methods that index, sort and join, where nd4j-native is wrong or has no answer. */
@Tag("anyDevice")
class MovementTest {

    static INDArray counting(long... shape) {
        long length = ArrayUtil.prodLong(shape);
        return Nd4j.linspace(DataType.INT64, 0, length, 1)
                .castTo(DataType.DOUBLE)
                .reshape(shape);
    }

    static void assertValues(INDArray array, double... expected) {
        assertArrayEquals(expected, Nd4j.toFlattened('c', array).toDoubleVector(), 1e-12);
    }

    @Test
    void nanSortsLastInBothDirections() {
        for (DataType type : List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE)) {
            INDArray x = Nd4j.createFromArray(2, Double.NaN, Double.NEGATIVE_INFINITY, -1)
                    .castTo(type);
            assertValues(Nd4j.sort(x, true), Double.NEGATIVE_INFINITY, -1, 2, Double.NaN);
            assertValues(Nd4j.sort(x, false), 2, -1, Double.NEGATIVE_INFINITY, Double.NaN);
        }
    }

    @Test
    void aLongSortAgreesWithJava() {
        int[] values = new Random(1).ints((1 << 20) + 77).toArray();
        INDArray sorted = Nd4j.sort(Nd4j.createFromArray(values), true);
        Arrays.sort(values);
        assertArrayEquals(values, sorted.toIntVector());
    }

    @Test
    void sortChecksItsAxis() {
        INDArray x = counting(2, 3);
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.sort(x, 2, false));
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.sort(x, -5, false));
        assertValues(Nd4j.sort(x, -1, false), 2, 1, 0, 5, 4, 3);
        assertTrue(Nd4j.sort(Nd4j.create(DataType.FLOAT, 0, 3), 1, true).isEmpty());
    }

    @Test
    void aShuffleMakesTheSwapsThatNd4jDraws() {
        for (int count = 2; count < 40; count++) {
            double[] expected = counting(count).toDoubleVector();
            int[] partners = ArrayUtil.buildInterleavedVector(new Random(count), count);
            for (int i = 0; i < count; i++) {
                if (partners[i] >= 0) {
                    expected[i] = partners[i];
                    expected[partners[i]] = i;
                }
            }
            INDArray x = counting(count, 1);
            Nd4j.shuffle(List.of(x, x), new Random(count), 1);
            assertValues(x, expected);
        }
    }

    @Test
    void aRefusedShuffleMovesNothing() {
        INDArray x = counting(4, 2);
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.shuffle(List.of(x, counting(3, 2)), 1));
        assertEquals(counting(4, 2), x);
    }

    @Test
    void pullRowsConvertsIntoAViewAndWritesNothingElse() {
        for (DataType type : List.of(DataType.DOUBLE, DataType.FLOAT16)) {
            INDArray parent = Nd4j.zeros(type, 3, 3);
            Nd4j.pullRows(counting(3, 2).castTo(DataType.FLOAT), parent.get(interval(0, 2), interval(1, 3)), 1, 2, 1);
            assertValues(parent, 0, 4, 5, 0, 2, 3, 0, 0, 0);
        }
    }

    @Test
    void listedPlacesTakeNumbersBroadcastsAndTheArraysOwnElements() {
        assertValues(counting(2, 3).put(new INDArrayIndex[] {all(), indices(-1, 0)}, 9), 9, 1, 9, 9, 4, 9);
        assertValues(
                counting(3, 2)
                        .put(
                                new INDArrayIndex[] {indices(2, 0), all()},
                                counting(2).add(7)),
                7,
                8,
                2,
                3,
                7,
                8);
        assertValues(
                counting(2, 3).put(new INDArrayIndex[] {indices(1), interval(1, 3)}, counting(1, 2)), 0, 1, 2, 3, 0, 1);
        assertValues(counting(3, 2).put(Nd4j.createFromArray(2, 0), counting(2).add(7)), 7, 8, 2, 3, 7, 8);
        INDArray x = counting(3);
        assertValues(x.put(new INDArrayIndex[] {indices(1, 2, 0)}, x), 2, 0, 1);
        assertThrows(ND4JIllegalStateException.class, () -> x.put(new INDArrayIndex[] {indices(0, 3)}, 5));
        assertValues(x, 2, 0, 1);
    }

    @Test
    void longsKeepEveryDigit() {
        long big = (1L << 53) + 1;
        INDArray x = Nd4j.createFromArray(big, 2);
        assertArrayEquals(new long[] {big, big + 2}, x.cumsum(0).toLongVector());
        assertArrayEquals(new long[] {big}, x.get(Nd4j.createFromArray(0)).toLongVector());
        assertArrayEquals(new long[] {2, big}, Nd4j.factory().rot(x).toLongVector());
        assertArrayEquals(
                new long[] {big}, x.getWhere(2, Conditions.greaterThan()).toLongVector());
        assertArrayEquals(
                new long[] {big, big}, x.put(new INDArrayIndex[] {all()}, big).toLongVector());
    }

    @Test
    void smallPercentagesInterpolateAndNegativeAxesCount() {
        assertEquals(4, counting(999).percentileNumber(0.5).doubleValue(), 1e-9);
        assertValues(counting(2, 3).median(-1), 1, 4);
    }

    @Test
    void mergesPairElementsByIndex() {
        INDArray[] arrays = {
            counting(2, 3), counting(2, 3).dup('f').muli(3), counting(6).mul(2)
        };
        assertValues(Nd4j.accumulate(arrays[0].dup(), arrays), 0, 7, 14, 21, 28, 35);
        Nd4j.averageAndPropagate(null, List.of(arrays));
        Arrays.stream(arrays).forEach(array -> assertValues(array, 0, 2, 4, 6, 8, 10));
        assertValues(Nd4j.accumulate(arrays[0], new INDArray[] {arrays[1], arrays[0]}), 0, 6, 12, 18, 24, 30);
    }

    @Test
    void ravelFollowsTheOrderThatItIsGiven() {
        INDArray matrix = counting(2, 3);
        assertValues(matrix.ravel('c'), 0, 1, 2, 3, 4, 5);
        assertValues(matrix.ravel('f'), 0, 3, 1, 4, 2, 5);
        assertValues(matrix.transpose().ravel('f'), 0, 1, 2, 3, 4, 5);
    }

    @Test
    void thousandsOfArraysJoin() {
        INDArray whole = counting(20_000, 3);
        INDArray[] rows = Nd4j.tear(whole, 1);
        assertEquals(whole, Nd4j.stack(0, rows));
        assertEquals(whole.transpose(), Nd4j.stack(1, rows));
        assertEquals(whole, Nd4j.pile(rows));
        assertEquals(whole.ravel(), Nd4j.hstack(rows));
    }

    @Test
    void coordinatesSortRavelAndUnravel() {
        RustNativeOps ops = new RustNativeOps();
        INDArray coordinates = Nd4j.createFromArray(1L, 2, 0, 1, 1, 0);
        INDArray values = counting(3);
        INDArray offsets = Nd4j.zeros(DataType.INT64, 3);
        LongPointer shape = (LongPointer) Nd4j.create(DataType.DOUBLE, new long[] {2, 3}, 'f')
                .shapeInfoDataBuffer()
                .addressPointer();
        ops.sortCooIndices(null, pointerTo(coordinates), values.data().addressPointer(), 3, shape);
        assertValues(values, 1, 2, 0);
        ops.ravelMultiIndex(null, pointerTo(coordinates), pointerTo(offsets), 3, shape, 0);
        assertValues(offsets, 2, 1, 5);
        ops.unravelIndex(null, pointerTo(coordinates.assign(0)), pointerTo(offsets), 3, shape);
        assertValues(coordinates, 0, 1, 1, 0, 1, 2);

        assertThrows(
                ND4JIllegalStateException.class,
                () -> ops.unravelIndex(null, pointerTo(coordinates), pointerTo(offsets.add(1)), 3, shape));
        coordinates.putScalar(1, 4);
        assertThrows(
                ND4JIllegalStateException.class,
                () -> ops.ravelMultiIndex(null, pointerTo(coordinates), pointerTo(offsets), 3, shape, 0));
        ops.ravelMultiIndex(null, pointerTo(coordinates), pointerTo(offsets), 3, shape, 1);
        assertValues(offsets, 2, 1, 5);
        ops.ravelMultiIndex(null, pointerTo(coordinates), pointerTo(offsets), 3, shape, 2);
        assertValues(offsets, 4, 1, 5);
    }

    private static LongPointer pointerTo(INDArray longs) {
        return (LongPointer) longs.data().addressPointer();
    }
}
