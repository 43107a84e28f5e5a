package io.nd4rs.benchmarks;

import java.util.Random;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The four calls of gradient sharing, on 4 million floats of which 1%, at random places, are over the threshold. */
final class CodecWork {
    private static final int LENGTH = 4_000_000;
    private static final double SHARE_OVER = 0.01;
    private static final float THRESHOLD = 1e-3f;

    /** Taking the threshold from this leaves it as it was, so every call does the same work and none needs a refill. */
    private static final float LARGE = 1e6f;

    private CodecWork() {}

    private static INDArray gradient() {
        Random random = new Random(1);
        float[] values = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            float size = random.nextDouble() < SHARE_OVER ? LARGE : random.nextFloat() * THRESHOLD / 2;
            values[i] = random.nextBoolean() ? size : -size;
        }
        return Nd4j.createFromArray(values);
    }

    static Supplier<?> thresholdEncode() {
        INDArray gradient = gradient();
        return () -> Nd4j.getExecutioner().thresholdEncode(gradient, THRESHOLD);
    }

    static Supplier<?> thresholdDecode() {
        INDArray message = Nd4j.getExecutioner().thresholdEncode(gradient(), THRESHOLD);
        INDArray target = Nd4j.zeros(DataType.FLOAT, LENGTH);
        return () -> Nd4j.getExecutioner().thresholdDecode(message, target);
    }

    static Supplier<?> bitmapEncode() {
        INDArray gradient = gradient();
        return () -> Nd4j.getExecutioner().bitmapEncode(gradient, THRESHOLD);
    }

    static Supplier<?> bitmapDecode() {
        INDArray message = Nd4j.getExecutioner().bitmapEncode(gradient(), THRESHOLD);
        INDArray target = Nd4j.zeros(DataType.FLOAT, LENGTH);
        return () -> Nd4j.getExecutioner().bitmapDecode(message, target);
    }
}
