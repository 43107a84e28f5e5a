package io.nd4rs.sparse;

import static io.nd4rs.Refusals.assertRefused;
import static io.nd4rs.sparse.Samples.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class SparseRefusalsTest {
    private final INDArray elements = Nd4j.createFromArray(new float[][] {{1, 0, 2}, {0, 3, 0}});
    private final SparseArray matrix = Sparse.createSparseCSR(elements);
    private final INDArray two = Nd4j.ones(DataType.FLOAT, 2);
    private final INDArray three = Nd4j.ones(DataType.FLOAT, 3);
    private final INDArray threeByTwo = Nd4j.ones(DataType.FLOAT, 3, 2);
    private final INDArray doubles = Nd4j.ones(DataType.DOUBLE, 2, 3);

    @AfterEach
    void nothingChanged() {
        assertHolds(elements, matrix);
        assertEquals(3, matrix.nnz());
        for (INDArray ones : new INDArray[] {two, three, threeByTwo, doubles}) {
            assertHolds(Nd4j.onesLike(ones), ones);
        }
    }

    @Test
    void anIndexOutOfRange() {
        assertRefused("outside shape [2, 3]", () -> matrix.putScalar(2, 0, 5));
        assertRefused("outside shape [2, 3]", () -> matrix.getDouble(0, -4));
        assertRefused(
                "outside shape [2, 2]", () -> matrix.get(all(), interval(0, 2)).putScalar(0, 2, 5));
        assertRefused("rank", () -> matrix.putScalar(new long[] {0}, 5));
        assertRefused("does not fit axis 0", () -> matrix.getRow(2));
        assertRefused("does not fit axis 1", () -> matrix.get(all(), interval(1, 4)));
        assertRefused("does not fit axis 0", () -> matrix.get(interval(0, Long.MAX_VALUE, true)));
        assertRefused("too many indices", () -> matrix.get(all(), all(), point(0)));
        assertRefused("point, interval, all or new axis", () -> matrix.get(indices(0, 1)));
        assertRefused("axis", () -> matrix.sum(2));
        assertRefused("no axis -3", () -> matrix.size(-3));
        assertRefused("beyond", () -> Sparse.zeros(DataType.FLOAT, 1L << 40)
                .get(point(1L << 35))
                .sparseInfoDataBuffer());
    }

    @Test
    void partsThatDoNotMakeAnArray() {
        INDArray columns = Nd4j.createFromArray(0, 2, 1);
        assertRefused(
                "out of order", () -> Sparse.createSparseCSR(three, columns, Nd4j.createFromArray(0, 2, 1, 3), 3, 3));
        assertRefused(
                "need 3 pointers", () -> Sparse.createSparseCSR(three, columns, Nd4j.createFromArray(0, 3), 2, 3));
        assertRefused(
                "index 2 on axis 1", () -> Sparse.createSparseCSR(three, columns, Nd4j.createFromArray(0, 3), 1, 2));
        assertRefused("must be integers", () -> Sparse.createSparseCSR(three, three, Nd4j.createFromArray(0, 3), 1, 3));
        assertRefused(
                "out of order",
                () -> Sparse.createSparseCSR(
                        three.data(),
                        columns.data(),
                        Nd4j.createBuffer(new int[] {0, 1}),
                        Nd4j.createBuffer(new int[] {2, 3}),
                        2,
                        3));
        assertRefused("index 3 on axis 0", () -> Sparse.createSparseCOO(new float[] {1}, new long[][] {{3}}, 3));
        assertRefused("the rank is 2", () -> Sparse.createSparseCOO(new float[] {1}, new long[][] {{0}}, 3, 3));
        assertRefused("need 2 indices", () -> Sparse.createSparseCOO(new float[] {1, 2}, new long[][] {{0}}, 3));
        assertRefused("must have shape [3, 2]", () -> Sparse.createSparseCOO(three, columns, 3, 3));
        assertRefused("negative side", () -> Sparse.zeros(DataType.FLOAT, 2, -1));
    }

    @Test
    void aShapeThatDoesNotMatch() {
        assertRefused("cannot multiply", () -> matrix.mmul(two));
        assertRefused("cannot multiply", () -> matrix.mmul(Nd4j.ones(DataType.FLOAT, 3, 1, 2)));
        assertRefused("cannot multiply", () -> SparseBlas.gemm(true, 1, matrix, threeByTwo, 0, threeByTwo));
        assertRefused("must have shape [2, 2]", () -> SparseBlas.gemm(false, 1, matrix, threeByTwo, 0, threeByTwo));
        assertRefused("must have shape [2]", () -> SparseBlas.gemv(false, 1, matrix, three, 0, three));
        assertRefused("not a vector", () -> SparseBlas.gemv(false, 1, matrix, threeByTwo, 0, two));
        assertRefused("shape", () -> SparseBlas.axpy(1, matrix, threeByTwo));
        assertRefused("shape", () -> SparseBlas.scatter(matrix.getRow(0), two));
        assertRefused("shape", () -> SparseBlas.rot(matrix, threeByTwo, 0, 1));
        assertRefused("differ in shape", () -> SparseBlas.gather(threeByTwo, matrix));
        assertRefused("differ in shape", () -> SparseBlas.dot(matrix.getColumn(0), three));
        assertRefused("differ in shape", () -> matrix.add(matrix.transpose()));
        assertRefused("does not broadcast", () -> matrix.mul(two));
        assertRefused("not a vector", () -> SparseBlas.iamax(matrix));
        assertRefused("not a vector", matrix::getVectorCoordinates);
        assertRefused("not a matrix", () -> matrix.getRow(0).rows());
        assertRefused("needs a matrix", () -> Sparse.createSparseCSR(three));
        assertRefused("call toCsr()", () -> matrix.toCoo().getRowPointers());
        assertRefused("neither a matrix nor a vector", () -> Sparse.zeros(DataType.FLOAT, 1, 2, 3)
                .mmul(three));
    }

    @Test
    void aTypeThatDoesNotMatch() {
        assertRefused("differ in type", () -> matrix.mmul(doubles.transpose()));
        assertRefused("differ in type", () -> SparseBlas.gemv(true, 1, matrix, two, 0, doubles.getRow(0)));
        assertRefused("differ in type", () -> SparseBlas.axpy(1, matrix, doubles));
        assertRefused("differ in type", () -> SparseBlas.rot(matrix, doubles, 0, 1));
        assertRefused("differ in type", () -> SparseBlas.gather(doubles, matrix));
        assertRefused("differ in type", () -> matrix.mul(doubles));
        assertRefused("differ in type", () -> matrix.add(matrix.castTo(DataType.FLOAT16)));
        assertRefused("HALF, FLOAT or DOUBLE", () -> matrix.castTo(DataType.BFLOAT16));
        assertRefused("HALF, FLOAT or DOUBLE", () -> Sparse.createSparseCOO(Nd4j.createFromArray(1, 2)));
    }

    @Test
    void whatIsClosed() {
        SparseArray copy = matrix.dup();
        SparseArray row = copy.getRow(0);
        copy.getRow(1).close();
        assertEquals(3, copy.getDouble(1, 1));
        copy.close();
        copy.close();
        assertRefused("closed", () -> SparseBlas.gemv(false, 1, copy, three, 0, two));
        assertRefused("closed", () -> matrix.add(copy));
        assertRefused("closed", () -> row.getDouble(0));
    }

    @Test
    void whatIsNullOrTooLarge() {
        assertThrows(RuntimeException.class, () -> matrix.getDouble((long[]) null));
        assertThrows(RuntimeException.class, () -> matrix.mmul(null));
        SparseArray huge = Sparse.zeros(DataType.FLOAT, Long.MAX_VALUE, Long.MAX_VALUE);
        assertThrows(RuntimeException.class, huge::toDense);
        assertThrows(OutOfMemoryError.class, huge::toCsr);
    }
}
