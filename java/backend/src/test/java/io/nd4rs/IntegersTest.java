package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Integers never pass through floating point. */
@Tag("anyDevice")
class IntegersTest {
    /** No double has this value. */
    private static final long ODD = (1L << 53) + 1;

    private static long[] values(INDArray array) {
        return array.dup('c').data().asLong();
    }

    @Test
    void arraysThatDifferByOneAreUnequal() {
        for (long large : new long[] {1 << 24, 1L << 53, Long.MAX_VALUE - 1}) {
            assertNotEquals(longs(large + 1, 1), longs(large, 1));
            assertNotEquals(longs(large + 1, 1).data(), longs(large, 1).data());
            assertNotEquals(
                    longs(large + 1, 1).castTo(DataType.UINT64), longs(large, 1).castTo(DataType.UINT64));
            assertEquals(longs(large, 1), longs(large, 1));
        }
        assertNotEquals(longs(Long.MAX_VALUE, 1), longs(Long.MIN_VALUE, 1));
        assertNotEquals(Nd4j.createFromArray(1_000_001, 1), Nd4j.createFromArray(1_000_000, 1));
        assertEquals(0.5, Transforms.hammingDistance(longs(ODD, 1), longs(ODD - 1, 1)));
    }

    @Test
    void everyWayToWriteAnElementKeepsItsDigits() {
        List<UnaryOperator<INDArray>> writes = List.of(
                x -> x.put(0, 0, ODD),
                x -> x.put(0, Nd4j.scalar(ODD)),
                x -> x.put(0, 0, Nd4j.scalar(ODD)),
                x -> x.assign(ODD),
                x -> x.addi(ODD),
                x -> x.putSlice(0, Nd4j.scalar(ODD)),
                x -> x.addiRowVector(longs(ODD)),
                x -> x.putiColumnVector(longs(ODD)),
                x -> x.putWhere(0, ODD, Conditions.equals()),
                x -> x.assign(ODD).putWhereWithMask(Nd4j.createFromArray(false, true), 2.0),
                x -> Nd4j.scalar(ODD).broadcast(2, 2),
                x -> Nd4j.valueArrayOf(x.shape(), ODD, DataType.INT64),
                x -> longs(ODD, 0).reshape(1, 2).mmul(x.add(1)),
                x -> longs(ODD).fmod(longs(2 * ODD)));
        for (int i = 0; i < writes.size(); i++) {
            assertEquals(
                    ODD, writes.get(i).apply(Nd4j.zeros(DataType.INT64, 2, 1)).getLong(0), "write " + i);
        }
        DataBuffer buffer = longs(0, 0).data();
        buffer.copyAtStride(longs(ODD).data(), 1, 1, 1, 1, 0);
        assertArrayEquals(new long[] {0, ODD}, buffer.asLong());
        buffer.assign(longs(ODD).data(), longs(-ODD).data());
        assertArrayEquals(new long[] {ODD, -ODD}, buffer.asLong());
    }

    @Test
    void summariesAreExact() {
        INDArray x = longs(-ODD, -ODD - 2);
        assertEquals(ODD + 2, x.amaxNumber().longValue());
        assertEquals(ODD, x.aminNumber().longValue());
        assertEquals(ODD, longs(ODD, 1).prodNumber().longValue());
        assertEquals(ODD, Nd4j.scalar(ODD).element());
        assertEquals(ODD, longs(ODD + 1, 0, ODD - 1, Long.MAX_VALUE).median().getLong(0));
        assertEquals(-ODD, longs(-ODD - 1, -ODD).median().getLong(0));
        assertEquals(
                Long.MAX_VALUE - 1,
                longs(Long.MAX_VALUE, Long.MAX_VALUE - 1).median().getLong(0));
        assertEquals(-3, longs(-1, -4).castTo(DataType.UINT64).medianNumber().longValue());
        assertEquals(-2, longs(-2, 1).castTo(DataType.UINT64).maxNumber().longValue());
        assertEquals(300, longs(200, 100).castTo(DataType.UINT8).sumNumber().intValue());
        assertEquals(16_777_217, longs(16_777_216, 16_777_218).meanNumber().doubleValue());
        assertEquals(16_777_217, longs(16_777_217, 0).norm2Number().doubleValue());
        assertEquals(16_777_217, longs(16_777_217, 0).distance1(longs(0, 0)));
    }

