package io.nd4rs.internal.buffer;

import io.nd4rs.internal.memory.Region;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/**
 * Strings, laid out as in ND4J's files: for n of them, n + 1 offsets of eight bytes in native order, and then all their bytes.
 *
 * <p>The length, the pointers and the numeric accessors are of those bytes, even in a view. A view's offset counts strings.
 */
public final class Utf8Buffer extends RegionBuffer {
    private static final long serialVersionUID = 1;

    private long first;
    private long count;

    private Utf8Buffer() {}

    /** Returns {@code count} empty strings. */
    static Utf8Buffer blank(long count) {
        if (count < 0 || count >= Integer.MAX_VALUE / Long.BYTES) {
            throw new IllegalArgumentException("A UTF8 buffer cannot have " + count + " strings");
        }
        Utf8Buffer buffer = new Utf8Buffer();
        buffer.allocateRoot(DataType.UTF8, headerBytes(count), true, null);
        buffer.count = count;
        return buffer;
    }

    public static Utf8Buffer of(Collection<String> strings) {
        List<byte[]> texts = strings.stream()
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .collect(Collectors.toList());
        long size = headerBytes(texts.size())
                + texts.stream().mapToLong(text -> text.length).sum();
        ByteBuffer header = ByteBuffer.allocate(JavaArrays.checkedLength(size)).order(ByteOrder.nativeOrder());
        ByteBuffer body =
                header.duplicate().position((int) headerBytes(texts.size())).slice();
        header.putLong(0);
        texts.forEach(text -> header.putLong(body.put(text).position()));
        return parse(header.array(), texts.size());
    }

    /** Takes memory in which one of our readers has laid out {@code count} strings. */
    public static Utf8Buffer over(Region laidOut, long count) {
        Utf8Buffer buffer = new Utf8Buffer();
        buffer.becomeRoot(DataType.UTF8, laidOut.bytes(), laidOut, null);
        buffer.count = count;
        return buffer;
    }

    /** Copies {@code count} strings that are laid out already. */
    static Utf8Buffer parse(byte[] laidOut, long count) {
        Utf8Buffer buffer = new Utf8Buffer();
        buffer.load(laidOut, count);
        return buffer;
    }

    /** Returns the root, which alone knows the layout, because it may have been reallocated since a view was made. */
    public Utf8Buffer whole() {
        return originalDataBuffer() == null ? this : (Utf8Buffer) originalDataBuffer();
    }

    private static long headerBytes(long count) {
        return (count + 1) * Long.BYTES;
    }

    /** Returns the one number of strings for which the offsets, and the text that they promise, are exactly these bytes. */
    private static long countIn(byte[] laidOut) {
        ByteBuffer header = ByteBuffer.wrap(laidOut).order(ByteOrder.nativeOrder());
        for (long before = 0, strings = 0; header.remaining() >= Long.BYTES; strings++) {
            long end = header.getLong();
            if (end < before || end > header.remaining() || (strings == 0 && end != 0)) {
                break;
            }
            if (end == header.remaining()) {
                return strings;
            }
            before = end;
        }
        throw new ND4JIllegalStateException("These " + laidOut.length + " bytes are not offsets followed by strings");
    }

    private void load(byte[] laidOut, long expectedCount) {
        long found = countIn(laidOut);
        if (found != expectedCount) {
            throw new ND4JIllegalStateException("The bytes hold " + found + " strings, not " + expectedCount);
        }
        allocateRoot(DataType.UTF8, laidOut.length, false, null);
        RustBuffer.bytesOf(this).setData(laidOut);
        first = 0;
        count = found;
    }

    /** Throws unless this buffer, and the root as it now is, have this string. */
    public void checkIndex(long index) {
        if (index < 0 || index >= count) {
            throw new IndexOutOfBoundsException("Index " + index + " is outside a buffer of " + count + " strings");
        }
        if (originalDataBuffer() != null) {
            whole().checkIndex(first + index);
        }
    }

