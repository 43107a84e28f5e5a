package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer.AllocationMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** GZIP: the payload is the gzip of what {@link DataBuffer#write} writes. */
public final class GzipCodec extends Codec {
    private static final int BLOCK_BYTES = 8 << 10;

    /** Deflate cannot shrink anything more, so a larger claim is false and must not size an allocation. */
    private static final long BEST_RATIO = 1032;

    public GzipCodec() {
        super("GZIP", CompressionType.LOSSLESS);
    }

    @Override
    DataBuffer encode(RustBuffer source) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(bytes, BLOCK_BYTES))) {
            source.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return RustBuffer.copyOf(bytes.toByteArray(), DataType.INT8, null);
    }

    @Override
    RustBuffer decode(DataBuffer compressed, DataType type) {
        byte[] payload = Payloads.of(compressed, DataType.INT8).asBytes();
        long length = compressed.length();
        String fault = "The GZIP payload is not that of " + length + " " + type + "s";
        try (DataInputStream in =
                new DataInputStream(new GZIPInputStream(new ByteArrayInputStream(payload), BLOCK_BYTES))) {
            // The header starts with the writer's allocation mode, which makes no difference here.
            in.readUTF();
            boolean isPossible = length <= payload.length * BEST_RATIO / type.width();
            if (!isPossible || in.readLong() != length || !in.readUTF().equals(type.name())) {
                throw new ND4JIllegalStateException(fault);
            }
            RustBuffer restored = RustBuffer.allocate(type, length, false, null);
            restored.read(in, AllocationMode.MIXED_DATA_TYPES, length, type);
            // Only reading to the end tests the checksum.
            if (in.read() != -1) {
                throw new ND4JIllegalStateException(fault);
            }
            return restored;
        } catch (IOException | UncheckedIOException e) {
            throw new ND4JIllegalStateException(fault, e);
        }
    }
}
