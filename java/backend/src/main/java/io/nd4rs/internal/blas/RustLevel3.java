package io.nd4rs.internal.blas;

import static io.nd4rs.internal.blas.Letters.isLeft;
import static io.nd4rs.internal.blas.Letters.isLower;
import static io.nd4rs.internal.blas.Letters.isTransposed;
import static io.nd4rs.internal.blas.Letters.isUnit;
import static io.nd4rs.internal.blas.Matrices.multiply;
import static io.nd4rs.internal.blas.Matrices.square;
import static io.nd4rs.internal.blas.Matrices.transposedIf;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;
import org.nd4j.linalg.factory.Nd4j;

/** The matrix-matrix routines. The arrays' own shapes and strides decide, so the letter for the order is ignored. */
public final class RustLevel3 implements Level3 {
    private static final int TRIANGULAR_SOLVE = OpTable.named("triangular_solve");

    /** As in nd4j-api, which passes any letters for them, the transpositions are ignored too. */
    @Override
    public void gemm(
            char order, char transA, char transB, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        multiply(a, b, c, false, false, alpha, beta);
    }

    @Override
    public void gemm(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        multiply(a, b, c, transposeA, transposeB, alpha, beta);
    }

    @Override
    public void symm(char order, char side, char uplo, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        multiplyOnSide(side, alpha, Matrices.symmetric(a, isLower(uplo)), b, beta, c);
    }

    private static void multiplyOnSide(char side, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        multiply(isLeft(side) ? a : b, isLeft(side) ? b : a, c, false, false, alpha, beta);
    }

    @Override
    public void syrk(char order, char uplo, char trans, double alpha, INDArray a, double beta, INDArray c) {
        INDArray whole = square(c).dup();
        multiply(a, a, whole, isTransposed(trans), !isTransposed(trans), alpha, beta);
        Matrices.copyTriangle(whole, isLower(uplo), c);
    }

    @Override
    public void syr2k(
            char order, char uplo, char trans, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        INDArray whole = square(c).dup();
        multiply(a, b, whole, isTransposed(trans), !isTransposed(trans), alpha, beta);
        multiply(b, a, whole, isTransposed(trans), !isTransposed(trans), alpha, 1);
        Matrices.copyTriangle(whole, isLower(uplo), c);
    }

    /** As in BLAS and on nd4j-native, the product replaces {@code b}. */
    @Override
    public void trmm(
            char order,
            char side,
            char uplo,
            char trans,
            char diag,
            double alpha,
            INDArray a,
            INDArray b,
            INDArray unused) {
        INDArray zeros = Nd4j.create(a.dataType(), square(a).shape(), a.ordering());
        INDArray triangle = Matrices.triangular(a, isLower(uplo), isUnit(diag), zeros);
        multiplyOnSide(side, alpha, transposedIf(isTransposed(trans), triangle), b, 0, b);
    }

    /** X * A = B is A' * X' = B'. */
    @Override
    public void trsm(char order, char side, char uplo, char trans, char diag, double alpha, INDArray a, INDArray b) {
        INDArray columns = transposedIf(!isLeft(side), b);
        OpCall.of(TRIANGULAR_SOLVE, a, columns)
                .flags(isLower(uplo), isTransposed(trans) == isLeft(side), isUnit(diag))
                .into(columns);
        if (alpha != 1) {
            b.muli(alpha);
        }
        OpExecutionerUtil.checkForAny(b);
    }
}
