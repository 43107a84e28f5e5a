package io.nd4rs.examples;

import io.nd4rs.ArrayFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.OneHot;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Reads a CSV file of numbers, reduces it by PCA, and clusters its rows by k-means. */
public final class ClusterCsv {
    private static final double VARIANCE_KEPT = 0.95;
    private static final int MOST_ROUNDS = 300;

    private ClusterCsv() {}

    /** Returns each row's coordinates along the fewest principal axes that keep {@link #VARIANCE_KEPT}. */
    static INDArray principalComponents(INDArray table) {
        INDArray centred = table.subRowVector(table.mean(0));
        // The factorisation may overwrite its argument.
        INDArray axes = PCA.pca_factor(centred.dup('f'), table.columns(), false);
        INDArray scores = centred.mmul(axes);
        INDArray variances = scores.mul(scores).sum(0);
        INDArray share = variances.cumsum(0).divi(variances.sumNumber());
        int tooFew = share.lt(VARIANCE_KEPT).castTo(DataType.INT32).sumNumber().intValue();
        return scores.get(NDArrayIndex.all(), NDArrayIndex.interval(0, tooFew + 1));
    }

    /** Starts from points that lie far apart, so no seed is needed. */
    private static INDArray firstCentres(INDArray points, int count) {
        INDArray centres = points.getRow(0, true);
        while (centres.rows() < count) {
            INDArray toNearest =
                    Transforms.allEuclideanDistances(points, centres, 1).min(1);
            centres = Nd4j.vstack(centres, points.getRow(toNearest.argMax().getLong(0), true));
        }
        return centres;
    }

    /** Returns the number of each point's cluster. */
    static INDArray kMeans(INDArray points, int count) {
        INDArray centres = firstCentres(points, count);
        INDArray clusters = null;
        for (int round = 0; round < MOST_ROUNDS; round++) {
            INDArray nearest = Nd4j.argMin(Transforms.allEuclideanDistances(points, centres, 1), 1);
            if (nearest.equals(clusters)) {
                break;
            }
            clusters = nearest;
            INDArray members = members(clusters, count).castTo(points.dataType());
            INDArray sizes = Transforms.max(members.sum(0), 1);
            centres = members.transpose().mmul(points).diviColumnVector(sizes);
        }
        return clusters;
    }

    /** Returns a row for each point, with 1 in its cluster's column. */
    private static INDArray members(INDArray clusters, int count) {
        return Nd4j.exec(new OneHot(clusters, count, -1, 1, 0))[0];
    }

    private static void requireFinite(INDArray table) {
        INDArray gaps = Transforms.or(table.isNaN(), table.isInfinite());
        if (gaps.any()) {
            long first = gaps.castTo(DataType.INT32).reshape(-1).argMax().getLong(0);
            throw new IllegalArgumentException("Row " + (first / table.columns() + 1)
                    + " of the numbers has an empty cell, NaN or an infinity in column " + (first % table.columns() + 1)
                    + ": remove or fill such rows");
        }
    }

    /** A separator among the arguments also says that the headings take one line. */
    static String report(String... args) {
        if (args.length != 2 && args.length != 3) {
            throw new IllegalArgumentException("Give a CSV file and the number of clusters. If the file is ambiguous, "
                    + "add its separator, and its first line is taken for the headings");
        }
        Path file = Path.of(args[0]);
        int count = Integer.parseInt(args[1]);
        INDArray table = args.length == 2
                ? ArrayFiles.readTable(file, DataType.DOUBLE)
                : ArrayFiles.readTable(file, DataType.DOUBLE, args[2], 1);
        if (count < 1 || table.size(0) < Math.max(count, table.size(1))) {
            throw new IllegalArgumentException(
                    "There must be a cluster, and a row for each cluster and each column, but the file has "
                            + table.size(0) + " rows under its headings");
        }
        requireFinite(table);
        INDArray points = principalComponents(table);
        long[] sizes = members(kMeans(points, count), count).sum(0).toLongVector();
        return String.format(
                Locale.ROOT,
                "%d rows of %d columns have %d principal components, and form clusters of %s.",
                table.rows(),
                table.columns(),
                points.columns(),
                Arrays.toString(sizes));
    }

    public static void main(String[] args) {
        try {
            System.out.println(report(args));
        } catch (IllegalArgumentException | ND4JIllegalStateException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }
}
