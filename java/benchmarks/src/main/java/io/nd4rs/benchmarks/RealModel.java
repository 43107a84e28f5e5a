package io.nd4rs.benchmarks;

import static io.nd4rs.benchmarks.Architectures.PHOTO_CLASSES;
import static io.nd4rs.benchmarks.Architectures.PHOTO_SIDE;
import static io.nd4rs.benchmarks.Architectures.SYMBOLS;
import static io.nd4rs.benchmarks.Architectures.THUMBNAIL_CLASSES;
import static io.nd4rs.benchmarks.Architectures.THUMBNAIL_SIDE;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** The training or the inference of a real-size network. A step is one batch. Every process makes the same weights and data. */
final class RealModel {
    private static final int TEXT_LENGTH = 100;

    /** The second step's loss shows the first's gradients and update. Later ones drift apart by rounding. */
    static final int JOB_STEPS = 2;

    private static final Subject RESNET = new Subject(
            "ResNet50", Architectures::resNet50, rows -> Samples.images(4, rows, PHOTO_SIDE, PHOTO_CLASSES));
    private static final Subject MOBILENET = new Subject(
            "MobileNet", Architectures::mobileNet, rows -> Samples.images(4, rows, PHOTO_SIDE, PHOTO_CLASSES));
    private static final Subject VGG =
            new Subject("VGG", Architectures::vgg, rows -> Samples.images(16, rows, THUMBNAIL_SIDE, THUMBNAIL_CLASSES));
    private static final Subject LSTM =
            new Subject("LSTM-256", Architectures::lstm, rows -> Samples.texts(4, rows, TEXT_LENGTH, SYMBOLS));

    static final List<RealModel> ALL = List.of(
            inference(RESNET),
            training(RESNET, 8),
            inference(MOBILENET),
            training(VGG, 64),
            training(LSTM, 32),
            inference(LSTM));

    /** A network, and its batches for a number of rows. */
    private static final class Subject {
        final String name;
        final Supplier<Model> network;
        final IntFunction<List<DataSet>> batches;

        Subject(String name, Supplier<Model> network, IntFunction<List<DataSet>> batches) {
            this.name = name;
            this.network = network;
            this.batches = batches;
        }
    }

    final boolean trains;
    final Work work;

    private final Subject subject;
    private final int rows;

    private RealModel(Subject subject, boolean trains, int rows) {
        this.subject = subject;
        this.trains = trains;
        this.rows = rows;
        this.work = new Work(Group.MODELS, subject.name + "-" + mode(), this::program);
    }

    private static RealModel inference(Subject subject) {
        return new RealModel(subject, false, 1);
    }

    private static RealModel training(Subject subject, int rows) {
        return new RealModel(subject, true, rows);
    }

    static List<Work> allWork() {
        return ALL.stream().map(model -> model.work).collect(Collectors.toList());
    }

    /** One of the networks of {@link #ALL}, with a batch of any size. */
    static RealModel named(String architecture, boolean trains, int rows) {
        RealModel known = ALL.stream()
                .filter(model -> model.architecture().equals(architecture))
                .findFirst()
                .orElseThrow();
        return new RealModel(known.subject, trains, rows);
    }

    static RealModel of(Work work) {
        return ALL.get(allWork().indexOf(work));
    }

    String mode() {
        return trains ? "training" : "inference";
    }

    String architecture() {
        return subject.name;
    }

    /** As the manual has it. */
    String title() {
        return subject.name + " " + mode() + ", batch " + rows;
    }

    boolean takesImages() {
        return subject != LSTM;
    }

    /** Also seeds the generator, so it must come before {@link #newBatches}. */
    Model newNetwork() {
        return subject.network.get();
    }

    List<DataSet> newBatches() {
        return subject.batches.apply(rows);
    }

    static INDArray output(Model network, DataSet batch) {
        return network instanceof ComputationGraph
                ? ((ComputationGraph) network).outputSingle(batch.getFeatures())
                : ((MultiLayerNetwork) network).output(batch.getFeatures());
    }

    private Supplier<?> program() {
        Model network = newNetwork();
        List<DataSet> batches = newBatches();
        return new Program(
                JOB_STEPS,
                step -> {
                    DataSet batch = batches.get(step % batches.size());
                    if (trains) {
                        ((NeuralNetwork) network).fit(batch);
                    } else {
                        output(network, batch);
                    }
                },
                network::score);
    }
}
