package io.nd4rs.internal.buffer;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Bandwidth;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.Storage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;

/** The buffer of every numeric type and BOOL. This class makes them and moves their contents in bulk, through Rust. */
public final class RustBuffer extends RegionBuffer {
    private static final long serialVersionUID = 1;

    private RustBuffer() {}

    /** Allocates in {@code workspace}, or outside any if that is null. */
    public static RustBuffer allocate(DataType type, long length, boolean zeroed, MemoryWorkspace workspace) {
        requireNumbers(type);
        RustBuffer buffer = new RustBuffer();
        buffer.allocateRoot(type, length, zeroed, workspace);
        return buffer;
    }

    private static void requireNumbers(DataType type) {
        if (type == DataType.UTF8) {
            throw new IllegalArgumentException("Numbers cannot become UTF8. Use Nd4j.create(String...).");
        }
    }

    /** Copies a primitive array of any kind, converting it to {@code type}. */
    public static RustBuffer copyOf(Object values, DataType type, MemoryWorkspace workspace) {
        RustBuffer buffer = allocate(type, Array.getLength(values), false, workspace);
        buffer.fillFrom(values);
        return buffer;
    }

    public static RustBuffer over(Region region, DataType type) {
        requireNumbers(type);
        RustBuffer buffer = new RustBuffer();
        buffer.becomeRoot(type, region.bytes() / Elements.width(type), region, null);
        return buffer;
    }

    /** Wraps the memory at a pointer's position without a copy. Unless it has a capacity, the caller vouches for the length. */
    public static RustBuffer borrow(Pointer pointer, DataType type, long length) {
        if (pointer == null || pointer.isNull() || length < 0) {
            throw new IllegalArgumentException("Cannot wrap " + length + " elements at " + pointer);
        }
        long bytes = Math.multiplyExact(length, Elements.width(type));
        if (bytes > Pointers.bytesLeft(pointer)) {
            throw new IllegalArgumentException("A pointer with " + Pointers.bytesLeft(pointer)
                    + " bytes left does not hold " + length + " " + type + "s");
        }
        long address = pointer.address() + pointer.position() * pointer.sizeof();
        return over(Region.allOf(Storage.borrow(address, bytes, pointer)), type);
    }

    /** Returns a buffer that ND4J passed, which must be one of ours and not compressed. */
    public static RustBuffer of(DataBuffer buffer) {
        if (buffer instanceof RustBuffer) {
            return (RustBuffer) buffer;
        }
        throw new IllegalArgumentException("A numeric buffer of this backend is needed, not "
                + (buffer == null ? "null" : "a " + buffer.getClass().getSimpleName()));
    }

    /** Returns the bytes of a buffer, compressed or not, as a BYTE buffer that shares them. */
    public static RustBuffer bytesOf(DataBuffer buffer) {
        if (buffer.dataType() == DataType.COMPRESSED) {
            Pointer payload = buffer.addressPointer();
            return borrow(payload, DataType.INT8, (payload.capacity() - payload.position()) * payload.sizeof());
        }
        RustBuffer bytes = new RustBuffer();
        RegionBuffer whole = own(buffer);
        bytes.becomeView(whole, DataType.INT8, whole.firstByte(), whole.length() * whole.getElementSize());
        return bytes;
    }

    @Override
    public RustBuffer view(long start, long count) {
        RustBuffer view = new RustBuffer();
        view.becomeView(this, type, start, count);
        return view;
    }

    /** Returns the place in its storage of element {@code start}, after checking that {@code count} follow it. */
    private long storageOffset(Region memory, long start, long count) {
        if (start < 0 || count > length - start || (offset + start + count) * elementSize > memory.bytes()) {
            throw new IllegalArgumentException(count + " elements from " + start + " do not fit a buffer of " + length);
        }
        return memory.offset() + (offset + start) * elementSize;
    }

    /** Copies between {@code count} elements from {@code start} and the beginning of a primitive array. */
    public void exchange(long start, Object values, int count, boolean intoBuffer) {
        int intent = intoBuffer ? Native.OVERWRITE : Native.READ;
        Region memory = regionFor(intent);
        long started = Bandwidth.start();
        Native.storageExchange(
                memory.storage().handle(),
                storageOffset(memory, start, count),
                type.toInt(),
                count,
                intent,
                values,
                JavaArrays.typeOf(values).toInt());
        Reference.reachabilityFence(memory);
        Bandwidth.copied(started, (long) count * elementSize);
    }

    private void fillFrom(Object values) {
        exchange(0, values, Array.getLength(values), true);
    }

    private <T> T toArray(T values) {
        exchange(0, values, Array.getLength(values), false);
        return values;
    }

    /** Copies all of {@code source} to the start of this buffer, converting it. */
    public void copyFrom(RustBuffer source) {
        copy(source, source.length, 0, source.length);
    }

    /** Fills {@code count} elements from {@code start} with as many from {@code source}, or with its first one. */
    private void copy(RustBuffer source, long sourceCount, long start, long count) {
        Region from = source.region();
        Region to = regionFor(Native.OVERWRITE);
        long started = Bandwidth.start();
        Runnable copy = () -> Native.storageCopy(
                Devices.current(),
                from.storage().handle(),
                source.storageOffset(from, 0, sourceCount),
                source.type.toInt(),
                sourceCount,
                to.storage().handle(),
                storageOffset(to, start, count),
                type.toInt(),
                count);
        try {
            copy.run();
        } catch (DeviceFullError full) {
            full.retry(copy);
        }
        Reference.reachabilityFence(from);
        Reference.reachabilityFence(to);
        Bandwidth.copied(started, count * elementSize);
    }

