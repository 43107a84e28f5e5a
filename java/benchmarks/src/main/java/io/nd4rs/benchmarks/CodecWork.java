package io.nd4rs.benchmarks;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The four calls of gradient sharing, on floats of which 1%, at random places, are over the threshold. */
final class CodecWork {
    private static final double SHARE_OVER = 0.01;
    private static final float THRESHOLD = 1e-3f;

    /** Taking the threshold from this leaves it as it was, so every call does the same work and none needs a refill. */
    private static final float LARGE = 1e6f;

    private final int length;

    CodecWork(int length) {
        this.length = length;
    }

    static List<Work> all() {
        CodecWork codecs = new CodecWork(4_000_000);
        return List.of(
                new Work(Group.CODEC, "thresholdEncode", codecs::thresholdEncode),
                new Work(Group.CODEC, "thresholdDecode", codecs::thresholdDecode),
                new Work(Group.CODEC, "bitmapEncode", codecs::bitmapEncode),
                new Work(Group.CODEC, "bitmapDecode", codecs::bitmapDecode));
    }

    private INDArray gradient() {
        SplittableRandom random = new SplittableRandom(1);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            float size = random.nextDouble() < SHARE_OVER ? LARGE : (float) random.nextDouble(THRESHOLD / 2);
            values[i] = Math.copySign(size, (float) random.nextInt());
        }
        return Nd4j.createFromArray(values);
    }

    Supplier<?> thresholdEncode() {
        INDArray gradient = gradient();
        return () -> Nd4j.getExecutioner().thresholdEncode(gradient, THRESHOLD);
    }

    Supplier<?> thresholdDecode() {
        INDArray message = Nd4j.getExecutioner().thresholdEncode(gradient(), THRESHOLD);
        INDArray target = Nd4j.zeros(DataType.FLOAT, length);
        return () -> Nd4j.getExecutioner().thresholdDecode(message, target);
    }

    Supplier<?> bitmapEncode() {
        INDArray gradient = gradient();
        return () -> Nd4j.getExecutioner().bitmapEncode(gradient, THRESHOLD);
    }

    Supplier<?> bitmapDecode() {
        INDArray message = Nd4j.getExecutioner().bitmapEncode(gradient(), THRESHOLD);
        INDArray target = Nd4j.zeros(DataType.FLOAT, length);
        return () -> Nd4j.getExecutioner().bitmapDecode(message, target);
    }
}
