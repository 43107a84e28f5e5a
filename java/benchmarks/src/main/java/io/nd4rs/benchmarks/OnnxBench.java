package io.nd4rs.benchmarks;

import io.nd4rs.ArrayFiles;
import io.nd4rs.onnx.OnnxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Races pretrained models against onnxruntime, on the files of export_models.py. Each side has a fresh process. */
public final class OnnxBench {
    static final List<String> MODELS = List.of(
            "MiniLM-1x16",
            "MiniLM-8x128",
            "MiniLM-int8-8x128",
            "ResNet-50",
            "ViT-base",
            "BERT-base",
            "distilgpt2",
            "Whisper-tiny");

    private static final String GROUP = "onnx ";
    private static final double TARGET = 1;
    private static final double FLOOR = 0.8;
    private static final int LOADINGS = 3;

    private OnnxBench() {}

    /** The models take a gigabyte, so only a filter that has "onnx" in it picks any. */
    static List<String> matching(List<String> filters) {
        return MODELS.stream()
                .map(GROUP::concat)
                .filter(label -> filters.stream().anyMatch(filter -> filter.contains("onnx") && label.contains(filter)))
                .collect(Collectors.toList());
    }

    static String pathOf(String model) {
        return Path.of(System.getProperty("onnx.models"), model).toString();
    }

    static void run(List<String> labels) throws IOException {
        List<Double> speedUps = new ArrayList<>();
        for (String label : labels) {
            String model = label.substring(GROUP.length());
            speedUps.add(race(label, pathOf(model)));
            if (model.equals(MODELS.get(0))) {
                ChangingLengths.run(pathOf(model));
            }
        }
        if (!labels.isEmpty()) {
            double mean = Table.geometricMean(speedUps);
            Table.printNote(mean < TARGET, "geometric mean of %d: %s", labels.size(), Table.factor(mean));
        }
    }

    /** Each worker's first reply is the nanoseconds that loading took, and its resident bytes before that. */
    private static double race(String label, String path) throws IOException {
        ProcessBuilder jvm = Field.jvm(System.getProperty("java.class.path"), OnnxBench.class);
        jvm.command().add(path);
        ProcessBuilder python =
                new ProcessBuilder(System.getProperty("torch.python"), System.getProperty("onnx.worker"), path);
        double[][] loadings = new double[2][LOADINGS];
        for (int round = 0; round < LOADINGS; round++) {
            loadings[0][round] = loadingNanos(jvm);
            loadings[1][round] = loadingNanos(python);
        }
        try (Contender ours = new Contender("nd4j-rust", false, jvm)) {
            double[] ourLoading = ours.reply();
            try (Contender theirs = new Contender("onnxruntime", false, python)) {
                double[] theirLoading = theirs.reply();
                ours.time(Group.MODELS.warmUpMillis() / 2);
                theirs.time(Group.MODELS.warmUpMillis() / 2);
                Map<Contender, double[]> times = Race.run(
                        List.of(ours, theirs), runner -> runner.ask("median " + Group.MODELS.roundMillis())[0]);
                double speedUp = Table.printRow(label, FLOOR, times.get(ours), times.get(theirs), theirs.name);
                printLoading(Race.median(loadings[0]), Race.median(loadings[1]));
                Table.printMemory(
                        "growth over the idle runtime",
                        ours.ask("memory")[1] - ourLoading[1],
                        theirs.ask("memory")[1] - theirLoading[1]);
                return speedUp;
            }
        }
    }

    private static double loadingNanos(ProcessBuilder worker) throws IOException {
        try (Contender fresh = new Contender("a loader", false, worker)) {
            return fresh.reply()[0];
        }
    }

    private static void printLoading(double ours, double theirs) {
        Table.printNote(ours > theirs, "loads in %s against %s", Table.duration(ours), Table.duration(theirs));
    }

    /** Our own worker. Its argument is a model's path, without the ending. */
    public static void main(String[] args) throws IOException {
        Map<String, INDArray> inputs = ArrayFiles.readSafetensors(Path.of(args[0] + ".inputs.safetensors"));
        double idleBytes = Worker.statusBytes("VmRSS");
        long start = System.nanoTime();
        try (OnnxModel model = OnnxModel.load(Path.of(args[0] + ".onnx"))) {
            Worker.reply((double) (System.nanoTime() - start), idleBytes);
            Worker.serve(() -> {
                // Python frees each result at once too.
                model.run(inputs).values().forEach(INDArray::close);
                return model;
            });
        }
    }
}