    @Test
    void aScalarIsNotCutToTheArraysType() {
        assertEquals(doubles(0.5, 2.5), longs(1, 3).sub(0.5));
        assertArrayEquals(new long[] {1}, values(longs(4).fmod(2.5)));
        assertArrayEquals(new long[] {5, 1}, values(longs(10, 3).muli(0.5)));
        assertArrayEquals(new long[] {0}, values(Nd4j.createFromArray(7).div((1L << 32) + 1)));
    }

    @Test
    void powersAreExact() {
        assertArrayEquals(new long[] {4_052_555_153_018_976_267L, -1}, values(Transforms.pow(longs(3, -1), 39)));
        assertArrayEquals(new long[] {0, -1, 1}, values(Transforms.pow(longs(2, -1, 0), longs(-1, -3, 0))));
    }

    private static BigDecimal exactly(INDArray pair) {
        if (pair.isR()) {
            return new BigDecimal(pair.getDouble(0));
        }
        long bits = pair.getLong(0);
        return new BigDecimal(pair.dataType() == DataType.UINT64 ? Long.toUnsignedString(bits) : Long.toString(bits));
    }

    /** Each has two equal elements, so that it is not taken for a single number. */
    private static List<INDArray> awkwardNumbers() {
        List<INDArray> numbers = new ArrayList<>();
        for (long value : new long[] {-1, 0, 300, (1 << 24) + 1, ODD, Long.MAX_VALUE, Long.MIN_VALUE}) {
            for (DataType type : List.of(
                    DataType.UINT8, DataType.INT32, DataType.INT64, DataType.UINT64, DataType.FLOAT, DataType.DOUBLE)) {
                numbers.add(longs(value, value).castTo(type));
            }
        }
        numbers.add(doubles(0.5, 0.5));
        numbers.add(doubles(-0.5, -0.5));
        return numbers;
    }

    @Test
    void anyTwoTypesCompareByValue() {
        for (INDArray x : awkwardNumbers()) {
            for (INDArray y : awkwardNumbers()) {
                int order = exactly(x).compareTo(exactly(y));
                String pair = x.dataType() + " " + exactly(x) + " and " + y.dataType() + " " + exactly(y);
                assertEquals(order < 0, x.lt(y).getInt(0) == 1, pair);
                assertEquals(order == 0, x.eq(y).getInt(0) == 1, pair);
                assertEquals(order > 0, x.match(y, Conditions.greaterThan()).getInt(0) == 1, pair);
                boolean isWithin = exactly(x).abs().compareTo(exactly(y)) <= 0;
                assertEquals(
                        isWithin, x.match(y, Conditions.absLessThanOrEqual()).getInt(0) == 1, pair);
                // A Long is the bits of a UINT64 beside one, and a signed number beside any other type.
                if (x.isZ() && (y.isR() || (x.dataType() == DataType.UINT64) == (y.dataType() == DataType.UINT64))) {
                    Number number = y.getNumber(0);
                    assertEquals(order >= 0, x.gte(number).getInt(0) == 1, pair);
                    assertEquals(order != 0, x.neq(number).getInt(0) == 1, pair);
                    assertEquals(
                            order < 0 ? 2 : 0,
                            x.scan(Conditions.lessThan(number)).intValue(),
                            pair);
                }
            }
        }
    }

    @Test
    void nestedIntArraysGiveTheirValues() {
        assertEquals(Nd4j.createFromArray(1, 2, 3).reshape(1, 1, 3), Nd4j.create(new int[][][] {{{1, 2, 3}}}));
        int[][][][] nested = {{{{0, 5}, {7, 16_777_217}}}, {{{1, 2}, {3, 4}}}};
        assertEquals(Nd4j.createFromArray(nested), Nd4j.create(nested));
        assertArrayEquals(
                new long[] {2, 1, 3},
                Nd4j.create(new int[] {2, 1, 3}, new int[] {3, 1, 1}).shape());
    }
}
