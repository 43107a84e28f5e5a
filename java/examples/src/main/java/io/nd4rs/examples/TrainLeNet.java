package io.nd4rs.examples;

import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.dataset.DataSet;

/** Trains LeNet for one epoch on Fashion-MNIST. Apart from the banner, this program would run on any ND4J backend. */
public final class TrainLeNet {
    private static final String USAGE = "Usage: ./dev run [--data DIR]\n"
            + "  --data DIR   the folder with Fashion-MNIST's four files; without it they are fetched and cached";

    private static final long SEED = 123;

    private TrainLeNet() {}

    public static void main(String[] args) throws InterruptedException {
        boolean hasFolder = args.length == 2 && args[0].equals("--data");
        if (args.length > 0 && !hasFolder) {
            System.err.println(USAGE);
            System.exit(args[0].equals("--help") ? 0 : 2);
        }
        System.out.println(Nd4jRust.banner());
        try {
            Path folder = hasFolder ? Path.of(args[1]) : FashionMnistFiles.obtain();
            run(LabelledImages.read(folder, "train"), LabelledImages.read(folder, "t10k"));
        } catch (IOException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    /** Returns the accuracy on the test images. */
    static double run(LabelledImages training, LabelledImages test) {
        MultiLayerNetwork network = LeNet.create(SEED);
        System.out.printf(
                Locale.ROOT, "Training LeNet (%,d parameters) on %,d images%n", network.numParams(), training.count());
        ProgressBar progress = new ProgressBar(System.out, training.count());
        long start = System.nanoTime();
        for (int first = 0; first < training.count(); first += LeNet.BATCH) {
            DataSet batch = training.batch(first, LeNet.BATCH);
            network.fit(batch);
            progress.show(first + batch.numExamples(), String.format(Locale.ROOT, "loss %.3f", network.score()));
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(
                Locale.ROOT, "One epoch in %.1f s: %,.0f images a second%n", seconds, training.count() / seconds);

        Evaluation evaluation = new Evaluation(LeNet.CLASSES);
        for (int first = 0; first < test.count(); first += LeNet.BATCH) {
            DataSet batch = test.batch(first, LeNet.BATCH);
            evaluation.eval(batch.getLabels(), network.output(batch.getFeatures()));
        }
        System.out.printf(Locale.ROOT, "Test accuracy on %,d images: %.4f%n", test.count(), evaluation.accuracy());
        return evaluation.accuracy();
    }
}
