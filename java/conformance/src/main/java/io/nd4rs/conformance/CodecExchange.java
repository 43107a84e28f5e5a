package io.nd4rs.conformance;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** One side of an exchange of files between two backends. The gradient is long enough for both to use threads. */
public final class CodecExchange {
    static final List<String> FORMATS = List.of("threshold", "bitmap", "GZIP");

    private static final int LENGTH = 300_007;
    private static final double THRESHOLD = 1.7;

    private CodecExchange() {}

    static INDArray encode(String format, DataType type) {
        INDArray gradient = Nd4j.createFromArray(new Random(1)
                        .doubles(LENGTH, -2, 2)
                        .map(x -> Math.rint(x * 64) / 64)
                        .toArray())
                .castTo(type);
        switch (format) {
            case "threshold":
                return Nd4j.getExecutioner().thresholdEncode(gradient, THRESHOLD);
            case "bitmap":
                return Nd4j.getExecutioner().bitmapEncode(gradient, THRESHOLD);
            default:
                // ND4J writes a compressed array a byte at a time.
                return Nd4j.getCompressor().compress(gradient.get(NDArrayIndex.interval(0, 999)), format);
        }
    }

    static INDArray decode(String format, DataType type, INDArray encoded) {
        switch (format) {
            case "threshold":
                return Nd4j.getExecutioner().thresholdDecode(encoded, Nd4j.zeros(type, LENGTH));
            case "bitmap":
                return Nd4j.getExecutioner().bitmapDecode(encoded, Nd4j.zeros(type, LENGTH));
            default:
                return Nd4j.getCompressor().decompress(encoded);
        }
    }

    static Path file(Path folder, String what, String format, DataType type) {
        return folder.resolve(what + "-" + format + "-" + type);
    }

    static INDArray read(Path file) throws IOException {
        return Nd4j.read(new ByteArrayInputStream(Files.readAllBytes(file)));
    }

    static void write(Path file, INDArray array) throws IOException {
        Nd4j.write(new BufferedOutputStream(Files.newOutputStream(file)), array);
    }

    /** Plays nd4j-native's side in the given folder: decodes what it was sent, and encodes the same gradient. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        System.out.println(Nd4j.getBackend().getClass().getSimpleName());
        for (String format : FORMATS) {
            for (DataType type : Suite.FLOATS) {
                write(
                        file(folder, "decoded", format, type),
                        decode(format, type, read(file(folder, "sent", format, type))));
                write(file(folder, "encoded", format, type), encode(format, type));
            }
        }
        System.exit(0);
    }
}
