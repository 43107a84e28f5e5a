package io.nd4rs.benchmarks;

import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseArray;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.ejml.data.DGrowArray;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.FGrowArray;
import org.ejml.data.FMatrixRMaj;
import org.ejml.data.FMatrixSparseCSC;
import org.ejml.sparse.csc.CommonOps_DSCC;
import org.ejml.sparse.csc.CommonOps_FSCC;
import org.ejml.sparse.csc.CommonOps_MT_DSCC;
import org.ejml.sparse.csc.CommonOps_MT_FSCC;
import org.ejml.sparse.csc.mult.MatrixVectorMult_DSCC;
import org.ejml.sparse.csc.mult.MatrixVectorMult_FSCC;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import pabeles.concurrency.GrowArray;

/**
 * EJML's side of {@link SparseBench}. It has only compressed columns, so the arrays of CSR are its transpose. Each of its
 * ways to the product is tried, on both layouts and with its threads, and the fastest is timed. None allocates a result.
 */
final class EjmlWorker {
    private static final long TRIAL_NANOS = 300_000_000;

    private EjmlWorker() {}

    /** Each way returns the elements of the product. */
    private static List<Supplier<?>> floatWays(SparseArray matrix, INDArray operand, int width) {
        int rows = (int) matrix.rows();
        int columns = (int) matrix.columns();
        FMatrixSparseCSC byRow = new FMatrixSparseCSC(columns, rows);
        byRow.nz_values = matrix.getValues().toFloatVector();
        byRow.nz_rows = matrix.getColumnIndices().toIntVector();
        byRow.col_idx = matrix.getRowPointers().toIntVector();
        byRow.nz_length = byRow.nz_values.length;
        FMatrixSparseCSC byColumn = CommonOps_FSCC.transpose(byRow, null, null);
        FMatrixRMaj b = FMatrixRMaj.wrap(columns, width, operand.data().asFloat());
        FMatrixRMaj c = new FMatrixRMaj(rows, width);
        GrowArray<FGrowArray> scratch = new GrowArray<>(FGrowArray::new);
        List<Supplier<?>> ways = new ArrayList<>(List.of(
                () -> CommonOps_FSCC.mult(byColumn, b, c).data,
                () -> CommonOps_FSCC.multTransA(byRow, b, c, null).data,
                () -> CommonOps_MT_FSCC.mult(byColumn, b, c, scratch).data,
                () -> CommonOps_MT_FSCC.multTransA(byRow, b, c, scratch).data));
        if (width == 1) {
            ways.add(filling(c.data, () -> MatrixVectorMult_FSCC.mult(byColumn, b.data, 0, c.data, 0)));
            ways.add(filling(c.data, () -> MatrixVectorMult_FSCC.mult(b.data, 0, byRow, c.data, 0)));
        }
        return ways;
    }

    /** EJML's two precisions share no interface. */
    private static List<Supplier<?>> doubleWays(SparseArray matrix, INDArray operand, int width) {
        DMatrixSparseCSC byRow = new DMatrixSparseCSC((int) matrix.columns(), (int) matrix.rows());
        byRow.nz_values = matrix.getValues().toDoubleVector();
        byRow.nz_rows = matrix.getColumnIndices().toIntVector();
        byRow.col_idx = matrix.getRowPointers().toIntVector();
        byRow.nz_length = byRow.nz_values.length;
        DMatrixSparseCSC byColumn = CommonOps_DSCC.transpose(byRow, null, null);
        DMatrixRMaj b = DMatrixRMaj.wrap(byRow.numRows, width, operand.data().asDouble());
        DMatrixRMaj c = new DMatrixRMaj(byRow.numCols, width);
        GrowArray<DGrowArray> scratch = new GrowArray<>(DGrowArray::new);
        List<Supplier<?>> ways = new ArrayList<>(List.of(
                () -> CommonOps_DSCC.mult(byColumn, b, c).data,
                () -> CommonOps_DSCC.multTransA(byRow, b, c, null).data,
                () -> CommonOps_MT_DSCC.mult(byColumn, b, c, scratch).data,
                () -> CommonOps_MT_DSCC.multTransA(byRow, b, c, scratch).data));
        if (width == 1) {
            ways.add(filling(c.data, () -> MatrixVectorMult_DSCC.mult(byColumn, b.data, 0, c.data, 0)));
            ways.add(filling(c.data, () -> MatrixVectorMult_DSCC.mult(b.data, 0, byRow, c.data, 0)));
        }
        return ways;
    }

    private static Supplier<?> filling(Object result, Runnable action) {
        return () -> {
            action.run();
            return result;
        };
    }

    private static void check(Object elements, INDArray expected) {
        INDArray actual = elements instanceof float[]
                ? Nd4j.createFromArray((float[]) elements)
                : Nd4j.createFromArray((double[]) elements);
        double error = actual.subi(expected.reshape(-1)).amaxNumber().doubleValue();
        if (!(error < 1e-3)) {
            throw new IllegalStateException("EJML's product differs from ours by " + error);
        }
    }

    public static void main(String[] args) throws IOException {
        SparseArray matrix = Sparse.readNpz(Path.of(SparseBench.MATRIX));
        INDArray operand = SparseBench.readDense(SparseBench.OPERAND);
        int width = (int) (operand.length() / matrix.columns());
        boolean isFloat = matrix.dataType() == DataType.FLOAT;
        Supplier<?> fastest = null;
        double least = Double.POSITIVE_INFINITY;
        for (Supplier<?> way : isFloat ? floatWays(matrix, operand, width) : doubleWays(matrix, operand, width)) {
            // The first trial lets the JIT compile.
            double nanos = Math.min(Worker.nanosPerCall(way, TRIAL_NANOS), Worker.nanosPerCall(way, TRIAL_NANOS));
            if (nanos < least) {
                least = nanos;
                fastest = way;
            }
        }
        check(fastest.get(), SparseBench.readDense(SparseBench.PRODUCT));
        Worker.serve(fastest);
    }
}
