package io.nd4rs.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Products and a factorisation, in the column-major order that nd4j-native's BLAS takes without a copy. */
final class BlasWork {
    /** Rows, inner length and columns. */
    private static final int[][] PRODUCTS = {{64, 64, 64}, {48, 784, 400}, {1, 900, 900}, {1000, 1000, 1000}};

    /** Of a matrix of 64 MB, which is more than a core's caches hold. */
    private static final int UNCACHED_SIDE = 4096;

    private static final int FACTORED_SIDE = 600;

    private BlasWork() {}

    static List<Work> all() {
        List<Work> all = new ArrayList<>();
        for (int[] sides : PRODUCTS) {
            all.add(product(DataType.FLOAT, sides[0], sides[1], sides[2]));
            all.add(product(DataType.DOUBLE, sides[0], sides[1], sides[2]));
        }
        all.add(product(DataType.FLOAT, 1, UNCACHED_SIDE, UNCACHED_SIDE));
        all.add(new Work(Group.BLAS, "getrf-" + FACTORED_SIDE, BlasWork::getrf));
        return all;
    }

    private static INDArray matrix(DataType type, long rows, long columns) {
        return Nd4j.randn(type, rows, columns).dup('f');
    }

    private static Work product(DataType type, long rows, long inner, long columns) {
        // A vector's product uses each element of the matrix once, so memory bounds it.
        String limit = rows == 1 ? "copy " + inner * columns * type.width() : type + " " + rows * inner * columns;
        return new Work(Group.BLAS, "gemm-" + type + "-" + rows + "x" + inner + "x" + columns, limit, () -> {
            INDArray a = matrix(type, rows, inner);
            INDArray b = matrix(type, inner, columns);
            INDArray c = matrix(type, rows, columns);
            return () -> a.mmuli(b, c);
        });
    }

    private static Supplier<?> getrf() {
        INDArray matrix = matrix(DataType.FLOAT, FACTORED_SIDE, FACTORED_SIDE);
        INDArray factors = matrix.dup('f');
        return () -> Nd4j.getBlasWrapper().lapack().getrf(factors.assign(matrix));
    }
}
