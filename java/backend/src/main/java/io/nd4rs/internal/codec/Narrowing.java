package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;

/** Between floating buffers and the formats with one value for each element. Both buffers have the same length. */
final class Narrowing {
    private static final int SATURATE = OpTable.named("saturate");
    private static final int ENCODE_FLOAT16 = OpTable.named("encode_float16");
    private static final int ENCODE_FLOAT8 = OpTable.named("encode_float8");
    private static final int DECODE_FLOAT8 = OpTable.named("decode_float8");

    private Narrowing() {}

    /** Returns the type of a buffer that holds the format: its values, or the words of a threshold message. */
    static DataType storedAs(DataTypeEx format) {
        switch (format) {
            case FLOAT8:
            case UINT8:
                return DataType.UINT8;
            case INT8:
                return DataType.INT8;
            case INT16:
                return DataType.INT16;
            case UINT16:
                return DataType.UINT16;
            case FLOAT16:
                return DataType.FLOAT16;
            case FLOAT:
                return DataType.FLOAT;
            case DOUBLE:
                return DataType.DOUBLE;
            default:
                return DataType.INT32;
        }
    }

    /** The format is of 8 or 16 bits. */
    static void narrow(RustBuffer values, DataTypeEx format, RustBuffer codes) {
        if (format == DataTypeEx.FLOAT16) {
            run(ENCODE_FLOAT16, values, codes);
        } else {
            run(format == DataTypeEx.FLOAT8 ? ENCODE_FLOAT8 : SATURATE, values, codes);
        }
    }

    static void widen(RustBuffer codes, DataTypeEx format, RustBuffer values) {
        if (format == DataTypeEx.FLOAT8) {
            run(DECODE_FLOAT8, codes, values);
        } else {
            values.copyFrom(codes);
        }
    }

    private static void run(int op, RustBuffer source, RustBuffer target) {
        OpCall.of(op, Payloads.asVector(source)).types(target.dataType()).into(Payloads.asVector(target));
    }
}
