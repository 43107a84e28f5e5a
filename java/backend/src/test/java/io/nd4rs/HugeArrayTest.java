package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountNonZero;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Arrays with more elements than an int can count. */
@Tag("slow")
@Tag("anyDevice")
class HugeArrayTest {
    private static final long COLUMNS = (1L << 30) + 100;
    private static final long LAST = 2 * COLUMNS - 1;

    @Test
    void elementsPastTwoBillionTakePartInEveryKindOfOp() {
        try (INDArray bytes = Nd4j.create(DataType.INT8, 2, COLUMNS)) {
            bytes.addi(1).putScalar(1, COLUMNS - 1, -5);
            Transforms.abs(bytes, false);
            assertEquals(5.0, bytes.maxNumber());
            assertEquals(LAST, Nd4j.argMax(bytes).getLong(0));
            assertEquals(
                    LAST,
                    Nd4j.exec(new FirstIndex(bytes, Conditions.greaterThan(1))).getLong(0));
            assertEquals(
                    LAST,
                    Nd4j.exec(new MatchCondition(bytes, Conditions.equals(1))).getLong(0));
            assertArrayEquals(new long[] {1, 5}, bytes.max(1).toLongVector());
            assertArrayEquals(
                    new long[] {COLUMNS, COLUMNS},
                    Nd4j.exec(new CountNonZero(bytes, 1)).toLongVector());

            bytes.muliColumnVector(Nd4j.createFromArray(new byte[] {2, 3}).reshape(2, 1));
            bytes.addi(bytes);
            assertEquals(4, bytes.getDouble(0, COLUMNS - 1));
            assertEquals(30, bytes.getDouble(1, COLUMNS - 1));
            try (INDArray large = bytes.gt(6)) {
                assertEquals(1, Nd4j.exec(new CountNonZero(large)).getLong(0));
                assertEquals(1, large.getDouble(1, COLUMNS - 1));
            }
            try (INDArray joined = Nd4j.concat(1, bytes, Nd4j.ones(DataType.INT8, 2, 1))) {
                assertEquals(30, joined.getDouble(1, COLUMNS - 1));
                assertEquals(1, joined.getDouble(1, COLUMNS));
            }
        }
    }
}
