package io.nd4rs.benchmarks;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.OneHot;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** A NumPy-style program. Each step reads a CSV file, then normalises, factorises, fits, clusters, sorts and saves it. */
final class Analytics {
    private static final int ROWS = 10_000;
    private static final int FEATURES = 32;
    private static final int COMPONENTS = 8;
    private static final int CLUSTERS = 8;
    private static final int ROUNDS = 10;

    private final File table = temporary(".csv");
    private final File saved = temporary(".npy");

    /** The fit's squared error times the clusters' spread, so that a fault in either shows. */
    private double loss;

    private Analytics() throws IOException {
        INDArray features = Nd4j.randn(ROWS, COMPONENTS)
                .mmul(Nd4j.randn(COMPONENTS, FEATURES))
                .addi(Nd4j.randn(ROWS, FEATURES));
        INDArray targets = features.mmul(Nd4j.randn(FEATURES, 1)).addi(Nd4j.randn(ROWS, 1));
        Files.write(
                table.toPath(),
                Arrays.stream(Nd4j.hstack(features, targets).toDoubleMatrix())
                        .map(row -> Arrays.stream(row)
                                .mapToObj(value -> String.format(Locale.ROOT, "%.4f", value))
                                .collect(Collectors.joining(",")))
                        .collect(Collectors.toList()));
    }

    private static File temporary(String suffix) throws IOException {
        File file = File.createTempFile("nd4rs-bench", suffix);
        file.deleteOnExit();
        return file;
    }

    static Program program() {
        try {
            Analytics analytics = new Analytics();
            return new Program(4, step -> analytics.run(), () -> analytics.loss);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run() {
        try {
            INDArray all = Nd4j.readNumpy(DataType.FLOAT, table.getPath(), ",");
            all.subiRowVector(all.mean(0)).diviRowVector(all.std(0));
            INDArray features = all.get(NDArrayIndex.all(), NDArrayIndex.interval(0, FEATURES));
            INDArray targets = all.getColumn(FEATURES, true);

            INDArray singular = Nd4j.create(DataType.FLOAT, FEATURES);
            INDArray axes = Nd4j.create(DataType.FLOAT, new long[] {FEATURES, FEATURES}, 'f');
            Nd4j.getBlasWrapper().lapack().gesvd(features.dup('f'), singular, null, axes);
            INDArray points = features.mmul(PCA.pca_factor(features.dup('f'), COMPONENTS, false));

            INDArray across = features.transpose();
            INDArray weights = Nd4j.linalg().solve(across.mmul(features), across.mmul(targets));
            INDArray errors = features.mmul(weights).subi(targets);
            loss = errors.mul(errors).meanNumber().doubleValue() * spreadAfterKMeans(points);

            BooleanIndexing.replaceWhere(all, 0, Conditions.absGreaterThan(3));
            Nd4j.writeAsNumpy(Nd4j.sort(all, 0, true), saved);
            Worker.sink = Nd4j.readNpy(saved);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double spreadAfterKMeans(INDArray points) {
        INDArray centres = points.get(NDArrayIndex.interval(0, CLUSTERS)).dup();
        for (int round = 0; round < ROUNDS; round++) {
            INDArray nearest = Nd4j.argMin(Transforms.allEuclideanDistances(points, centres, 1), 1);
            INDArray members = Nd4j.exec(new OneHot(nearest, CLUSTERS, -1, 1, 0))[0].castTo(DataType.FLOAT);
            centres = members.transpose().mmul(points).diviColumnVector(Transforms.max(members.sum(0), 1));
        }
        return Transforms.allEuclideanDistances(points, centres, 1)
                .min(1)
                .meanNumber()
                .doubleValue();
    }
}
