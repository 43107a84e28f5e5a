package io.nd4rs.internal.blas;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The eigenvalues and eigenvectors of a matrix that is not symmetric, but is similar to one that is. */
final class RealSpectrum {
    private RealSpectrum() {}

    /** As {@code syev}: the values ascend, and the vectors, of length 1, replace the columns of {@code a}. */
    static void decompose(INDArray a, INDArray values) {
        INDArray[] found =
                OpCall.of(OpTable.named("eig"), a.castTo(DataType.DOUBLE)).intoNew();
        INDArray real = found[0].slice(0, 1);
        double largestImaginary = found[0].slice(1, 1).normmaxNumber().doubleValue();
        // Rounding can split a repeated value into a complex pair, by up to the root of the precision.
        double tolerance = a.dataType() == DataType.DOUBLE ? 1e-7 : a.dataType() == DataType.FLOAT ? 1e-3 : 0.1;
        if (largestImaginary > tolerance * real.normmaxNumber().doubleValue()) {
            throw new IllegalArgumentException("The generalised eigenvalues are complex: A must be symmetric, and B "
                    + "symmetric and positive definite. For others, use Eigen.eig of the inverse of B times A");
        }
        int[] ascending = IntStream.range(0, (int) real.length())
                .boxed()
                .sorted(Comparator.comparingDouble(column -> real.getDouble((long) column)))
                .mapToInt(Integer::intValue)
                .toArray();
        // The sums of the two parts of such a pair's conjugate vectors are real, and span the same plane.
        INDArray vectors = found[1].sum(2).getColumns(ascending);
        a.assign(vectors.divi(vectors.norm2(true, 0)));
        values.assign(real.reshape(1, real.length()).getColumns(ascending));
    }
}
