package io.nd4rs.conformance;

import static io.nd4rs.conformance.Suite.ALL_TYPES;
import static io.nd4rs.conformance.Suite.FLOATS;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.compression.DecodeBitmap;
import org.nd4j.linalg.api.ops.compression.DecodeThreshold;
import org.nd4j.linalg.api.ops.compression.EncodeBitmap;
import org.nd4j.linalg.api.ops.compression.EncodeThreshold;
import org.nd4j.linalg.factory.Nd4j;

/** Messages and payloads. Results are text, so that they must be equal to the bit and not only to a tolerance. */
final class CodecCases {
    private static final float[] EDGES = {
        0f, -0f, 0.3f, -0.3f, 0.15f, -0.15f, 0.1f, -0.1f, Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY
    };

    private CodecCases() {}

    static void addTo(Suite suite) {
        for (double threshold : new double[] {2, 0.3, 0, -1}) {
            suite.op("threshold message at " + threshold, FLOATS, in -> byThreshold(in.any(5, 29), threshold, 1000));
            suite.op("bitmap message at " + threshold, FLOATS, in -> byBitmap(in.any(5, 29), threshold));
        }
        suite.op("threshold message with a boundary", FLOATS, in -> byThreshold(in.any(), 1, 5));
        suite.op("threshold message by ops", FLOATS, in -> byThresholdOps(in.any()));
        suite.op("bitmap message by ops", FLOATS, in -> byBitmapOps(in.any(4, 8)));
        for (DataType type : FLOATS) {
            for (double threshold : new double[] {0.3, 0.1, 1e-3, 0}) {
                suite.program(
                        "messages of noise in " + type + " at " + threshold,
                        0,
                        () -> List.of(byThreshold(noise(type), threshold, 5000), byBitmap(noise(type), threshold)));
            }
        }
        suite.program("messages of a permuted array", 0, () -> {
            INDArray values = noise(DataType.FLOAT).reshape(10, 20, 15).permute(1, 2, 0);
            return List.of(byThreshold(values, 0.3, 5000), byBitmap(values, 0.3));
        });
        suite.op("GZIP", ALL_TYPES, in -> {
            INDArray compressed = Nd4j.getCompressor().compress(in.exactly(3, 11), "GZIP");
            return List.of(payload(compressed.data()), Nd4j.getCompressor().decompress(compressed));
        });
        suite.program("THRESHOLD", 0, () -> {
            INDArray values = noise(DataType.FLOAT);
            INDArray compressed = Nd4j.getCompressor().compress(values, "THRESHOLD");
            return List.of(
                    payload(compressed.data()),
                    exactly(values),
                    exactly(Nd4j.getCompressor().decompress(compressed)));
        });
        for (DataTypeEx format : List.of(DataTypeEx.FLOAT16, DataTypeEx.INT8, DataTypeEx.INT16)) {
            suite.program("convertDataEx to " + format, 0, () -> {
                // The peer's integers wrap, so they get only numbers that fit.
                INDArray values = format == DataTypeEx.FLOAT16
                        ? noise(DataType.FLOAT).muli(1e5)
                        : Nd4j.linspace(DataType.FLOAT, -127.75, 0.25, 1020);
                DataBuffer codes = Nd4j.getNDArrayFactory().convertDataEx(DataTypeEx.FLOAT, values.data(), format);
                DataBuffer restored = Nd4j.getNDArrayFactory().convertDataEx(format, codes, DataTypeEx.FLOAT);
                return List.of(payload(codes), Arrays.toString(restored.asFloat()));
            });
        }
    }

    private static INDArray noise(DataType type) {
        Random random = new Random(1);
        float[] values = Arrays.copyOf(EDGES, 3000);
        for (int i = EDGES.length; i < values.length; i++) {
            values[i] = (float) random.nextGaussian() * 0.3f;
        }
        return Nd4j.createFromArray(values).castTo(type);
    }

    private static String exactly(INDArray array) {
        return array.isEmpty() ? "" : Arrays.toString(array.dup('c').data().asDouble());
    }

    private static String payload(DataBuffer compressed) {
        ByteBuffer buffer = compressed.addressPointer().asByteBuffer();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return Arrays.toString(bytes);
    }

    /** Returns the words, the residual, and the residual with the words added again. */
    private static List<Object> byThreshold(INDArray values, double threshold, int boundary) {
        INDArray words = Nd4j.getExecutioner().thresholdEncode(values, threshold, boundary);
        if (words == null) {
            return List.of("no message", exactly(values));
        }
        return List.of(words, exactly(values), exactly(Nd4j.getExecutioner().thresholdDecode(words, values)));
    }

    private static List<Object> byBitmap(INDArray values, double threshold) {
        INDArray words = Nd4j.zeros(DataType.INT32, values.length() / 16 + 5);
        long count = Nd4j.getExecutioner().bitmapEncode(values, words, threshold);
        return List.of(
                count, words, exactly(values), exactly(Nd4j.getExecutioner().bitmapDecode(words, values)));
    }

    private static List<Object> byThresholdOps(INDArray values) {
        INDArray words = Nd4j.exec(new EncodeThreshold(values, 1.5f))[1];
        return List.of(words, exactly(values), exactly(Nd4j.exec(new DecodeThreshold(words, values))[0]));
    }

    private static List<Object> byBitmapOps(INDArray values) {
        INDArray[] outputs = Nd4j.exec(new EncodeBitmap(values, 1.5f));
        return List.of(
                outputs[1], outputs[2], exactly(values), exactly(Nd4j.exec(new DecodeBitmap(outputs[1], values))[0]));
    }
}
