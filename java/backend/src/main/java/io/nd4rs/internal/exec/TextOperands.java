package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.shape.InternedShape;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Puts UTF8 arrays in a frame. Rust gets the whole buffer of each, with an extent that says where the array starts in it. */
final class TextOperands {
    private TextOperands() {}

    static boolean isText(INDArray array) {
        return array instanceof NativeArray
                && ((NativeArray) array).internedShape().type() == DataType.UTF8;
    }

    static boolean areAmong(INDArray[] arrays) {
        for (INDArray array : arrays) {
            if (isText(array)) {
                return true;
            }
        }
        return false;
    }

    /** As {@link Operands#write}, and writes the array's extent at {@code extentAt}. */
    static Region write(Frame frame, int at, int extentAt, INDArray array, InternedShape shape, int intent) {
        frame.put(at + Native.OPERAND_STORAGE, 0);
        frame.put(at + Native.OPERAND_OFFSET, 0);
        frame.put(at + Native.OPERAND_SHAPE, shape.handle());
        frame.put(at + Native.OPERAND_INTENT, intent);
        frame.put(extentAt + Native.EXTENT_IS_TEXT, 1);
        if (shape.length() == 0) {
            return null;
        }
        Utf8Buffer buffer = (Utf8Buffer) array.data();
        buffer.checkIndex(shape.span() - 1);
        if (intent != Native.READ) {
            buffer.checkWritable();
        }
        Utf8Buffer whole = buffer.whole();
        Region region = whole.region();
        frame.put(at + Native.OPERAND_STORAGE, region.storage().handle());
        frame.put(at + Native.OPERAND_OFFSET, region.offset());
        frame.put(extentAt + Native.EXTENT_BYTES, whole.length());
        frame.put(extentAt + Native.EXTENT_COUNT, whole.elementCount());
        frame.put(extentAt + Native.EXTENT_FIRST, buffer.offset());
        return region;
    }
}
