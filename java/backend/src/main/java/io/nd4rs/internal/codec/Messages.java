package io.nd4rs.internal.codec;

import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.shape.ShapeCache;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Threshold and bitmap messages, without op objects. Encoders leave the residual in their input; decoders add. */
public final class Messages {
    static final int HEADER_WORDS = 4;

    /** nd4j-native's {@code thresholdEncode} returns null rather than a single entry. */
    private static final int FEWEST_ENTRIES = 2;

    private static final int MARK = OpTable.named("threshold_mark");
    private static final int TAKE = OpTable.named("threshold_take");
    private static final int DECODE_THRESHOLD = OpTable.named("decode_threshold");
    private static final int ENCODE_BITMAP = OpTable.named("encode_bitmap");
    private static final int DECODE_BITMAP = OpTable.named("decode_bitmap");
    private static final int FLEXIBLE_CUT = OpTable.named("flexible_cut");

    private Messages() {}

    /** Returns null, and changes nothing, if the message would have fewer than two entries. */
    public static INDArray thresholdEncode(INDArray values, double threshold, int boundary, MemoryWorkspace workspace) {
        return thresholdEncode(values, threshold, FEWEST_ENTRIES, boundary, workspace);
    }

    /** Encodes at most {@code most} elements, or returns null if that would be fewer than {@code fewest}. */
    static INDArray thresholdEncode(
            INDArray values, double threshold, int fewest, int most, MemoryWorkspace workspace) {
        if (most < 0) {
            throw new ND4JIllegalStateException("The boundary of a threshold message is negative: " + most);
        }
        try (INDArray marks = scratch(DataType.INT64, (values.length() + Long.SIZE - 1) / Long.SIZE)) {
            INDArray matches = scratch(DataType.INT32);
            OpCall.of(MARK, values).floats(threshold).into(marks, matches);
            long count = Math.min(matches.getInt(0), most);
            if (count < fewest) {
                return null;
            }
            long[] shape = {HEADER_WORDS + count};
            INDArray words = NativeArrays.allocate(ShapeCache.dense(DataType.INT32, shape, 'c'), false, workspace);
            OpCall.of(TAKE, values, marks).floats(threshold).ints(count).into(words);
            return words;
        }
    }

    public static INDArray thresholdDecode(INDArray words, INDArray target) {
        OpCall.of(DECODE_THRESHOLD, target, words).into(target);
        return target;
    }

    /** Returns how many elements the message marks. */
    public static long bitmapEncode(INDArray values, INDArray words, double threshold) {
        INDArray count = scratch(DataType.INT32);
        OpCall.of(ENCODE_BITMAP, values).floats(threshold).into(values, words, count);
        return count.getInt(0);
    }

    public static INDArray bitmapDecode(INDArray words, INDArray target) {
        OpCall.of(DECODE_BITMAP, target, words).into(target);
        return target;
    }

    /** Returns the threshold that keeps the elements within {@code fraction} of the largest finite magnitude. */
    static float flexibleCut(INDArray values, double fraction) {
        INDArray cut = scratch(DataType.FLOAT);
        OpCall.of(FLEXIBLE_CUT, values).floats(fraction).into(cut);
        return cut.getFloat(0);
    }

    private static INDArray scratch(DataType type, long... shape) {
        return NativeArrays.allocate(ShapeCache.dense(type, shape, 'c'), false, null);
    }
}
