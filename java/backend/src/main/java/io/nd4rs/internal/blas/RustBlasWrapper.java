package io.nd4rs.internal.blas;

import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.util.Arrays;
import org.nd4j.common.base.Preconditions;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.BaseBlasWrapper;
import org.nd4j.linalg.factory.ops.NDLinalg;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * ND4J's front for BLAS, which takes the levels from the array factory. Its LAPACK drivers throw on every other
 * backend. Here those that are a few steps of {@link RustLapack} work, and the rest say that they do not.
 */
public final class RustBlasWrapper extends BaseBlasWrapper {
    @Override
    public INDArray gesv(INDArray a, int[] pivots, INDArray b) {
        INDArray factors = Matrices.square(a).dup();
        Preconditions.checkArgument(pivots.length >= a.size(0), "gesv: room for %s pivots is needed", a.size(0));
        INDArray found = lapack().getrf(factors);
        long[] swaps = new long[(int) found.length()];
        Arrays.setAll(swaps, found::getLong);
        RustLapack.getrs(factors, swaps, asColumns(b));
        a.assign(factors);
        Arrays.setAll(pivots, step -> step < swaps.length ? (int) swaps[step] : pivots[step]);
        return b;
    }

    private static INDArray asColumns(INDArray b) {
        return b.rank() == 1 ? b.reshape('c', true, b.length(), 1) : b;
    }

    @Override
    public void posv(char uplo, INDArray a, INDArray b) {
        boolean isLower = Letters.isLower(uplo);
        INDArray factor = a.dup();
        lapack().potrf(factor, isLower);
        level3().trsm('f', 'L', uplo, isLower ? 'N' : 'T', 'N', 1, factor, asColumns(b));
        level3().trsm('f', 'L', uplo, isLower ? 'T' : 'N', 'N', 1, factor, asColumns(b));
        Matrices.copyTriangle(factor, isLower, a);
    }

    @Override
    public int syev(char jobz, char uplo, INDArray a, INDArray values) {
        if (!Caller.isGeneralisedEigenproblem() || a.eq(a.transpose()).all()) {
            return super.syev(jobz, uplo, a, values);
        }
        RealSpectrum.decompose(a, values);
        return 0;
    }

    @Override
    public int syevd(char jobz, char uplo, INDArray a, INDArray values) {
        return syev(jobz, uplo, a, values);
    }

    /** As in LAPACK, {@code b} has rows enough for both the right-hand sides and the solutions. */
    @Override
    public void gelsd(INDArray a, INDArray b) {
        INDArray columns = asColumns(b);
        Preconditions.checkArgument(
                a.rank() == 2 && columns.rank() == 2 && columns.size(0) >= Math.max(a.size(0), a.size(1)),
                "gelsd: %ndShape needs as many rows as the longer side of %ndShape",
                b,
                a);
        topRows(columns, a.size(1)).assign(new NDLinalg().lstsq(a, topRows(columns, a.size(0)), 0));
    }

    private static INDArray topRows(INDArray matrix, long count) {
        return matrix.get(NDArrayIndex.interval(0, count), NDArrayIndex.all());
    }

    @Override
    public INDArray sysv(char uplo, INDArray a, int[] pivots, INDArray b) {
        throw unbuilt("sysv");
    }

    @Override
    public int syevx(
            char jobz,
            char range,
            char uplo,
            INDArray a,
            double low,
            double high,
            int first,
            int last,
            double tolerance,
            INDArray values,
            INDArray vectors) {
        throw unbuilt("syevx");
    }

    @Override
    public int syevx(
            char jobz,
            char range,
            char uplo,
            INDArray a,
            float low,
            float high,
            int first,
            int last,
            float tolerance,
            INDArray values,
            INDArray vectors) {
        throw unbuilt("syevx");
    }

    @Override
    @Deprecated
    public int syevr(
            char jobz,
            char range,
            char uplo,
            INDArray a,
            double low,
            double high,
            int first,
            int last,
            double tolerance,
            INDArray values,
            INDArray vectors,
            int[] support) {
        throw unbuilt("syevr");
    }

    @Override
    @Deprecated
    public int syevr(
            char jobz,
            char range,
            char uplo,
            INDArray a,
            float low,
            float high,
            int first,
            int last,
            float tolerance,
            INDArray values,
            INDArray vectors,
            int[] support) {
        throw unbuilt("syevr");
    }

    @Override
    public int syevr(
            char jobz,
            char range,
            char uplo,
            INDArray a,
            float low,
            float high,
            int first,
            int last,
            Number tolerance,
            INDArray values,
            INDArray vectors,
            int[] support) {
        throw unbuilt("syevr");
    }

    @Override
    public int geev(
            char jobvl, char jobvr, INDArray a, INDArray real, INDArray imaginary, INDArray left, INDArray right) {
        throw unbuilt("geev; use Eigen.eig");
    }

    @Override
    public int sygvd(int type, char jobz, char uplo, INDArray a, INDArray b, INDArray values) {
        throw unbuilt("sygvd");
    }

    @Override
    public void geqrf(INDArray a, INDArray tau) {
        throw unbuilt("geqrf; use lapack().geqrf");
    }

    @Override
    public void ormqr(char side, char trans, INDArray a, INDArray tau, INDArray c) {
        throw unbuilt("ormqr");
    }

    private static UnsupportedOperationException unbuilt(String driver) {
        return Unbuilt.feature("BlasWrapper." + driver);
    }
}
