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
import org.nd4j.linalg.dataset.DataSet;

/** The training or the inference of a real-size network. A step is one batch. Every process makes the same weights and data. */
final class RealModel {
    private static final int TEXT_LENGTH = 100;

    /** The second step's loss shows the first's gradients and update. Later ones drift apart by rounding. */
    static final int JOB_STEPS = 2;

    private static final Subject RESNET = new Subject(
            "ResNet50",
            () -> Network.of(Architectures.resNet50()),
            rows -> Samples.images(4, rows, PHOTO_SIDE, PHOTO_CLASSES));
    private static final Subject MOBILENET = new Subject(
            "MobileNet",
            () -> Network.of(Architectures.mobileNet()),
            rows -> Samples.images(4, rows, PHOTO_SIDE, PHOTO_CLASSES));
    private static final Subject VGG = new Subject(
            "VGG",
            () -> Network.of(Architectures.vgg()),
            rows -> Samples.images(16, rows, THUMBNAIL_SIDE, THUMBNAIL_CLASSES));
    private static final Subject LSTM = new Subject(
            "LSTM-256", () -> Network.of(Architectures.lstm()), rows -> Samples.texts(4, rows, TEXT_LENGTH, SYMBOLS));
    private static final Subject ENCODER = new Subject(
            "encoder",
            Encoder::new,
            rows -> Samples.tokens(4, rows, Encoder.LENGTH, Encoder.VOCABULARY, Encoder.CLASSES));

    static final List<RealModel> ALL = List.of(
            inference(RESNET),
            training(RESNET, 8),
            inference(MOBILENET),
            training(VGG, 64),
            training(LSTM, 32),
            inference(LSTM),
            inference(ENCODER),
            training(ENCODER, 8));

    /** A network, and its batches for a number of rows. */
    private static final class Subject {
        final String name;
        final Supplier<Network> network;
        final IntFunction<List<DataSet>> batches;

        Subject(String name, Supplier<Network> network, IntFunction<List<DataSet>> batches) {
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
        return (subject == ENCODER ? "SameDiff " : "") + subject.name + " " + mode() + ", batch " + rows;
    }

    boolean takesImages() {
        return subject != LSTM && subject != ENCODER;
    }

    /** SameDiff's models have targets of their own. DL4J's are judged together. */
    boolean isJudgedAlone() {
        return subject == ENCODER;
    }

    /** The least speed-up over PyTorch that it may have. */
    double target() {
        if (!isJudgedAlone()) {
            return Group.MODELS.floor;
        }
        return trains ? 1 : 1.5;
    }

    /** Also seeds the generator, so it must come before {@link #newBatches}. */
    Network newNetwork() {
        return subject.network.get();
    }

    List<DataSet> newBatches() {
        return subject.batches.apply(rows);
    }

    private Supplier<?> program() {
        Network network = newNetwork();
        List<DataSet> batches = newBatches();
        return new Program(
                JOB_STEPS,
                step -> {
                    DataSet batch = batches.get(step % batches.size());
                    if (trains) {
                        network.fit(batch);
                    } else {
                        network.output(batch);
                    }
                },
                network::loss);
    }
}
