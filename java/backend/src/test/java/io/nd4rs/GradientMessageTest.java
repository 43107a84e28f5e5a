package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.compression.EncodeBitmap;
import org.nd4j.linalg.api.ops.compression.EncodeThreshold;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The threshold and bitmap calls of the executioner, and their ops. */
@Tag("anyDevice")
class GradientMessageTest {
    private static final double[] GRADIENT = {0.5, -0.125, 1.25, -0.75, 0.375, -0.25};
    private static final int HALF_BITS = Float.floatToIntBits(0.5f);
    private static final int[] THRESHOLD_WORDS = {3, 6, HALF_BITS, 0, 1, 3, -4};
    private static final double[] THRESHOLD_RESIDUAL = {0, -0.125, 0.75, -0.25, 0.375, -0.25};
    private static final int[] BITMAP_WORDS = {6, 6, HALF_BITS, 1, 0x0028000D};

    private final OpExecutioner executioner = Nd4j.getExecutioner();

    private static INDArray gradient() {
        return Nd4j.createFromArray(GRADIENT);
    }

    @ParameterizedTest
    @EnumSource(names = {"HALF", "BFLOAT16", "FLOAT", "DOUBLE"})
    void bothFormatsWorkOnStridedViews(DataType type) {
        INDArray parent = Nd4j.valueArrayOf(new long[] {12}, 9.0, type);
        INDArray view = parent.get(interval(0, 2, 12)).assign(gradient());
        INDArray words = executioner.thresholdEncode(view, 0.5);
        assertArrayEquals(THRESHOLD_WORDS, words.toIntVector());
        assertArrayEquals(THRESHOLD_RESIDUAL, view.toDoubleVector());
        assertArrayEquals(GRADIENT, executioner.thresholdDecode(words, view).toDoubleVector());

        words = Nd4j.valueArrayOf(new long[] {5}, -1, DataType.INT32);
        assertEquals(4, executioner.bitmapEncode(view, words, 0.5));
        assertArrayEquals(BITMAP_WORDS, words.toIntVector());
        assertArrayEquals(new double[] {0, -0.125, 0.75, -0.25, 0.375, 0}, view.toDoubleVector());
        assertArrayEquals(GRADIENT, executioner.bitmapDecode(words, view).toDoubleVector());
        assertArrayEquals(
                new double[] {9, 9, 9, 9, 9, 9}, parent.get(interval(1, 2, 12)).toDoubleVector());
    }

    @Test
    void aBoundaryKeepsTheFirstEntriesAndFewerThanTwoGiveNull() {
        INDArray values = gradient();
        assertNull(executioner.thresholdEncode(values, 0.5, 1));
        assertNull(executioner.thresholdEncode(values, 1));
        assertNull(executioner.thresholdEncode(Nd4j.empty(DataType.FLOAT), 1));
        assertEquals(gradient(), values);
        assertArrayEquals(
                new int[] {2, 6, HALF_BITS, 0, 1, 3},
                executioner.thresholdEncode(values, 0.5, 2).toIntVector());
        assertEquals(-0.75, values.getDouble(3));
    }

    @Test
    void theOpsLeaveTheResidualInTheirInputAndFillSeparateOutputs() {
        INDArray values = gradient();
        INDArray[] encoded = Nd4j.exec(new EncodeThreshold(values, 0.5f));
        assertArrayEquals(THRESHOLD_RESIDUAL, values.toDoubleVector());
        assertArrayEquals(THRESHOLD_RESIDUAL, encoded[0].toDoubleVector());
        assertArrayEquals(THRESHOLD_WORDS, encoded[1].toIntVector());

        INDArray sum = Nd4j.exec(DynamicCustomOp.builder("decode_threshold")
                .addInputs(values, encoded[1])
                .build())[0];
        assertArrayEquals(GRADIENT, sum.toDoubleVector());
        assertArrayEquals(THRESHOLD_RESIDUAL, values.toDoubleVector());
        assertArrayEquals(BITMAP_WORDS, Nd4j.exec(new EncodeBitmap(sum, 0.5f))[1].toIntVector());
    }

    @Test
    void aLargeMessageAscendsAndRestoresItsInput() {
        INDArray values = Nd4j.rand(DataType.FLOAT, 700_001).subi(0.5);
        INDArray original = values.dup();
        INDArray words = executioner.thresholdEncode(values, 0.375);
        int[] positions =
                Arrays.stream(words.toIntVector()).skip(4).map(Math::abs).toArray();
        assertTrue(positions.length > 100_000);
        assertArrayEquals(Arrays.stream(positions).sorted().distinct().toArray(), positions);
        assertArrayEquals(
                original.toFloatVector(),
                executioner.thresholdDecode(words, values).toFloatVector());
    }

    @Test
    void aWrongMessageOrTargetIsRefusedBeforeTheTargetChanges() {
        int nan = Float.floatToIntBits(Float.NaN);
        checkRefusals(executioner::thresholdDecode, THRESHOLD_WORDS, new int[][] {
            {0, 1_000_000_000}, {0, -1}, {0, 2}, {1, 5}, {2, nan}, {3, 1}, {6, 7}, {6, 0}, {6, -7}
        });
        checkRefusals(executioner::bitmapDecode, BITMAP_WORDS, new int[][] {
            {0, 1_000_000_000}, {1, 128}, {2, nan}, {3, 0}, {4, 0x41}, {4, 0x400001}
        });
    }

    /** Each damage is a word's index and its new value. */
    private static void checkRefusals(BinaryOperator<INDArray> decode, int[] words, int[][] damages) {
        INDArray target = gradient();
        INDArray whole = Nd4j.createFromArray(words);
        for (int[] damage : damages) {
            refused(() -> decode.apply(whole.dup().putScalar(damage[0], damage[1]), target));
        }
        for (int length : new int[] {1, 4, words.length + 1}) {
            refused(() -> decode.apply(Nd4j.createFromArray(Arrays.copyOf(words, length)), target));
        }
        refused(() -> decode.apply(Nd4j.empty(DataType.INT32), target));
        refused(() -> decode.apply(whole.castTo(DataType.INT64), target));
        refused(() -> decode.apply(whole, target.get(interval(0, 5))));
        refused(() -> decode.apply(whole, Nd4j.zeros(DataType.INT32, 6)));
        assertArrayEquals(GRADIENT, target.toDoubleVector());
    }

    @Test
    void aWrongEncodingCallChangesNothing() {
        INDArray values = gradient();
        List.<Executable>of(
                        () -> executioner.thresholdEncode(values, 0.5, -1),
                        () -> executioner.thresholdEncode(values, Double.NaN),
                        () -> executioner.thresholdEncode(Nd4j.createFromArray(1, 2, 3), 1),
                        () -> executioner.bitmapEncode(Nd4j.createFromArray(1, 2, 3), 1),
                        () -> executioner.bitmapEncode(values, Nd4j.zeros(DataType.INT32, 4), 0.5),
                        () -> executioner.bitmapEncode(values, Nd4j.zeros(DataType.FLOAT, 5), 0.5),
                        () -> Nd4j.exec(new EncodeThreshold(values, Nd4j.zeros(DataType.INT32, 8), 0.5f, 9)))
                .forEach(GradientMessageTest::refused);
        assertArrayEquals(GRADIENT, values.toDoubleVector());
    }

    private static void refused(Executable call) {
        assertThrows(ND4JIllegalStateException.class, call);
    }
}
