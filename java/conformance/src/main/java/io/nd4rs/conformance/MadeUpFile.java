package io.nd4rs.conformance;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What a method of {@link ApiWalk} is given to read: an array, in the format that the method's name suggests. */
final class MadeUpFile {
    /** It is in the working folder, which is a temporary one. */
    private static final Path PATH = Path.of("walked");

    private MadeUpFile() {}

    static File missing() {
        try {
            Files.deleteIfExists(PATH);
            return PATH.toFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static File holding(byte[] bytes) {
        try {
            return Files.write(PATH, bytes).toFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] bytesFor(String method, INDArray array) {
        try {
            if (method.contains("Npy")) {
                return Nd4j.toNpyByteArray(array);
            } else if (method.contains("Npz")) {
                return archived(Nd4j.toNpyByteArray(array));
            } else if (method.contains("Txt")) {
                Nd4j.writeTxt(array, PATH.toString());
                return Files.readAllBytes(PATH);
            }
            return method.equals("readNumpy")
                    ? "1 2.5\n-3 4\n".getBytes(StandardCharsets.UTF_8)
                    : Nd4j.toByteArray(array);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** nd4j-native reads only entries that are not compressed. */
    private static byte[] archived(byte[] npy) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(npy);
        ZipEntry entry = new ZipEntry("array.npy");
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(npy.length);
        entry.setCrc(checksum.getValue());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(entry);
            zip.write(npy);
        }
        return bytes.toByteArray();
    }
}
