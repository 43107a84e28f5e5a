package io.nd4rs.benchmarks;

import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Times the CUDA path beside PyTorch on the same card, turn about. Every call waits for the GPU. Streaming work is
 * compared with PyTorch's copy of as many bytes as the work must read and write, and the rest with PyTorch's own.
 */
enum GpuBench {
    ADD("add, 2^28", 0.85, 3, () -> {
        INDArray y = vector();
        INDArray x = vector();
        return () -> x.addi(y);
    }),
    SCALE("multiply by a scalar, 2^28", 0.85, 2, () -> {
        INDArray x = vector();
        return () -> x.muli(-1);
    }),
    TANH("tanh, 2^28", 0.85, 2, () -> {
        INDArray x = vector();
        return () -> Transforms.tanh(x, false);
    }),
    SUM("sum, 2^28", 0.85, 1, () -> summing(0, 1)),
    SUM_OF_ROWS("sum of each row, 2^14 x 2^14", 0.85, 1, () -> summing(1)),
    SUM_OF_COLUMNS("sum of each column, 2^14 x 2^14", 0.85, 1, () -> summing(0)),
    THRESHOLD_ENCODE("thresholdEncode, 2^28", 0.6, 1, () -> codecs().thresholdEncode()),
    THRESHOLD_DECODE("thresholdDecode, 2^28", 0.6, 1, () -> codecs().thresholdDecode()),
    BITMAP_ENCODE("bitmapEncode, 2^28", 0.6, 1, () -> codecs().bitmapEncode()),
    BITMAP_DECODE("bitmapDecode, 2^28", 0.6, 1, () -> codecs().bitmapDecode()),
    GEMM_FLOAT("GEMM FLOAT, 8192^3", 0.95, 0, () -> multiplying(DataType.FLOAT)),
    GEMM_HALF("GEMM HALF, 8192^3", 0.95, 0, () -> multiplying(DataType.FLOAT16)),
    LENET("LeNet training step, batch 64", 1, 0, Networks::leNet);

    /** The labels hold for the default. A small side only tries the benchmark itself out. */
    private static final String SIDE_PROPERTY = "gpuBench.side";

    private static final int DEFAULT_SIDE = 1 << 14;

    private final String label;
    private final double target;

    /** How often the work streams an array through the GPU, or 0 if it does not stream. */
    private final int passes;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Supplier<Supplier<?>> setUp;

    GpuBench(String label, double target, int passes, Supplier<Supplier<?>> setUp) {
        this.label = label;
        this.target = target;
        this.passes = passes;
        this.setUp = setUp;
    }

    private static int side() {
        return Integer.getInteger(SIDE_PROPERTY, DEFAULT_SIDE);
    }

    private static INDArray vector() {
        return Nd4j.rand(DataType.FLOAT, (long) side() * side());
    }

    private static CodecWork codecs() {
        return new CodecWork(side() * side());
    }

    private static Supplier<?> summing(int... axes) {
        INDArray x = vector().reshape(side(), side());
        INDArray sums = x.sum(axes);
        return () -> x.sum(sums, axes);
    }

    private static Supplier<?> multiplying(DataType type) {
        long side = side() / 2;
        INDArray a = Nd4j.randn(type, side, side);
        INDArray b = Nd4j.randn(type, side, side);
        INDArray c = Nd4j.create(type, new long[] {side, side}, 'f');
        return () -> a.mmuli(b, c);
    }

    /** With no arguments it runs all the work. With the name of one kind it is that kind's worker. */
    public static void main(String[] args) throws IOException {
        if (args.length == 1) {
            Supplier<?> call = valueOf(args[0]).setUp.get();
            Worker.serve(() -> {
                Object result = call.get();
                Nd4jRust.synchronize();
                return result;
            });
        }
        if (Nd4jRust.gpuCount() == 0) {
            throw new IllegalStateException("This benchmark needs -Dnd4rs.device=cuda");
        }
        System.out.println(Nd4jRust.banner() + (side() == DEFAULT_SIDE ? "" : "; A TRIAL WITH SIDE " + side()));
        Table.printHeading("PyTorch");
        for (GpuBench work : values()) {
            work.race();
        }
    }

    private void race() throws IOException {
        String peerWork = passes > 0 ? "copy" : name().toLowerCase(Locale.ROOT);
        // A copy reads and writes each of its elements.
        long size = passes > 0 ? (long) side() * side() * passes / 2 : side() / 2;
        List<Contender> contenders = new ArrayList<>();
        try {
            contenders.add(start(
                    Contender.JAVA,
                    "-Dnd4rs.device=cuda",
                    "-D" + SIDE_PROPERTY + "=" + side(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    GpuBench.class.getName(),
                    name()));
            contenders.add(start("python3", System.getProperty("torch.worker"), peerWork, Long.toString(size)));
            double[][] times = Race.from(contenders);
            Table.printRow(label, target, times[0], times[1], passes > 0 ? "a copy of as many bytes" : "the same");
        } finally {
            contenders.forEach(Contender::close);
        }
    }

    private static Contender start(String... command) throws IOException {
        return new Contender(command[0], false, new ProcessBuilder(command));
    }
}
