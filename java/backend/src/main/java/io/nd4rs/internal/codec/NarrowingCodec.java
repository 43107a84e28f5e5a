package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.compression.CompressionType;

/** The codecs whose payload is one narrow value for each element. The service loader needs a class for each. */
public abstract class NarrowingCodec extends Codec {
    private final DataTypeEx format;

    private NarrowingCodec(DataTypeEx format) {
        super(format.name(), CompressionType.LOSSY);
        this.format = format;
    }

    public static final class Float16 extends NarrowingCodec {
        public Float16() {
            super(DataTypeEx.FLOAT16);
        }
    }

    public static final class Float8 extends NarrowingCodec {
        public Float8() {
            super(DataTypeEx.FLOAT8);
        }
    }

    public static final class Int16 extends NarrowingCodec {
        public Int16() {
            super(DataTypeEx.INT16);
        }
    }

    public static final class Int8 extends NarrowingCodec {
        public Int8() {
            super(DataTypeEx.INT8);
        }
    }

    public static final class Uint8 extends NarrowingCodec {
        public Uint8() {
            super(DataTypeEx.UINT8);
        }
    }

    @Override
    final DataBuffer encode(RustBuffer source) {
        RustBuffer codes = RustBuffer.allocate(Narrowing.storedAs(format), source.length(), false, null);
        Narrowing.narrow(source, format, codes);
        return codes;
    }

    @Override
    final RustBuffer decode(DataBuffer compressed, DataType type) {
        RustBuffer codes = Payloads.perElement(compressed, Narrowing.storedAs(format));
        RustBuffer restored = RustBuffer.allocate(type, codes.length(), false, null);
        Narrowing.widen(codes, format, restored);
        return restored;
    }
}
