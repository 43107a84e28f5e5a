package io.nd4rs.linalg;

import static io.nd4rs.linalg.Samples.assertClose;
import static io.nd4rs.linalg.Samples.assertOrthonormalColumns;
import static io.nd4rs.linalg.Samples.assertRefused;
import static io.nd4rs.linalg.Samples.hilbert;
import static io.nd4rs.linalg.Samples.identity;
import static io.nd4rs.linalg.Samples.masked;
import static io.nd4rs.linalg.Samples.matrix;
import static io.nd4rs.linalg.Samples.product;
import static io.nd4rs.linalg.Samples.row;
import static io.nd4rs.linalg.Samples.rows;
import static io.nd4rs.linalg.Samples.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import io.nd4rs.linalg.Samples.Lying;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.rng.distribution.impl.OrthogonalDistribution;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.inverse.InvertMatrix;

/** The custom ops of linear algebra, and nd4j-api's classes that rest on them. */
@Tag("anyDevice")
class MatrixOpsTest {
    private final Samples samples = new Samples();

    @Test
    void inversionIsBlindToScaleButNotToSingularity() {
        INDArray small = samples.any(8, 8).mul(1e-9);
        assertClose(identity(8), small.mmul(InvertMatrix.invert(small, false)), 1e-12);
        assertClose(rows(row(1e30, 0), row(0, 1)), InvertMatrix.invert(rows(row(1e-30, 0), row(0, 1)), false), 1e-15);
        assertEquals(4249941696.0, InvertMatrix.invert(hilbert(8, 8), false).getDouble(5, 5), 4249941696.0 * 1e-6);
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            INDArray singular = matrix(3, 3, (i, j) -> 3 * i + j + 1).castTo(type);
            assertRefused("singular", () -> InvertMatrix.invert(singular, false));
        }
    }

    @Test
    void aBatchWithOneBadMatrixNamesItAndWritesNothing() {
        INDArray batch = Nd4j.create(DataType.DOUBLE, 500, 2, 2).assign(identity(2));
        batch.putScalar(new long[] {321, 1, 1}, 0.0).putScalar(new long[] {499, 0, 0}, 0.0);
        INDArray before = batch.dup();
        for (String op : List.of("matrix_inverse", "cholesky")) {
            assertRefused(
                    "at index 321 of the batch",
                    () -> Nd4j.exec(DynamicCustomOp.builder(op)
                            .addInputs(batch)
                            .addOutputs(batch)
                            .build()));
            assertClose(before, batch, 0);
        }
    }

    @Test
    void determinantsSurviveTheRangeOfTheirFactors() {
        INDArray wide = matrix(4, 4, (i, j) -> i + j != 3 ? 0 : j == 0 ? -1e200 : j == 1 ? 1e200 : 1e-200);
        assertEquals(-1, run("matrix_determinant", wide)[0].getDouble(0), 1e-12);
        assertEquals(
                400 * Math.log(10), run("log_matrix_determinant", identity(400).mul(-10))[0].getDouble(0), 1e-9);
        assertEquals(400 * Math.log(0.1), run("logdet", identity(400).mul(0.1))[0].getDouble(0), 1e-9);
        INDArray singular = rows(row(1, 2), row(2, 4));
        assertEquals(0.0, run("matrix_determinant", singular)[0].getDouble(0));
        assertEquals(Double.NEGATIVE_INFINITY, run("log_matrix_determinant", singular)[0].getDouble(0));
    }

    @Test
    void choleskyAllowsForRoundingOnly() {
        assertClose(rows(row(2, 0), row(1, 3)), Nd4j.linalg().cholesky(rows(row(4, 2 + 1e-15), row(2, 10))), 1e-15);
        assertRefused("not symmetric", () -> Nd4j.linalg().cholesky(rows(row(4, 2.01), row(2, 10))));
        assertRefused("not positive definite", () -> Nd4j.linalg()
                .cholesky(identity(2).neg()));
    }

    @Test
    void luQrAndSvdMultiplyBack() {
        for (int[] shape : new int[][] {{6, 6}, {9, 4}, {4, 9}}) {
            for (INDArray a : samples.kinds(shape[0], shape[1])) {
                for (boolean full : new boolean[] {false, true}) {
                    INDArray[] qr = Nd4j.linalg().qr(Lying.STRIDED.copy(a), full);
                    assertEquals(full ? shape[0] : Math.min(shape[0], shape[1]), qr[0].columns());
                    assertOrthonormalColumns(qr[0], 1e-13);
                    assertClose(a, qr[0].mmul(qr[1]), 1e-13);
                }
                INDArray[] svd = run("svd", a.dup('f'), 0, 1, 16);
                assertClose(a, svd[1].mulRowVector(svd[0]).mmul(svd[2].transpose()), 1e-13);
            }
        }
        for (INDArray a : samples.kinds(12, 12)) {
            INDArray[] lu = run("lu", a, DataType.INT64.toInt());
            assertEquals(DataType.INT64, lu[1].dataType());
            INDArray lower = masked(lu[0], 0, (i, j) -> i > j).add(identity(12));
            INDArray permuted = matrix(12, 12, (i, j) -> a.getDouble(lu[1].getLong(i), (long) j));
            assertClose(permuted, lower.mmul(masked(lu[0], 0, (i, j) -> i <= j)), 1e-13);
        }
    }

    @Test
    void generalisedEigenvaluesSatisfyTheirEquation() {
        INDArray a = Nd4j.createFromArray(new double[][] {{2, 1, 0}, {1, 3, -1}, {0, -1, -4}});
        INDArray b = Nd4j.createFromArray(new double[][] {{4, 1, 2}, {1, 2, 0}, {2, 0, 5}});
        // With A = 3B, every value is 3, and the vectors must still be independent.
        for (INDArray left : new INDArray[] {a, b.mul(3)}) {
            INDArray vectors = left.dup();
            INDArray values = Eigen.symmetricGeneralizedEigenvalues(vectors, b, true);
            assertEquals(0, left.mmul(vectors).distance2(b.mmul(vectors).mulRowVector(values)), 1e-12);
            assertEquals(Nd4j.sort(values.dup(), true), values);
            assertEquals(
                    Nd4j.eye(3).castTo(DataType.DOUBLE),
                    vectors.mmul(Nd4j.linalg().matrixInverse(vectors)));
            assertEquals(values, Eigen.symmetricGeneralizedEigenvalues(left, b).castTo(DataType.DOUBLE));
        }
        INDArray swap = Nd4j.createFromArray(new double[][] {{0, 1}, {1, 0}});
        INDArray indefinite = Nd4j.createFromArray(new double[][] {{1, 0}, {0, -1}});
        assertRefused("complex", () -> Eigen.symmetricGeneralizedEigenvalues(swap, indefinite));
    }

    @Test
    void eigenvectorsHaveLengthOneAndSatisfyTheirEquation() {
        for (int side : new int[] {1, 2, 3, 7, 30, 90}) {
            List<INDArray> kinds = new ArrayList<>(samples.kinds(side, side));
            // Quarter turns, chained so that the values i and -i each have only one vector.
            kinds.add(matrix(side, side, (i, j) -> j == (i ^ 1) ? j - i : j == i + 2 ? 1 : 0));
            for (INDArray a : kinds) {
                INDArray[] eig = Eigen.eig(a);
                INDArray re = eig[1].get(all(), all(), point(0));
                INDArray im = eig[1].get(all(), all(), point(1));
                INDArray valuesRe = matrix(side, side, (i, j) -> eig[0].getDouble((long) j, 0));
                INDArray valuesIm = matrix(side, side, (i, j) -> eig[0].getDouble((long) j, 1));
                INDArray residual = Nd4j.concat(
                        0,
                        a.mmul(re).sub(re.mul(valuesRe)).add(im.mul(valuesIm)),
                        a.mmul(im).sub(re.mul(valuesIm)).sub(im.mul(valuesRe)));
                assertEquals(
                        0,
                        residual.normmaxNumber().doubleValue(),
                        1e-13 * side * a.norm2Number().doubleValue(),
                        () -> "Kind " + kinds.indexOf(a) + " of side " + side);
                assertClose(Nd4j.ones(side), re.mul(re).add(im.mul(im)).sum(0), 1e-13);
            }
        }
    }

    @Test
    void leastSquaresFindsTheShortestSolution() {
        for (int[] shape : new int[][] {{5, 5}, {8, 5}, {60, 5}, {3, 7}}) {
            INDArray b = samples.any(shape[0], 2);
            INDArray left = samples.any(shape[0], 2);
            INDArray right = samples.any(2, shape[1]);
            INDArray pseudoInverse = product(
                    right.transpose(),
                    InvertMatrix.invert(product(left.transpose(), left, right, right.transpose()), false),
                    left.transpose());
            assertClose(pseudoInverse.mmul(b), Nd4j.linalg().lstsq(left.mmul(right), b, 0), 1e-10);

            INDArray a = samples.any(shape[0], shape[1]).mul(50);
            INDArray normal = a.transpose().mmul(a).add(identity(shape[1]).mul(30));
            assertClose(a.transpose().mmul(b), normal.mmul(Nd4j.linalg().lstsq(a, b, 30)), 1e-12);
        }
        // The normal equations would lose every digit.
        INDArray x = samples.any(8, 1);
        assertClose(x, Nd4j.linalg().lstsq(hilbert(30, 8), hilbert(30, 8).mmul(x), 0), 1e-7);
        assertRefused("regulariser", () -> Nd4j.linalg().lstsq(x, x, -1));
    }

    @Test
    void systemsAreSolvedOrRefused() {
        INDArray a = samples.any(30, 30);
        INDArray x = samples.any(30, 3);
        assertClose(x, Nd4j.linalg().solve(Lying.STRIDED.copy(a), a.mmul(x)), 1e-11);
        assertClose(x, Nd4j.linalg().solve(a.dup('f'), a.transpose().mmul(x), true), 1e-11);
        assertRefused("singular", () -> Nd4j.linalg().solve(a.mul(0), x));
        assertRefused("30 rows", () -> Nd4j.linalg().solve(a, x.transpose()));
        assertRefused("leading axes", () -> Nd4j.linalg().solve(a, x.reshape(1, 30, 3)));
    }

    @Test
    void squareRootsArePrincipal() {
        for (int side : new int[] {1, 2, 5, 24}) {
            INDArray root = samples.any(side, side).add(identity(side).mul(3 * Math.sqrt(side)));
            assertClose(root, run("sqrtm", root.mmul(root))[0], 1e-12);
        }
        INDArray thin = samples.any(9, 3);
        INDArray singular = thin.mmul(thin.transpose());
        INDArray cycle = matrix(5, 5, (i, j) -> (i + 1) % 5 == j ? 1 : 0);
        for (INDArray a : List.of(singular, singular.mmul(samples.positiveDefinite(9)), cycle)) {
            INDArray root = run("sqrtm", a)[0];
            assertClose(a, root.mmul(root), 1e-8);
        }
        assertClose(rows(row(2, 0), row(0.25, 2)), run("sqrtm", rows(row(4, 0), row(1, 4)))[0], 1e-14);
        assertRefused("no real principal square root", () -> run("sqrtm", rows(row(1, 2), row(2, 1))));
        assertRefused("no real principal square root", () -> run("sqrtm", rows(row(0, 1), row(0, 0))));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void nanAndInfinityNeitherHangNorPassUnseen() {
        for (double bad : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
            for (int side : new int[] {2, 30, 140}) {
                INDArray a = samples.positiveDefinite(side).putScalar(1, 0, bad).putScalar(0, 1, bad);
                INDArray values = Nd4j.create(DataType.DOUBLE, side);
                assertEquals(1, Nd4j.getBlasWrapper().syev('V', 'L', a.dup(), values));
                List<INDArray> results = List.of(
                        values,
                        run("svd", a, 0, 0, 16)[0],
                        run("eig", a)[0],
                        run("qr", a)[1],
                        run("lu", a)[0],
                        run("sqrtm", a)[0],
                        run("matrix_determinant", a)[0],
                        Nd4j.linalg().lstsq(a, identity(side), 0));
                results.forEach(result ->
                        assertFalse(Double.isFinite(result.norm1Number().doubleValue())));
                assertRefused("not positive definite", () -> run("cholesky", a));
                assertThrows(
                        BlasException.class,
                        () -> Nd4j.getBlasWrapper().lapack().potrf(a, true));
            }
        }
        assertTrue(Double.isNaN(
                InvertMatrix.invert(rows(row(1, Double.NaN), row(2, 3)), false).getDouble(0, 0)));
    }

    @Test
    void emptyMatricesHaveNumPysAnswers() {
        assertClose(Nd4j.ones(2), run("matrix_determinant", Nd4j.create(DataType.FLOAT, 2, 0, 0))[0], 0);
        assertClose(identity(3), run("svd", Nd4j.create(DataType.FLOAT, 3, 0), 1, 1, 16)[1], 0);
        assertClose(identity(3), Nd4j.linalg().qr(Nd4j.create(DataType.FLOAT, 3, 0), true)[0], 0);
        INDArray none = Nd4j.create(DataType.FLOAT, 0, 2);
        assertClose(Nd4j.zeros(2, 2), Nd4j.linalg().lstsq(none, none, 0), 0);
        for (String op : List.of("matrix_inverse", "cholesky", "sqrtm", "lu", "qr", "eig")) {
            assertEquals(0, run(op, Nd4j.create(DataType.FLOAT, 0, 0))[0].length());
        }
    }

    @Test
    void pcaProjectsTheDataThatItWasGiven() {
        for (char order : "cf".toCharArray()) {
            INDArray data = samples.any(40, 2).mmul(samples.any(2, 5)).dup(order);
            INDArray original = data.dup();
            INDArray factor = PCA.pca_factor(data, 2, false);
            assertClose(original, PCA.pca(data, 2, false).mmul(factor.transpose()), 1e-12);
        }
    }

    @Test
    void orthogonalWeightsAreOrthogonal() {
        assertOrthonormalColumns(
                new OrthogonalDistribution(2).sample(new long[] {30, 12}).div(2), 1e-5);
        assertOrthonormalColumns(
                new OrthogonalDistribution(1).sample(new long[] {12, 30}).transpose(), 1e-5);
    }
}
