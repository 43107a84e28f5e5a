package io.nd4rs.benchmarks;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** One row of {@link GpuBench}. */
final class GpuWork {
    private static final int SIDE = 1 << 14;
    private static final int LENGTH = SIDE * SIDE;
    private static final long[] IMAGES = {256, 256, 64, 64};
    private static final int GEMM_SIDE = 8192;

    private static final double STREAMING_TARGET = 0.85;
    private static final double CODEC_TARGET = 0.6;
    private static final double GEMM_TARGET = 0.95;

    final String label;
    final double target;
    final Supplier<Supplier<?>> setUp;

    /** The ways that PyTorch has to do as much, as torch_gpu_worker.py names them. The quickest counts. */
    final List<String> rivals;

    /** Whether both sides may multiply in TF32. */
    final boolean usesTf32;

    private GpuWork(String label, double target, boolean usesTf32, Supplier<Supplier<?>> setUp, List<String> rivals) {
        this.label = label + (usesTf32 ? ", TF32" : "");
        this.target = target;
        this.usesTf32 = usesTf32;
        this.setUp = setUp;
        this.rivals = rivals;
    }

    static List<GpuWork> all() {
        return List.of(
                streaming("add", 3, x -> adding(x, x.dup())),
                streaming("multiply by a scalar", 2, x -> () -> x.muli(-1)),
                streaming("tanh", 2, x -> () -> Transforms.tanh(x, false)),
                streaming("add a row", 2, x -> adding(square(x), Nd4j.rand(1, SIDE))),
                streaming("add a column", 2, x -> adding(square(x), Nd4j.rand(SIDE, 1))),
                streaming("add HALF", 1.5, x -> adding(x.castTo(DataType.FLOAT16), x.castTo(DataType.FLOAT16))),
                streaming("transposed copy", 2, x -> copying(square(x).transpose())),
                streaming("sum", 1, x -> summing(square(x), 0, 1)),
                streaming("sum of each row", 1, x -> summing(square(x), 1)),
                streaming("sum of each column", 1, x -> summing(square(x), 0)),
                streaming(
                        "mean of each channel", 1, x -> () -> x.reshape(IMAGES).mean(0, 2, 3)),
                streaming("argMax", 1, x -> () -> x.argMax()),
                streaming("softmax of 1,024", 2, x -> softmax(x.reshape(-1, 1024))),
                streaming("softmax of all", 3, x -> softmax(x.reshape(1, -1))),
                streaming("max pooling 2 x 2", 1.25, x -> pooling(x.reshape(IMAGES))),
                codec("thresholdEncode", CodecWork::thresholdEncode),
                codec("thresholdDecode", CodecWork::thresholdDecode),
                codec("bitmapEncode", CodecWork::bitmapEncode),
                codec("bitmapDecode", CodecWork::bitmapDecode),
                product(DataType.FLOAT, "float32", false),
                product(DataType.FLOAT16, "float16", false),
                product(DataType.FLOAT, "float32", true),
                new GpuWork("LeNet training, batch 64", 1, false, Networks::leNet, List.of("lenet")),
                training("LSTM-256", 32, Double.NaN, false),
                training("ResNet50", 64, 1, false),
                training("ResNet50", 64, 1, true));
    }

    /** Work on 2^28 floats, which must read and write so many times their bytes. */
    private static GpuWork streaming(String label, double passes, Function<INDArray, Supplier<?>> setUp) {
        Supplier<Supplier<?>> onFloats = () -> setUp.apply(Nd4j.rand(DataType.FLOAT, LENGTH));
        return new GpuWork(label, STREAMING_TARGET, false, onFloats, copyOf(passes));
    }

    private static GpuWork codec(String label, Function<CodecWork, Supplier<?>> setUp) {
        return new GpuWork(label, CODEC_TARGET, false, () -> setUp.apply(new CodecWork(LENGTH)), copyOf(1));
    }

    /** A copy makes two passes. */
    private static List<String> copyOf(double passes) {
        return List.of("copy " + (long) (LENGTH * passes / 2));
    }

    private static GpuWork product(DataType type, String torchType, boolean usesTf32) {
        Supplier<Supplier<?>> setUp = () -> {
            INDArray a = Nd4j.randn(type, GEMM_SIDE, GEMM_SIDE);
            INDArray b = Nd4j.randn(type, GEMM_SIDE, GEMM_SIDE);
            INDArray c = Nd4j.create(type, a.shape(), 'f');
            return () -> a.mmuli(b, c);
        };
        String rival = "gemm " + GEMM_SIDE + " " + torchType;
        return new GpuWork("GEMM " + type + ", 8192^3", GEMM_TARGET, usesTf32, setUp, List.of(rival));
    }

    private static GpuWork training(String architecture, int rows, double target, boolean usesTf32) {
        RealModel model = RealModel.named(architecture, true, rows);
        List<String> rivals = Stream.of("contiguous", "channels_last")
                .limit(model.takesImages() ? 2 : 1)
                .map(layout -> "training " + architecture + " " + rows + " " + layout)
                .collect(Collectors.toList());
        return new GpuWork(model.title(), target, usesTf32, model.work.setUp, rivals);
    }

    private static INDArray square(INDArray x) {
        return x.reshape(SIDE, SIDE);
    }

    private static Supplier<?> adding(INDArray x, INDArray y) {
        return () -> x.addi(y);
    }

    private static Supplier<?> copying(INDArray x) {
        INDArray copy = Nd4j.createUninitialized(x.dataType(), x.shape(), 'c');
        return () -> copy.assign(x);
    }

    private static Supplier<?> summing(INDArray x, int... axes) {
        INDArray sums = x.sum(axes);
        return () -> x.sum(sums, axes);
    }

    private static Supplier<?> softmax(INDArray x) {
        INDArray shares = x.ulike();
        return () -> Nd4j.exec(new SoftMax(x, shares, 1));
    }

    private static Supplier<?> pooling(INDArray images) {
        INDArray pooled = Nd4j.create(DataType.FLOAT, IMAGES[0], IMAGES[1], IMAGES[2] / 2, IMAGES[3] / 2);
        // The kernel, the stride, the padding and the dilation, each for both sides, and then three modes.
        return () -> Nd4j.exec(DynamicCustomOp.builder("maxpool2d")
                .addInputs(images)
                .addOutputs(pooled)
                .addIntegerArguments(2, 2, 2, 2, 0, 0, 1, 1, 0, 0, 0)
                .build());
    }
}
