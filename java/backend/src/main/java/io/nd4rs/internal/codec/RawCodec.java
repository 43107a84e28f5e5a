package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.compression.CompressionType;

/** NOOP: the payload is the elements' own bytes. */
public final class RawCodec extends Codec {
    public RawCodec() {
        super("NOOP", CompressionType.LOSSLESS);
    }

    @Override
    DataBuffer encode(RustBuffer source) {
        return source.dup();
    }

    @Override
    RustBuffer decode(DataBuffer compressed, DataType type) {
        return RustBuffer.of(Payloads.perElement(compressed, type).dup());
    }
}
