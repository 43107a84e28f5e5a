package io.nd4rs.examples;

import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseArray;
import io.nd4rs.sparse.SparseBlas;
import io.nd4rs.sparse.SparseDataSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Trains logistic regression on a LIBSVM file of two classes, and tests it on every fifth example, which it holds out.
 * It minimises the sum of the losses plus half the squared norm of the weights, as scikit-learn does by default.
 */
public final class LogisticRegression {
    private static final DataType TYPE = DataType.DOUBLE;
    private static final int FOLDS = 5;
    private static final int STEPS = 500;

    final INDArray weights;
    double bias;

    private LogisticRegression(long features) {
        weights = Nd4j.zeros(TYPE, features);
    }

    /** Takes Nesterov's steps on the examples whose {@code counts} is 1. The targets are 0 or 1. */
    static LogisticRegression train(SparseArray features, INDArray targets, INDArray counts) {
        // A weight's curvature is at most its row sum of |X|'|X| / 4 + I. Steps by that bound suit features of any
        // scale.
        SparseArray sizes = Sparse.createSparseCSR(
                Transforms.abs(features.getValues()),
                features.getColumnIndices(),
                features.getRowPointers(),
                features.shape());
        INDArray rowSums = sizes.sum(1).addi(1).muli(counts);
        INDArray curvatures = Nd4j.ones(TYPE, features.columns());
        SparseBlas.gemv(true, 0.25, sizes, rowSums, 1, curvatures);
        double biasCurvature = 0.25 * rowSums.sumNumber().doubleValue();

        LogisticRegression model = new LogisticRegression(features.columns());
        LogisticRegression ahead = new LogisticRegression(features.columns());
        for (int step = 0; step < STEPS; step++) {
            INDArray errors = ahead.probabilities(features).subi(targets).muli(counts);
            INDArray gradient = ahead.weights.dup();
            SparseBlas.gemv(true, 1, features, errors, 1, gradient);
            INDArray change = ahead.weights.sub(gradient.divi(curvatures)).subi(model.weights);
            double biasChange = ahead.bias - errors.sumNumber().doubleValue() / biasCurvature - model.bias;
            double momentum = step / (step + 3.0);
            model.weights.addi(change);
            model.bias += biasChange;
            ahead.weights.assign(change.muli(momentum)).addi(model.weights);
            ahead.bias = model.bias + momentum * biasChange;
        }
        return model;
    }

    INDArray probabilities(SparseArray features) {
        return Transforms.sigmoid(features.mmul(weights).addi(bias), false);
    }

    /** Returns the accuracy on the examples that were held out. */
    static double run(Path file) throws IOException {
        SparseDataSet examples = Sparse.readLibSvm(file, TYPE, -1, false);
        SparseArray features = examples.getFeatures();
        INDArray targets = targets(examples.getLabels());
        System.out.printf(Locale.ROOT, "%s: %s with %,d entries%n", file.getFileName(), features, features.nnz());

        INDArray counts = Nd4j.onesLike(targets);
        counts.get(interval(0, FOLDS, counts.length(), false)).assign(0);
        INDArray predictions =
                train(features, targets, counts).probabilities(features).gt(0.5).castTo(TYPE);
        INDArray hits = predictions.eq(targets).castTo(TYPE);
        double accuracy = mean(hits, counts.rsub(1));
        System.out.printf(Locale.ROOT, "Accuracy: %.3f in training, %.3f held out%n", mean(hits, counts), accuracy);
        return accuracy;
    }

    /** Files call their two classes -1 and 1, 0 and 1, or 1 and 2. The greater becomes 1, and the other 0. */
    private static INDArray targets(INDArray labels) throws IOException {
        if (labels.length() >= FOLDS) {
            INDArray greater = labels.eq(labels.maxNumber()).castTo(TYPE);
            if (labels.neq(labels.minNumber()).castTo(TYPE).equals(greater)) {
                return greater;
            }
        }
        throw new IOException("The file must have exactly two different labels, and at least " + FOLDS + " examples");
    }

    private static double mean(INDArray values, INDArray counts) {
        return values.mul(counts).sumNumber().doubleValue() / counts.sumNumber().doubleValue();
    }

    /** Writes made-up documents of 30 words, some far more common than others. Each word speaks for one class. */
    static void writeSample(Path file, int documents, int vocabulary) throws IOException {
        Nd4j.getRandom().setSeed(1);
        int words = 30 * documents;
        INDArray rows = Nd4j.arange(documents).castTo(DataType.INT64).repeat(0, 30);
        INDArray columns =
                Transforms.pow(Nd4j.rand(TYPE, words), 4).muli(vocabulary).castTo(DataType.INT64);
        SparseArray counts =
                Sparse.createSparseCOO(Nd4j.ones(TYPE, words), Nd4j.stack(1, rows, columns), documents, vocabulary);
        INDArray scores = counts.mmul(Nd4j.randn(TYPE, vocabulary));
        Sparse.writeLibSvm(counts, Transforms.sign(scores.subi(scores.meanNumber())), file);
    }

    public static void main(String[] args) throws IOException {
        if (args.length > 0) {
            run(Path.of(args[0]));
            return;
        }
        System.out.println("No file was given with --args=FILE, so this trains on made-up documents.");
        Path file = Files.createTempFile("documents", ".svm");
        try {
            writeSample(file, 20_000, 20_000);
            run(file);
        } finally {
            Files.delete(file);
        }
    }
}
