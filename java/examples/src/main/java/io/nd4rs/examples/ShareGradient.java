package io.nd4rs.examples;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Locale;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.ThresholdCompression;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Sends a gradient as a series of small messages. Each carries one threshold's worth of every element that is large
 * enough; the sender keeps the rest, so nothing is lost, only late.
 */
public final class ShareGradient {
    private static final int LENGTH = 1_000_000;
    private static final double THRESHOLD = 1e-3;

    /** The word of a message that names its format. */
    private static final int FORMAT_WORD = 3;

    /** A bitmap takes one word for this many elements, and a threshold message one for each that it lists. */
    private static final int ELEMENTS_PER_BITMAP_WORD = 16;

    private ShareGradient() {}

    /** Takes a message out of {@code residual}, and returns its bytes, or null if too little is left to send. */
    static byte[] encode(INDArray residual, double threshold, boolean asBitmap) throws IOException {
        INDArray message = asBitmap
                ? Nd4j.getExecutioner().bitmapEncode(residual, threshold)
                : Nd4j.getExecutioner().thresholdEncode(residual, threshold);
        if (message == null) {
            return null;
        }
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        Nd4j.write(wire, message);
        return wire.toByteArray();
    }

    /** Adds a message of either format to {@code sum}. */
    static void decode(byte[] wire, INDArray sum) {
        INDArray message = Nd4j.read(new ByteArrayInputStream(wire));
        if (message.getInt(FORMAT_WORD) == ThresholdCompression.BITMAP_ENCODING) {
            Nd4j.getExecutioner().bitmapDecode(message, sum);
        } else {
            Nd4j.getExecutioner().thresholdDecode(message, sum);
        }
    }

    /** Moves all that it can from {@code residual} to {@code received}, and returns the bytes that this took. */
    static long send(INDArray residual, INDArray received, double threshold) throws IOException {
        long bytes = 0;
        while (true) {
            long large =
                    residual.gte(threshold).castTo(DataType.INT32).sumNumber().longValue()
                            + residual.lte(-threshold)
                                    .castTo(DataType.INT32)
                                    .sumNumber()
                                    .longValue();
            byte[] wire = encode(residual, threshold, large > residual.length() / ELEMENTS_PER_BITMAP_WORD);
            if (wire == null) {
                return bytes;
            }
            decode(wire, received);
            bytes += wire.length;
        }
    }

    public static void main(String[] args) throws IOException {
        Nd4j.getRandom().setSeed(1);
        INDArray gradient = Nd4j.randn(DataType.FLOAT, LENGTH).muli(THRESHOLD);
        INDArray residual = gradient.dup();
        INDArray received = Nd4j.zeros(DataType.FLOAT, LENGTH);
        long bytes = send(residual, received, THRESHOLD);
        System.out.printf(Locale.ROOT, "Sent %,d bytes for a gradient of %,d.%n", bytes, LENGTH * Float.BYTES);
        System.out.printf(
                Locale.ROOT,
                "Received plus residual differs from the gradient by at most %.1e.%n",
                received.add(residual).subi(gradient).amaxNumber().doubleValue());
    }
}
