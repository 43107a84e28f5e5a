package io.nd4rs.sparse;

import static io.nd4rs.sparse.SparseArray.op;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.jni.Native;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The BLAS of sparse arrays and their views. Dense operands have the sparse one's type, and may be any view in any order.
 *
 * <p>In level 1 the two have one shape, of any rank. Axes of length 1 do not count, so rows, columns and vectors of rank
 * 1 pair up. Only the entries and the dense elements at their places are touched, and no entry is added or removed.
 */
public final class SparseBlas {
    private SparseBlas() {}

    private static void run(OpCall call, SparseArray x, INDArray... changed) {
        x.tell(handle -> call.ints(handle).into(changed));
    }

    /** Adds {@code alpha * x} to {@code y}. */
    public static void axpy(double alpha, SparseArray x, INDArray y) {
        run(op("sparse_axpy").floats(alpha), x, y);
    }

    /** Returns the sum of the elementwise product, in double precision. */
    public static double dot(SparseArray x, INDArray y) {
        return x.compute(op("sparse_dot", y)).getDouble(0);
    }

    /** At each entry, makes {@code x} into {@code c * x + s * y}, and {@code y} into {@code c * y - s * x}. */
    public static void rot(SparseArray x, INDArray y, double c, double s) {
        run(op("sparse_rot").floats(c, s), x, y);
    }

    /** Sets each entry of {@code x} to the element of {@code y} at its place. */
    public static void gather(INDArray y, SparseArray x) {
        run(op("sparse_gather", y), x);
    }

    /** Sets the element of {@code y} at each entry of {@code x} to that entry. */
    public static void scatter(SparseArray x, INDArray y) {
        run(op("sparse_scatter"), x, y);
    }

    /** Returns the square root of the sum of squares, which neither overflows nor underflows on the way. */
    public static double nrm2(SparseArray x) {
        return x.ask(Native::sparseNrm2);
    }

    /** Returns the sum of the magnitudes. */
    public static double asum(SparseArray x) {
        return x.ask(Native::sparseAsum);
    }

    /** Returns the index in a vector, from 0, of its first element of the greatest magnitude. NaN wins. */
    public static long iamax(SparseArray x) {
        return x.ask(Native::sparseIamax);
    }

    /** Multiplies each entry of {@code x} by {@code alpha}. */
    public static void scal(double alpha, SparseArray x) {
        x.tell(handle -> Native.sparseScal(handle, alpha));
    }

    /** As {@link #gemm}, for dense vectors. Each may be a row, a column or of rank 1. */
    public static void gemv(boolean transposeA, double alpha, SparseArray a, INDArray x, double beta, INDArray y) {
        run(op("sparse_gemm", x).floats(alpha, beta).flags(transposeA, true), a, y);
    }

    /**
     * Sets {@code c} to {@code alpha * a * b + beta * c}, with {@code a} transposed if asked. If {@code beta} is zero,
     * {@code c} is not read. For the transpose of {@code b} or {@code c}, pass the view that its {@code transpose()} is.
     */
    public static void gemm(boolean transposeA, double alpha, SparseArray a, INDArray b, double beta, INDArray c) {
        run(op("sparse_gemm", b).floats(alpha, beta).flags(transposeA), a, c);
    }
}
