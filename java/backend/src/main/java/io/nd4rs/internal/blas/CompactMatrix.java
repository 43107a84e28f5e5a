package io.nd4rs.internal.blas;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;

/** A matrix of which an array stores a band or a triangle, in one of BLAS's schemes. */
final class CompactMatrix {
    /** Every element has its own place. */
    static final int FULL = 0;
    /** Each diagonal is a row of the array, the highest first. */
    static final int BAND = 1;
    /** The columns of a triangle, end to end. */
    static final int PACKED = 2;

    private static final int PLAIN = 0;
    private static final int UNIT_DIAGONAL = 1;
    private static final int SYMMETRIC = 2;

    private static final int MULTIPLY = OpTable.named("compact_multiply");
    private static final int SOLVE = OpTable.named("compact_solve");
    private static final int UPDATE = OpTable.named("compact_update");

    private final INDArray array;

    /** The scheme, the meaning, the rows and columns, and the diagonals stored below and above the main one. */
    private final long[] description;

    private CompactMatrix(INDArray array, long... description) {
        this.array = array;
        this.description = description;
    }

    static CompactMatrix banded(INDArray array, long rows, long columns, long below, long above) {
        return new CompactMatrix(array, BAND, PLAIN, rows, columns, below, above);
    }

    static CompactMatrix symmetric(int scheme, INDArray array, char uplo, long side) {
        return triangle(scheme, SYMMETRIC, array, uplo, side);
    }

    static CompactMatrix triangular(int scheme, INDArray array, char uplo, char diag, long side) {
        return triangle(scheme, Letters.isUnit(diag) ? UNIT_DIAGONAL : PLAIN, array, uplo, side);
    }

    /** ND4J passes no width for a band. It is the array's height, up to the width that nd4j-native always takes. */
    private static CompactMatrix triangle(int scheme, int meaning, INDArray array, char uplo, long side) {
        long others = Math.max(0, scheme == BAND && array.rank() == 2 ? Math.min(array.size(0) - 1, side) : side - 1);
        boolean isLower = Letters.isLower(uplo);
        return new CompactMatrix(array, scheme, meaning, side, side, isLower ? others : 0, isLower ? 0 : others);
    }

    /** Sets y to alpha * A * x + beta * y. */
    void multiply(boolean isTransposed, double alpha, INDArray x, double beta, INDArray y) {
        run(OpCall.of(MULTIPLY, array, x).flags(isTransposed).floats(alpha, beta), y);
    }

    void solve(boolean isTransposed, INDArray x) {
        run(OpCall.of(SOLVE, array, x).flags(isTransposed), x);
    }

    /** Adds alpha * x * x'. */
    void update(double alpha, INDArray x) {
        run(OpCall.of(UPDATE, array, x).floats(alpha), array);
    }

    /** Adds alpha * (x * y' + y * x'). */
    void update(double alpha, INDArray x, INDArray y) {
        run(OpCall.of(UPDATE, array, x, y).floats(alpha), array);
    }

    private void run(OpCall call, INDArray output) {
        call.ints(description).into(output);
        OpExecutionerUtil.checkForAny(output);
    }
}
