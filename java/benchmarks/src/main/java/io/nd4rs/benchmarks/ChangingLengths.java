package io.nd4rs.benchmarks;

import io.nd4rs.onnx.OnnxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Times a text model's requests of lengths that it has never met, against the same requests repeated. */
final class ChangingLengths {
    private static final int LONGEST = 512;
    private static final double MOST_COST = 2;
    private static final int REPEATS = 2;

    private ChangingLengths() {}

    static void run(String path) throws IOException {
        ProcessBuilder jvm = Field.jvm(System.getProperty("java.class.path"), ChangingLengths.class);
        jvm.command().add(path);
        try (Contender ours = new Contender("nd4j-rust", false, jvm)) {
            double[] figures = ours.reply();
            Table.printNote(
                    figures[0] > MOST_COST,
                    "a new length costs %.2f of a repeated one; resident %.0f MB after half of %d lengths, and %.0f MB after all",
                    figures[0],
                    figures[1] / 1e6,
                    LONGEST,
                    figures[2] / 1e6);
        }
    }

    /** The worker. Its argument is a model's path, without the ending. */
    public static void main(String[] args) throws IOException {
        List<Integer> lengths = IntStream.rangeClosed(1, LONGEST).boxed().collect(Collectors.toList());
        Collections.shuffle(lengths, new Random(1));
        double fresh = 0;
        double repeated = 0;
        double halfwayBytes = 0;
        try (OnnxModel model = OnnxModel.load(Path.of(args[0] + ".onnx"))) {
            for (int number = 0; number < LONGEST; number++) {
                INDArray ones = Nd4j.ones(DataType.INT64, 1, lengths.get(number));
                Map<String, INDArray> request =
                        model.inputs().stream().collect(Collectors.toMap(input -> input.name(), input -> ones));
                fresh += nanosOf(model, request);
                for (int repeat = 0; repeat < REPEATS; repeat++) {
                    repeated += nanosOf(model, request) / REPEATS;
                }
                halfwayBytes = number == LONGEST / 2 ? Worker.statusBytes("VmRSS") : halfwayBytes;
            }
            Worker.reply(fresh / repeated, halfwayBytes, Worker.statusBytes("VmRSS"));
        }
    }

    private static double nanosOf(OnnxModel model, Map<String, INDArray> request) {
        long start = System.nanoTime();
        model.run(request).values().forEach(INDArray::close);
        return (double) (System.nanoTime() - start);
    }
}
