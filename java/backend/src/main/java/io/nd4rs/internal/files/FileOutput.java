package io.nd4rs.internal.files;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.exec.NativeArray;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.memory.Storage;
import io.nd4rs.internal.shape.InternedShape;
import java.io.File;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.BytePointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** Arrays that Rust writes. An array that cannot be written is refused before its file is touched. */
public final class FileOutput {
    private FileOutput() {}

    /** Returns a pointer to exactly the bytes of an npy file, which last while it is reachable. */
    public static BytePointer npy(INDArray array) {
        Storage[] file = new Storage[1];
        lendToNumpy(List.of(array), words -> file[0] = Storage.adopt(() -> Native.npyWriteMemory(words)));
        return new BytePointer(Region.allOf(file[0]).lend(0, file[0].bytes()));
    }

    public static void npy(INDArray array, File file) {
        lendToNumpy(List.of(array), words -> Native.npyWriteFile(file.getPath(), words));
    }

    public static void npz(Map<String, INDArray> arrays, File file, boolean compressed) {
        String names = namesOf(arrays);
        lendToNumpy(arrays.values(), words -> Native.npzWrite(file.getPath(), names, words, compressed));
    }

    /** With a limit of 0 the file has the arrays, and otherwise it is the index of their shards. */
    public static void safetensors(Map<String, INDArray> arrays, File file, long shardBytes) {
        String names = namesOf(arrays);
        if (arrays.values().stream().anyMatch(INDArray::isS)) {
            throw new IllegalArgumentException("safetensors has no strings");
        }
        lend(arrays.values(), words -> Native.safetensorsWrite(file.getPath(), names, words, shardBytes));
    }

    /** Each ends with a zero character. */
    private static String namesOf(Map<String, INDArray> arrays) {
        StringBuilder names = new StringBuilder();
        for (String name : arrays.keySet()) {
            if (name.indexOf('\0') >= 0) {
                throw new IllegalArgumentException("The name of an array cannot hold a zero character");
            }
            names.append(name).append('\0');
        }
        return names.toString();
    }

    private static void lendToNumpy(Collection<INDArray> arrays, Consumer<long[]> writer) {
        List<INDArray> plain = arrays.stream().map(FileOutput::writable).collect(Collectors.toList());
        if (plain.stream().anyMatch(array -> array.dataType() == DataType.BFLOAT16)) {
            throw new IllegalArgumentException("NumPy has no BFLOAT16: cast the array to FLOAT first");
        }
        lend(plain, writer);
    }

    /** Describes arrays as Rust wants them, and keeps every handle's owner reachable meanwhile. */
    public static void lend(Collection<INDArray> arrays, Consumer<long[]> borrower) {
        List<Object> owners = new ArrayList<>();
        LongStream.Builder words = LongStream.builder();
        for (INDArray given : arrays) {
            INDArray plain = writable(given);
            NativeArray array = (NativeArray) (plain.isS() && !plain.isEmpty() ? plain.dup('c') : plain);
            InternedShape shape = array.internedShape();
            DataBuffer data = array.isEmpty() ? Nd4j.createBuffer(shape.type(), 0, true, null) : array.data();
            RustBuffer bytes = RustBuffer.bytesOf(data);
            Region memory = bytes.region();
            words.add(memory.storage().handle())
                    .add(memory.offset() + bytes.offset())
                    .add(bytes.length())
                    .add(shape.handle());
            owners.add(memory);
            owners.add(shape);
        }
        borrower.accept(words.build().toArray());
        Reference.reachabilityFence(owners);
    }

    private static INDArray writable(INDArray given) {
        WorkspaceUtils.assertValidArray(given, "Cannot use INDArray");
        return given.isCompressed() ? Nd4j.getCompressor().decompress(given) : given;
    }
}
