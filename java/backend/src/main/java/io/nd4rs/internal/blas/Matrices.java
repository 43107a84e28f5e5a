package io.nd4rs.internal.blas;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.exec.Profiling;
import java.util.Arrays;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** The steps on full matrices from which the BLAS and LAPACK routines are composed. */
final class Matrices {
    private static final int MATMUL = OpTable.named("matmul");
    private static final int COPY_TRIANGLE = OpTable.named("copy_triangle");

    private Matrices() {}

    /** Sets c to alpha * a * b + beta * c. */
    static void multiply(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        if (Profiling.wantsOps()) {
            MMulTranspose transposes = MMulTranspose.builder()
                    .transposeA(transposeA)
                    .transposeB(transposeB)
                    .build();
            Nd4j.exec(new Mmul(a, b, c, alpha, beta, transposes));
        } else {
            OpCall.of(MATMUL, a, b)
                    .ints(transposeA ? 1 : 0, transposeB ? 1 : 0)
                    .floats(alpha, beta)
                    .into(c);
        }
    }

    /** Returns the matrix, or a view of its transpose. */
    static INDArray transposedIf(boolean isTransposed, INDArray matrix) {
        if (matrix.rank() != 2) {
            throw new IllegalArgumentException("A matrix is needed, not shape " + Arrays.toString(matrix.shape()));
        }
        return isTransposed ? matrix.permute(1, 0) : matrix;
    }

    static INDArray square(INDArray matrix) {
        if (matrix.rank() != 2 || matrix.size(0) != matrix.size(1)) {
            throw new IllegalArgumentException(
                    "A square matrix is needed, not shape " + Arrays.toString(matrix.shape()));
        }
        return matrix;
    }

    /** Copies a triangle with its diagonal, and leaves the rest of the target alone. */
    static void copyTriangle(INDArray source, boolean isLower, INDArray target) {
        OpCall.of(COPY_TRIANGLE, source).flags(isLower, false).into(target);
    }

    /** Returns the symmetric matrix that one triangle of {@code a} stands for. */
    static INDArray symmetric(INDArray a, boolean isLower) {
        INDArray whole = transposedIf(true, square(a)).dup();
        copyTriangle(a, isLower, whole);
        return whole;
    }

    /** Fills a matrix of zeros with a triangle of {@code a}, and returns it. */
    static INDArray triangular(INDArray a, boolean isLower, boolean isUnit, INDArray zeros) {
        OpCall.of(COPY_TRIANGLE, a).flags(isLower, isUnit).into(zeros);
        if (isUnit && !zeros.isEmpty()) {
            long step = (long) zeros.stride(0) + zeros.stride(1);
            Vectors.spaced(Math.min(zeros.size(0), zeros.size(1)), zeros, 0, step)
                    .assign(1);
        }
        return zeros;
    }
}
