package io.nd4rs.internal.buffer;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Moves a buffer's elements to and from streams, in the byte order of ND4J's files. */
public final class BigEndian {
    private static final int CHUNK_BYTES = 64 << 10;

    private BigEndian() {}

    static void write(RustBuffer buffer, DataOutput out) throws IOException {
        RustBuffer bytes = RustBuffer.bytesOf(buffer);
        for (long start = 0; start < bytes.length(); start += CHUNK_BYTES) {
            byte[] chunk = chunkAt(start, bytes);
            bytes.exchange(start, chunk, chunk.length, false);
            out.write(reordered(chunk, buffer.getElementSize()));
        }
    }

    static void read(DataInput in, RustBuffer buffer) throws IOException {
        RustBuffer bytes = RustBuffer.bytesOf(buffer);
        for (long start = 0; start < bytes.length(); start += CHUNK_BYTES) {
            byte[] chunk = chunkAt(start, bytes);
            in.readFully(chunk);
            bytes.exchange(start, reordered(chunk, buffer.getElementSize()), chunk.length, true);
        }
    }

    private static byte[] chunkAt(long start, RustBuffer bytes) {
        return new byte[(int) Math.min(CHUNK_BYTES, bytes.length() - start)];
    }

    /** Turns native order into big-endian, which also turns it back. */
    public static byte[] reordered(byte[] elements, int width) {
        ByteBuffer from = ByteBuffer.wrap(elements).order(ByteOrder.nativeOrder());
        ByteBuffer to = ByteBuffer.allocate(elements.length);
        switch (width) {
            case Long.BYTES:
                to.asLongBuffer().put(from.asLongBuffer());
                break;
            case Integer.BYTES:
                to.asIntBuffer().put(from.asIntBuffer());
                break;
            case Short.BYTES:
                to.asShortBuffer().put(from.asShortBuffer());
                break;
            default:
                to.put(from);
        }
        return to.array();
    }
}
