package io.nd4rs.internal.blas;

import static io.nd4rs.internal.blas.CompactMatrix.BAND;
import static io.nd4rs.internal.blas.CompactMatrix.FULL;
import static io.nd4rs.internal.blas.CompactMatrix.PACKED;
import static io.nd4rs.internal.blas.CompactMatrix.symmetric;
import static io.nd4rs.internal.blas.CompactMatrix.triangular;
import static io.nd4rs.internal.blas.Letters.isTransposed;

import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The matrix-vector routines. The arrays' own shapes and strides decide, so the letter for the order is ignored. */
public final class RustLevel2 implements Level2 {
    /** As in nd4j-api, which passes any letter for it, the transposition is ignored too. */
    @Override
    public void gemv(char order, char trans, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        Matrices.multiply(a, x.isRowVector() ? x.reshape(x.length()) : x, y, false, false, alpha, beta);
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        Matrices.multiply(x.reshape(x.length(), 1), y.reshape(1, y.length()), a, false, false, alpha, 1);
    }

    @Override
    public void gbmv(
            char order,
            char trans,
            int below,
            int above,
            double alpha,
            INDArray a,
            INDArray x,
            double beta,
            INDArray y) {
        boolean flips = isTransposed(trans);
        CompactMatrix.banded(a, (flips ? x : y).length(), (flips ? y : x).length(), below, above)
                .multiply(flips, alpha, x, beta, y);
    }

    @Override
    public void symv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        symmetric(FULL, a, uplo, x.length()).multiply(false, alpha, x, beta, y);
    }

    @Override
    public void sbmv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        symmetric(BAND, a, uplo, x.length()).multiply(false, alpha, x, beta, y);
    }

    @Override
    public void spmv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        symmetric(PACKED, a, uplo, x.length()).multiply(false, alpha, x, beta, y);
    }

    /** As in nd4j-api, the vector's length stands in for {@code side}. */
    @Override
    public void syr(char order, char uplo, int side, double alpha, INDArray x, INDArray a) {
        symmetric(FULL, a, uplo, x.length()).update(alpha, x);
    }

    @Override
    public void spr(char order, char uplo, double alpha, INDArray x, INDArray a) {
        symmetric(PACKED, a, uplo, x.length()).update(alpha, x);
    }

    @Override
    public void syr2(char order, char uplo, double alpha, INDArray x, INDArray y, INDArray a) {
        symmetric(FULL, a, uplo, x.length()).update(alpha, x, y);
    }

    @Override
    public void spr2(char order, char uplo, double alpha, INDArray x, INDArray y, INDArray a) {
        symmetric(PACKED, a, uplo, x.length()).update(alpha, x, y);
    }

    @Override
    public void trmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(FULL, a, uplo, diag, x.length()).multiply(isTransposed(trans), 1, x, 0, x);
    }

    @Override
    public void tbmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(BAND, a, uplo, diag, x.length()).multiply(isTransposed(trans), 1, x, 0, x);
    }

    @Override
    public void tpmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(PACKED, a, uplo, diag, x.length()).multiply(isTransposed(trans), 1, x, 0, x);
    }

    @Override
    public void trsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(FULL, a, uplo, diag, x.length()).solve(isTransposed(trans), x);
    }

    @Override
    public void tbsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(BAND, a, uplo, diag, x.length()).solve(isTransposed(trans), x);
    }

    @Override
    public void tpsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        triangular(PACKED, a, uplo, diag, x.length()).solve(isTransposed(trans), x);
    }
}