    public String getString(long index) {
        checkIndex(index);
        if (originalDataBuffer() != null) {
            return whole().getString(first + index);
        }
        ByteBuffer bounds =
                ByteBuffer.wrap(bytesAt(index * Long.BYTES, 2 * Long.BYTES)).order(ByteOrder.nativeOrder());
        long start = bounds.getLong();
        return new String(bytesAt(headerBytes(count) + start, bounds.getLong() - start), StandardCharsets.UTF_8);
    }

    private byte[] bytesAt(long start, long size) {
        if (size < 0 || size > length) {
            throw new ND4JIllegalStateException("The offsets of a UTF8 buffer were overwritten");
        }
        byte[] bytes = new byte[(int) size];
        RustBuffer.bytesOf(this).exchange(start, bytes, bytes.length, false);
        return bytes;
    }

    private List<String> strings() {
        return LongStream.range(0, count).mapToObj(this::getString).collect(Collectors.toList());
    }

    public void checkWritable() {
        if (whole().constant) {
            throw new IllegalStateException("A constant buffer cannot be written");
        }
    }

    /** Gives the root as many other strings, which are laid out already. */
    public void replaceWhole(byte[] laidOut) {
        whole().load(laidOut, whole().count);
    }

    @Override
    public long elementCount() {
        return count;
    }

    @Override
    public long offset() {
        return first;
    }

    @Override
    public long originalOffset() {
        return first;
    }

    @Override
    public Utf8Buffer view(long start, long newCount) {
        long total = whole().count;
        if (start < 0 || newCount < 0 || newCount > total - start) {
            throw new IllegalArgumentException(
                    "A view of " + newCount + " strings from " + start + " does not fit a buffer of " + total);
        }
        Utf8Buffer view = new Utf8Buffer();
        view.becomeView(this, DataType.UTF8, 0, whole().length);
        view.first = start;
        view.count = newCount;
        return view;
    }

    /** Returns the layout of just this buffer's strings. */
    @Override
    public byte[] asBytes() {
        return originalDataBuffer() == null ? bytesAt(0, length) : dup().asBytes();
    }

    @Override
    public DataBuffer dup() {
        return originalDataBuffer() == null ? parse(asBytes(), count) : of(strings());
    }

    /** Keeps the first {@code newCount} strings, and makes any more of them empty. */
    @Override
    public DataBuffer reallocate(long newCount) {
        if (constant) {
            throw new IllegalStateException("A constant buffer cannot be reallocated");
        }
        List<String> strings = blank(newCount).strings();
        Collections.copy(strings, strings().subList(0, (int) Math.min(count, newCount)));
        load(of(strings).asBytes(), newCount);
        return this;
    }

    @Override
    public void write(DataOutputStream out) throws IOException {
        byte[] bytes = asBytes();
        out.writeUTF(allocationMode.name());
        out.writeLong(bytes.length);
        out.writeUTF(type.name());
        out.write(bytes);
    }

    @Override
    public void read(DataInputStream in, AllocationMode savedMode, long savedLength, DataType savedType) {
        if (savedType != DataType.UTF8) {
            throw notNumbers();
        }
        byte[] bytes;
        try {
            // Grows with what arrives, so a damaged length cannot fill the heap.
            bytes = in.readNBytes(JavaArrays.checkedLength(savedLength));
            if (bytes.length < savedLength) {
                throw new EOFException();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The stream ends or fails within its strings. nd4j-native writes none of them.", e);
        }
        load(bytes, countIn(bytes));
    }

    @Override
    public void pointerIndexerByCurrentType(DataType newType) {
        if (newType != DataType.UTF8) {
            throw notNumbers();
        }
    }

    @Override
    protected DataBuffer create(long newCount) {
        return blank(newCount);
    }

    @Override
    public DataBuffer create(double[] values) {
        throw notNumbers();
    }

    @Override
    public DataBuffer create(float[] values) {
        throw notNumbers();
    }

    @Override
    public DataBuffer create(int[] values) {
        throw notNumbers();
    }

    private static UnsupportedOperationException notNumbers() {
        return new UnsupportedOperationException("A UTF8 buffer holds strings, not numbers");
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Utf8Buffer && strings().equals(((Utf8Buffer) other).strings());
    }

    @Override
    public int hashCode() {
        return strings().hashCode();
    }

    @Override
    public String toString() {
        return strings().toString();
    }
}
