package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.compression.CompressionType;

/** NOOP: the payload is the elements' own bytes. */
public final class RawCodec extends Codec {
    @Override
    public String getDescriptor() {
        return "NOOP";
    }

    @Override
    public CompressionType getCompressionType() {
        return CompressionType.LOSSLESS;
    }

    @Override
    DataBuffer encode(RustBuffer source) {
        return source;
    }

    @Override
    void decode(RustBuffer payload, RustBuffer target) {
        RustBuffer.bytesOf(target).assign(payload);
    }
}
