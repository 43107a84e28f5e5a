package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.FLOATS;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.List;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.dimensionalityreduction.RandomProjection;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDLinalg;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * BLAS, LAPACK and what rests on them. Singular vectors and eigenvectors are compared by magnitude, since their signs
 * are arbitrary. The backend's own tests judge them by residuals.
 */
final class LinearAlgebraCases {
    private static final int SIDE = 4;

    private LinearAlgebraCases() {}

    static void addTo(Suite suite) {
        BlasCases.addTo(suite);
        addProducts(suite);
        addGradients(suite);
        addFactors(suite);
        addSolvers(suite);
        addLapack(suite);
        addUsers(suite);
        suite.differsUnlessDense("cross|trace|getrf .x.|potrf (true|false)|geqrf|syev");
        // nd4j-native reads the memory of any matrix as if it were dense and column-major.
        suite.differs("batched_gemm \\w+ \\[(?!F]).*", KnownDifference.like("\\[[A-Z, ]+]$", "[F]"));
    }

    /** Returns symmetric matrices with a heavy diagonal, which are positive definite and well conditioned. */
    private static INDArray positiveDefinite(Operands in, long... shape) {
        INDArray a = in.exactly(shape);
        int row = shape.length - 2;
        for (long[] index : Operands.indicesOf(a)) {
            long[] mirror = index.clone();
            mirror[row] = index[row + 1];
            mirror[row + 1] = index[row];
            a.putScalar(index, index[row] == index[row + 1] ? 14 + 4 * index[row] : a.getDouble(mirror));
        }
        return a;
    }

    /** Returns well-conditioned matrices with a heavy element in each row, off the diagonal, so that LU must pivot. */
    static INDArray invertible(Operands in, long... shape) {
        INDArray a = in.exactly(shape);
        int row = shape.length - 2;
        for (long[] index : Operands.indicesOf(a)) {
            if ((index[row] + 1) % shape[row] == index[row + 1]) {
                a.putScalar(index, 14.0 + 4 * index[row]);
            }
        }
        return a;
    }

    private static INDArray magnitudes(INDArray a) {
        return Transforms.abs(a.dup('c'));
    }

