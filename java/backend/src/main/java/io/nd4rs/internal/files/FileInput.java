package io.nd4rs.internal.files;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.Storage;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.io.File;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Arrays that Rust reads. They lie outside any workspace. */
public final class FileInput {
    /** The storage, the type and the order come before the sides. */
    private static final int FIRST_SIDE = 3;

    private FileInput() {}

    public static INDArray npy(File file) {
        return load(() -> Native.npyReadFile(file.getPath()));
    }

    /** Copies the file at a pointer's position. Unless the pointer knows its end, the caller vouches for the file. */
    public static INDArray npy(Pointer file) {
        if (file == null || file.isNull()) {
            throw new IllegalArgumentException("There is no npy file at a null pointer");
        }
        // ND4J's own pointer classes count in any unit. A pointer that owns its memory has a true capacity, even of 0.
        boolean knowsEnd = file.getClass().getPackageName().equals(Pointer.class.getPackageName())
                && (file.capacity() > 0 || new Copy(file).hasOwner());
        long bytes = knowsEnd ? (file.limit() - file.position()) * file.sizeof() : Long.MAX_VALUE;
        INDArray array = load(() -> Native.npyReadMemory(file.address() + file.position() * file.sizeof(), bytes));
        Reference.reachabilityFence(file);
        return array;
    }

    /** Keeps the order of the archive. */
    public static Map<String, INDArray> npz(File file) {
        long archive = Native.npzOpen(file.getPath());
        try {
            Map<String, INDArray> arrays = new LinkedHashMap<>();
            for (int i = 0; i < Native.npzCount(archive); i++) {
                int index = i;
                arrays.put(Native.npzName(archive, index), load(() -> Native.npzRead(archive, index)));
            }
            return arrays;
        } finally {
            Native.npzClose(archive);
        }
    }

    public static Map<String, INDArray> safetensors(File file) {
        return takeNamed(Native.safetensorsRead(file.getPath()));
    }

    /** Takes every array from a handle to named ones, in order, and closes that. */
    public static Map<String, INDArray> takeNamed(long handle) {
        try {
            Map<String, INDArray> arrays = new LinkedHashMap<>();
            for (int i = 0; i < Native.namedCount(handle); i++) {
                int index = i;
                arrays.put(Native.namedName(handle, index), load(() -> Native.namedTake(handle, index)));
            }
            return arrays;
        } finally {
            Native.namedClose(handle);
        }
    }

    public static INDArray table(File file, DataType type) {
        return load(() -> Native.tableRead(file.getPath(), type.toInt()));
    }

    public static INDArray table(File file, DataType type, String separator, int skippedLines) {
        return load(() -> Native.tableReadDelimited(file.getPath(), type.toInt(), separator, skippedLines));
    }

    public static INDArray txt(File file, DataType type) {
        return load(() -> Native.txtRead(file.getPath(), type.toInt()));
    }

    /** Only a subclass may ask whether a pointer has a deallocator. */
    private static final class Copy extends Pointer {
        Copy(Pointer original) {
            super(original);
        }

        boolean hasOwner() {
            return deallocator() != null;
        }
    }

    private static INDArray load(Supplier<long[]> reader) {
        long[][] described = new long[1][];
        Region memory = Region.allOf(Storage.adopt(() -> {
            described[0] = reader.get();
            return described[0][0];
        }));
        long[] words = described[0];
        DataType type = ShapeCache.typeOfCode(words[1]);
        InternedShape shape =
                ShapeCache.dense(type, Arrays.copyOfRange(words, FIRST_SIDE, words.length), (char) words[2]);
        return NativeArrays.over(
                type == DataType.UTF8 ? Utf8Buffer.over(memory, shape.length()) : RustBuffer.over(memory, type), shape);
    }
}