    @Override
    public void setData(float[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(double[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(long[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(int[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(short[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(byte[] values) {
        fillFrom(values);
    }

    @Override
    public void setData(boolean[] values) {
        fillFrom(values);
    }

    @Override
    public float[] asFloat() {
        return toArray(new float[JavaArrays.checkedLength(length)]);
    }

    @Override
    public double[] asDouble() {
        return toArray(new double[JavaArrays.checkedLength(length)]);
    }

    @Override
    public long[] asLong() {
        return toArray(new long[JavaArrays.checkedLength(length)]);
    }

    @Override
    public int[] asInt() {
        return toArray(new int[JavaArrays.checkedLength(length)]);
    }

    /** Returns the elements in big-endian order. */
    @Override
    public byte[] asBytes() {
        RustBuffer bytes = bytesOf(this);
        return BigEndian.reordered(bytes.toArray(new byte[JavaArrays.checkedLength(bytes.length)]), elementSize);
    }

    @Override
    public void assign(DataBuffer source) {
        if (source.length() != length) {
            throw new IllegalArgumentException("Cannot assign " + source.length() + " elements to " + length);
        }
        copyFrom(of(source));
    }

    @Override
    public void assign(Number value, long start) {
        RustBuffer one = allocate(type, 1, false, null);
        if (value instanceof Long || value instanceof Integer) {
            one.put(0, value.longValue());
        } else {
            one.put(0, value.doubleValue());
        }
        copy(one, 1, start, Math.max(0, length - start));
    }

    /** The base class passes integers through doubles, here and in the next two methods. */
    @Override
    public void copyAtStride(
            DataBuffer source, long count, long stride, long sourceStride, long start, long sourceStart) {
        for (long i = 0; i < count; i++) {
            copyElement(source, sourceStart + i * sourceStride, start + i * stride);
        }
    }

    @Override
    public void assign(long[] starts, long[] strides, long count, DataBuffer... sources) {
        if (starts.length != sources.length || strides.length != sources.length) {
            throw new IllegalArgumentException(
                    "Each of " + sources.length + " buffers needs one offset and one stride");
        }
        long filled = 0;
        for (int i = 0; i < sources.length; i++) {
            for (long at = starts[i]; at < sources[i].length(); at += strides[i]) {
                copyElement(sources[i], at, filled++);
            }
        }
        if (filled != count) {
            throw new IllegalArgumentException("The offsets and strides give " + filled + " elements, not " + count);
        }
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof DataBuffer) || ((DataBuffer) other).length() != length) {
            return false;
        }
        DataBuffer that = (DataBuffer) other;
        boolean areIntegers = type.isIntType() && that.dataType().isIntType();
        return LongStream.range(0, length)
                .allMatch(i -> areIntegers ? getLong(i) == that.getLong(i) : isNear(getDouble(i), that.getDouble(i)));
    }

    /** The tolerance is the base class's, for which NaN equals every number. */
    private static boolean isNear(double x, double y) {
        return Double.compare(x, y) == 0 || Math.abs(x - y) <= 1e-12;
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }

    private void copyElement(DataBuffer source, long from, long to) {
        if (type.isIntType() && source.dataType().isIntType()) {
            put(to, source.getLong(from));
        } else {
            put(to, source.getDouble(from));
        }
    }

    @Override
    public DataBuffer dup() {
        RustBuffer copy = allocate(type, length, false, null);
        copy.copyFrom(this);
        return copy;
    }

    /** Keeps what fits and zeroes the rest. Views of a root follow it; a view that is reallocated becomes a root. */
    @Override
    public DataBuffer reallocate(long newLength) {
        if (constant) {
            throw new IllegalStateException("A constant buffer cannot be reallocated");
        }
        RustBuffer resized = allocate(type, newLength, true, outlivedWorkspace() == null ? getParentWorkspace() : null);
        long kept = Math.min(length, newLength);
        resized.copy(this, kept, 0, kept);
        becomeRoot(type, newLength, resized.region(), resized.parentWorkspace);
        return this;
    }

    @Override
    protected DataBuffer create(long newLength) {
        return allocate(type, newLength, true, null);
    }

    @Override
    public DataBuffer create(double[] values) {
        return copyOf(values, type, null);
    }

    @Override
    public DataBuffer create(float[] values) {
        return copyOf(values, type, null);
    }

    @Override
    public DataBuffer create(int[] values) {
        return copyOf(values, type, null);
    }

    @Override
    public void write(DataOutputStream out) throws IOException {
        out.writeUTF(allocationMode.name());
        out.writeLong(length);
        out.writeUTF(type.name());
        BigEndian.write(this, out);
    }

    @Override
    public void read(DataInputStream in, AllocationMode savedMode, long savedLength, DataType savedType) {
        requireNumbers(savedType);
        RustBuffer saved = allocate(savedType, savedLength, false, null);
        try {
            BigEndian.read(in, saved);
        } catch (IOException e) {
            throw new UncheckedIOException("The stream ends or fails within " + savedLength + " " + savedType + "s", e);
        }
        if (hasMemory() && savedType == type && savedLength == length) {
            copyFrom(saved);
            saved.close();
        } else {
            becomeRoot(savedType, savedLength, saved.region(), null);
        }
    }

    /** Gives this buffer new, zeroed memory of the given type, unless it has that type already. */
    @Override
    public void pointerIndexerByCurrentType(DataType newType) {
        requireNumbers(newType);
        if (!hasMemory() || newType != type) {
            allocateRoot(newType, length, true, null);
        }
    }

    /** Returns the workspace in which ND4J wants new arrays on this thread, if any. */
    public static MemoryWorkspace currentWorkspace() {
        return Nd4j.getMemoryManager().getCurrentWorkspace();
    }
}