    private static void addProducts(Suite suite) {
        List<DataType> exact = List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32);
        suite.op(
                "cross",
                exact,
                in -> List.of(
                        custom("cross", in.exactly(3), in.exactly(3)),
                        custom("cross", in.exactly(2, 4, 3), in.exactly(2, 4, 3))));
        suite.op(
                "trace",
                FLOATS,
                in -> List.of(custom("trace", in.exactly(3, 5)), custom("trace", in.exactly(2, 3, 4, 3))));
        suite.op(
                "tensorMmul",
                REALS,
                in -> List.of(
                        Nd4j.tensorMmul(in.exactly(3, 4, 5), in.exactly(4, 3, 2), new int[][] {{1, 0}, {0, 1}}),
                        Nd4j.tensorMmul(in.exactly(2, 3, 4), in.exactly(5, 3, 2), new int[][] {{1}, {1}}),
                        Nd4j.tensorMmul(in.exactly(3, 4), in.exactly(4, 3), new int[][] {{0, 1}, {1, 0}})));
        suite.op(
                "matmul of batches",
                REALS,
                in -> List.of(
                        Nd4j.matmul(in.exactly(2, 3, 4, 5), in.exactly(2, 3, 5, 2)),
                        Nd4j.matmul(in.exactly(2, 5, 4), in.exactly(2, 3, 5), true, true, true)));
        suite.op("batched_gemm", REALS, in -> {
            INDArray[] inputs = {
                in.exactly(2).dup(),
                Nd4j.zeros(in.type, 2),
                in.exactly(3, 4),
                in.exactly(3, 4),
                in.exactly(4, 5),
                in.exactly(4, 5)
            };
            return custom("batched_gemm", ints(0, 111, 3, 5, 4, 3, 4, 3, 2), floats(), inputs);
        });
    }

    private static void addGradients(Suite suite) {
        suite.arrayOp("axpy op", REALS, in -> custom("axpy", in.any(), in.any()));
        suite.opLike(
                "axpy op with a factor",
                REALS,
                in -> List.of(
                        custom("axpy", ints(), floats(-1.5), in.any(), in.any()),
                        custom("axpy", in.any(), in.any(), Nd4j.scalar(in.type, 0.25))),
                in -> List.of(
                        in.any().mul(-1.5).add(in.any()), in.any().mul(0.25).add(in.any())));
        suite.arrayOp(
                "matmul_bp",
                REALS,
                in -> List.of(
                        custom("matmul_bp", in.any(3, 4), in.any(4, 5), in.any(3, 5)),
                        custom("matmul_bp", ints(1, 0, 1), floats(2), in.any(4, 3), in.any(4, 5), in.any(5, 3)),
                        custom("matmul_bp", ints(0, 1), floats(), in.any(2, 3, 4), in.any(2, 5, 4), in.any(2, 3, 5)),
                        custom("matmul_bp", in.any(3, 4), in.any(4, 5), Nd4j.scalar(in.type, 1.5))));
        suite.arrayOp(
                "tensormmul_bp",
                REALS,
                in -> List.of(
                        custom(
                                "tensormmul_bp",
                                ints(1, 2, 1, 0),
                                floats(),
                                in.any(2, 3, 4),
                                in.any(4, 5),
                                in.any(2, 3, 5)),
                        custom(
                                "tensormmul_bp",
                                ints(2, 1, 2, 2, 0, 1),
                                floats(),
                                in.any(2, 3, 4),
                                in.any(3, 4, 5),
                                in.any(2, 5))));
    }

    private static void addFactors(Suite suite) {
        for (long[] shape : new long[][] {{SIDE, SIDE}, {2, SIDE, SIDE}}) {
            String batch = shape.length == 2 ? "" : " of a batch";
            for (String op : List.of("lu", "matrix_inverse", "matrix_determinant", "log_matrix_determinant")) {
                suite.op(op + batch, REALS, in -> custom(op, invertible(in, shape)));
            }
            for (String op : List.of("cholesky", "logdet")) {
                suite.op(op + batch, REALS, in -> custom(op, positiveDefinite(in, shape)));
            }
            suite.opLike(
                    "sqrtm" + batch + ", squared",
                    REALS,
                    in -> {
                        INDArray root = custom("sqrtm", positiveDefinite(in, shape))[0];
                        return Nd4j.matmul(root, root);
                    },
                    in -> positiveDefinite(in, shape));
        }
        suite.op("matrix_inverse of one element or none", REALS, in -> custom("matrix_inverse", in.any(1, 1)));
        suite.op("qr", REALS, in -> {
            INDArray[] qr = custom("qr", invertible(in, 2, 5, 3));
            return List.of(magnitudes(qr[0]), magnitudes(qr[1]));
        });
        suite.op("svd", REALS, in -> {
            INDArray[] svd = custom("svd", ints(0, 1, 16), floats(), invertible(in, 2, 3, 5));
            return List.of(
                    svd[0],
                    magnitudes(svd[1]),
                    magnitudes(svd[2]),
                    custom("svd", ints(1, 0, 16), floats(), invertible(in, 5, 3)));
        });
        suite.op("eig", REALS, in -> {
            INDArray[] eig = Eigen.eig(invertible(in, SIDE, SIDE));
            // The eigenvalues come in no particular order.
            return List.of(
                    Nd4j.sort(eig[0].dup('c'), 0, true),
                    Nd4j.sort(eig[1].norm2(2).dup('c'), 1, true));
        });
    }

    private static void addSolvers(Suite suite) {
        for (boolean flag : new boolean[] {false, true}) {
            suite.op("solve " + flag, REALS, in -> new NDLinalg()
                    .solve(invertible(in, 2, SIDE, SIDE), in.exactly(2, SIDE, 3), flag));
            suite.op(
                    "triangular_solve " + flag,
                    REALS,
                    in -> List.of(
                            new NDLinalg()
                                    .triangularSolve(
                                            positiveDefinite(in, SIDE, SIDE), in.exactly(SIDE, 3), flag, false),
                            new NDLinalg()
                                    .triangularSolve(
                                            positiveDefinite(in, 2, SIDE, SIDE), in.exactly(2, SIDE, 3), flag, true)));
        }
        suite.op("lstsq", REALS, in -> leastSquares(in, 0.5, true));
        // Only the fast way regularises.
        suite.opLike("lstsq the slow way", REALS, in -> leastSquares(in, 0.5, false), in -> leastSquares(in, 0, true));
        suite.op("solve_ls", REALS, in -> custom("solve_ls", invertible(in, 2, 6, SIDE), in.exactly(2, 6, 2)));
    }

    private static INDArray leastSquares(Operands in, double ridge, boolean isFast) {
        return new NDLinalg().lstsq(invertible(in, 6, SIDE), in.exactly(6, 2), ridge, isFast);
    }

    private static void addLapack(Suite suite) {
        for (long[] shape : new long[][] {{SIDE, SIDE}, {5, 3}, {3, 5}}) {
            suite.op("getrf " + shape[0] + "x" + shape[1], REALS, in -> {
                INDArray a = in.exactly(shape);
                INDArray pivots = lapack().getrf(a);
                INDArray permutation = lapack().getPFactor(a.rows(), pivots);
                return List.of(a, pivots, permutation, lapack().getLFactor(a), lapack().getUFactor(a));
            });
        }
        for (boolean lower : new boolean[] {false, true}) {
            suite.op("potrf " + lower, REALS, in -> {
                INDArray a = positiveDefinite(in, SIDE, SIDE);
                lapack().potrf(a, lower);
                return a;
            });
        }
        suite.op("geqrf", REALS, in -> {
            INDArray a = invertible(in, 5, 3);
            INDArray r = Nd4j.create(in.type, 3, 3);
            lapack().geqrf(a, r);
            return List.of(a, r);
        });
        suite.op("gesvd", REALS, in -> {
            INDArray a = invertible(in, SIDE, SIDE).dup('f');
            List<INDArray> parts = List.of(Nd4j.create(in.type, SIDE), a.like(), a.like());
            lapack().gesvd(a, parts.get(0), parts.get(1), parts.get(2));
            return parts.stream().map(LinearAlgebraCases::magnitudes).toArray();
        });
        suite.op("syev", REALS, in -> {
            INDArray a = positiveDefinite(in, SIDE, SIDE);
            return List.of(Eigen.symmetricGeneralizedEigenvalues(a), Transforms.abs(a, false));
        });
    }

    private static Lapack lapack() {
        return Nd4j.getBlasWrapper().lapack();
    }

    private static void addUsers(Suite suite) {
        suite.op(
                "InvertMatrix",
                REALS,
                in -> List.of(
                        InvertMatrix.invert(invertible(in, SIDE, SIDE), false),
                        InvertMatrix.pLeftInvert(invertible(in, 5, 3), false),
                        InvertMatrix.pinvert(invertible(in, 5, 3), false)));
        suite.op(
                "mpow",
                REALS,
                in -> List.of(
                        Transforms.mpow(in.exactly(3, 3), 3, true),
                        Transforms.mpow(invertible(in, 3, 3).div(16), -5, true)));
        suite.op("RandomProjection", List.of(DataType.FLOAT), in -> new RandomProjection(3).project(in.exactly(5, 8)));
        suite.op("PCA", List.of(DataType.FLOAT), in -> {
            PCA pca = new PCA(invertible(in, 9, 3).div(4));
            return List.of(
                    pca.getEigenvalues(),
                    magnitudes(pca.getEigenvectors()),
                    magnitudes(pca.convertToComponents(in.exactly(2, 3))));
        });
        suite.op(
                "pca_factor",
                REALS,
                in -> magnitudes(PCA.pca_factor(invertible(in, 9, 3).dup('f'), 2, true)));
    }
}
