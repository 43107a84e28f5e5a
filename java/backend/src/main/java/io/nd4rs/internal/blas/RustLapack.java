package io.nd4rs.internal.blas;

import static io.nd4rs.internal.blas.Matrices.transposedIf;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.nd4j.common.base.Preconditions;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The factorisations, of matrices of any floating-point type and strides. */
public final class RustLapack implements Lapack {
    private static final Logger LOG = LoggerFactory.getLogger(RustLapack.class);

    private static final int GESVD = OpTable.named("gesvd");
    private static final int GETRF = OpTable.named("getrf");
    private static final int GETRS = OpTable.named("getrs");
    private static final int POTRF = OpTable.named("potrf");
    private static final int QR = OpTable.named("qr");
    private static final int SYEV = OpTable.named("syev");

    private static final long NOT_WANTED = -1;

    /** A singular matrix has factors too, so as in nd4j-api it is reported in the log. */
    @Override
    public INDArray getrf(INDArray a) {
        INDArray pivots = Nd4j.create(DataType.INT32, 1, Math.min(rows(a), a.size(1)));
        INDArray status = Nd4j.scalar(0);
        OpCall.of(GETRF, a).into(a, pivots, status);
        int row = status.getInt(0);
        if (row > 0) {
            LOG.warn("getrf: the matrix is singular, since U is zero at ({}, {}), counting from 1", row, row);
        }
        return pivots;
    }

    private static long rows(INDArray matrix) {
        return transposedIf(false, matrix).size(0);
    }

    /** The array's own strides stand in for {@code stride}, and no work space is needed. */
    @Override
    public void getri(int side, INDArray factors, int stride, int[] pivots, INDArray work, int workLength, int info) {
        Preconditions.checkArgument(side == rows(factors), "getri: %ndShape does not have %s rows", factors, side);
        OpCall.of(GETRS, factors)
                .ints(Arrays.stream(pivots).limit(side).asLongStream().toArray())
                .into(factors);
    }

    /** Replaces {@code b} with the solution, given what {@link #getrf} made. */
    static void getrs(INDArray factors, long[] pivots, INDArray b) {
        OpCall.of(GETRS, factors, b).ints(pivots).into(b);
    }

    /** Q replaces {@code a}. */
    @Override
    public void geqrf(INDArray a, INDArray r) {
        Preconditions.checkArgument(
                rows(a) >= a.size(1), "geqrf: Q cannot replace %ndShape, which is wide; use Nd4j.linalg().qr", a);
        OpCall.of(QR, a).into(a, r != null ? r : Nd4j.createUninitialized(a.dataType(), a.size(1), a.size(1)));
    }

    /** The exception is nd4j-native's, whose code is the order of the minor at fault. */
    @Override
    public void potrf(INDArray a, boolean isLower) {
        INDArray lower = transposedIf(!isLower, a);
        INDArray status = Nd4j.scalar(0);
        OpCall.of(POTRF, lower).into(lower, status);
        if (status.getInt(0) > 0) {
            throw new BlasException(
                    "potrf: the matrix is not positive definite, at the minor of order", status.getInt(0));
        }
    }

    /** Returns 0, or 1 if NaN or an infinity in the matrix has made the results NaN. */
    @Override
    public int syev(char jobz, char uplo, INDArray a, INDArray values) {
        boolean wantsVectors = Letters.wantsVectors(jobz);
        OpCall.of(SYEV, transposedIf(!Letters.isLower(uplo), a))
                .flags(wantsVectors)
                .into(wantsVectors ? new INDArray[] {values, a} : new INDArray[] {values});
        return !values.isEmpty() && Double.isNaN(values.getDouble(0)) ? 1 : 0;
    }

    /** Each of {@code u} and {@code vt} is square, thin or null. The matrix keeps its values. */
    @Override
    public void gesvd(INDArray a, INDArray values, INDArray u, INDArray vt) {
        INDArray v = vt == null ? null : transposedIf(true, vt);
        OpCall.of(GESVD, a)
                .ints(u == null ? NOT_WANTED : rows(transposedIf(true, u)), vt == null ? NOT_WANTED : rows(vt))
                .into(Stream.of(values, u, v).filter(Objects::nonNull).toArray(INDArray[]::new));
    }

    /** As in nd4j-api, all three factors have the default type, so that they can be multiplied. */
    @Override
    public INDArray getPFactor(int side, INDArray pivots) {
        List<Integer> rows = new ArrayList<>();
        while (rows.size() < side) {
            rows.add(rows.size());
        }
        Preconditions.checkArgument(pivots.length() <= side, "%s rows cannot have %s pivots", side, pivots.length());
        for (int step = 0; step < pivots.length(); step++) {
            long pivot = pivots.getLong(step);
            Preconditions.checkArgument(pivot >= 1 && pivot <= side, "Pivot %s is not from 1 to %s", pivot, side);
            Collections.swap(rows, step, (int) pivot - 1);
        }
        INDArray permutation = zeros(side, side);
        for (int column = 0; column < side; column++) {
            permutation.putScalar(rows.get(column), column, 1.0);
        }
        return permutation;
    }

    /** L has the shape of the matrix. */
    @Override
    public INDArray getLFactor(INDArray factors) {
        return Matrices.triangular(factors, true, true, zeros(rows(factors), factors.size(1)));
    }

    /** U is square, with a side for each column of the matrix. */
    @Override
    public INDArray getUFactor(INDArray factors) {
        long steps = Math.min(rows(factors), factors.size(1));
        INDArray upper = zeros(factors.size(1), factors.size(1));
        if (steps > 0) {
            Matrices.copyTriangle(factors.get(interval(0, steps), all()), false, upper.get(interval(0, steps), all()));
        }
        return upper;
    }

    private static INDArray zeros(long rows, long columns) {
        return Nd4j.create(Nd4j.defaultFloatingPointType(), rows, columns);
    }
}
