package io.nd4rs.sparse;

import static io.nd4rs.sparse.Samples.assertHolds;
import static io.nd4rs.sparse.Samples.forEachSeed;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@Tag("anyDevice")
class SparseBlasTest {
    private static double sum(INDArray array) {
        return array.castTo(DataType.DOUBLE).sumNumber().doubleValue();
    }

    /** Returns 1 where the array is not zero. */
    private static INDArray places(INDArray array) {
        return array.neq(0).castTo(array.dataType());
    }

    private static long[] vectorShape(Samples samples, long length) {
        return new long[][] {{length}, {1, length}, {length, 1}}[samples.random.nextInt(3)];
    }

    @Test
    void level1MatchesDenseArithmetic() {
        forEachSeed(samples -> {
            long[] shape = samples.anyShape();
            INDArray x = samples.dense(shape);
            INDArray y = samples.dense(shape);
            INDArray elsewhere = places(x).rsub(1);
            SparseArray sparse = samples.sparse(x);
            assertEquals(sum(x.mul(y)), SparseBlas.dot(sparse, y), 0);
            assertEquals(Math.sqrt(sum(x.mul(x))), SparseBlas.nrm2(sparse));
            assertEquals(x.castTo(DataType.DOUBLE).norm1Number().doubleValue(), SparseBlas.asum(sparse));

            INDArray expected = y.add(x.mul(-1.5));
            SparseBlas.axpy(-1.5, sparse, y);
            assertHolds(expected, y);

            SparseBlas.scal(2, sparse);
            assertHolds(x.muli(2), sparse);

            INDArray rotatedX = x.mul(0.5).add(y.mul(2)).mul(places(x));
            INDArray rotatedY = y.mul(0.5).sub(x.mul(2)).mul(places(x)).add(y.mul(elsewhere));
            SparseBlas.rot(sparse, y, 0.5, 2);
            assertHolds(rotatedX, sparse);
            assertHolds(rotatedY, y);

            INDArray source = samples.dense(shape);
            SparseBlas.gather(source, sparse);
            assertHolds(source.mul(places(x)), sparse);

            SparseBlas.scatter(sparse, y);
            assertHolds(source.mul(places(x)).add(rotatedY.mul(elsewhere)), y);
        });
    }

    @Test
    void rowsColumnsAndPlainVectorsPairUp() {
        forEachSeed(samples -> {
            int length = 1 + samples.random.nextInt(20);
            INDArray x = samples.dense(vectorShape(samples, length));
            INDArray y = samples.dense(vectorShape(samples, length));
            SparseArray sparse = samples.sparse(x);
            double greatest = x.amaxNumber().doubleValue();
            int first = IntStream.range(0, length)
                    .filter(i -> Math.abs(x.getDouble(i)) == greatest)
                    .findFirst()
                    .orElseThrow();
            assertEquals(first, SparseBlas.iamax(sparse));
            assertEquals(sum(x.reshape(length).mul(y.reshape(length))), SparseBlas.dot(sparse, y), 0);
            INDArray expected = y.add(x.reshape(y.shape()));
            SparseBlas.axpy(1, sparse, y);
            assertHolds(expected, y);
        });
    }

    @Test
    void productsMatchDenseOnes() {
        forEachSeed(samples -> {
            INDArray a = samples.dense(samples.shape(2));
            SparseArray sparse = samples.sparse(a);
            long width = new long[] {1, 2, 11, 64, 70}[samples.random.nextInt(5)];
            INDArray right = samples.dense(a.columns(), width);
            assertHolds(a.mmul(right), sparse.mmul(right));
            INDArray vector = samples.dense(a.columns());
            assertHolds(a.mmul(vector.reshape(-1, 1)).reshape(-1), sparse.mmul(vector));
            assertHolds(a.mmul(right).slice(0), sparse.getRow(0).mmul(right));

            boolean transpose = samples.random.nextBoolean();
            INDArray left = transpose ? a.transpose() : a;
            double beta = samples.random.nextInt(4) - 1;
            INDArray b = samples.dense(left.columns(), width);
            INDArray c = samples.dense(left.rows(), width);
            INDArray expected = left.mmul(b).mul(-0.5).add(c.mul(beta));
            SparseBlas.gemm(transpose, -0.5, sparse, b, beta, beta == 0 ? c.assign(Double.NaN) : c);
            assertHolds(expected, c);

            INDArray x = samples.dense(vectorShape(samples, left.columns()));
            INDArray y = samples.dense(vectorShape(samples, left.rows()));
            expected = left.mmul(x.reshape(-1, 1)).reshape(y.shape()).mul(2).add(y.mul(beta));
            SparseBlas.gemv(transpose, 2, sparse, x, beta, y);
            assertHolds(expected, y);
        });
    }

    @Test
    void aProductMayOverwriteItsOwnOperand() {
        forEachSeed(samples -> {
            INDArray a = samples.dense(5, 5);
            INDArray b = samples.dense(5, 3);
            INDArray expected = a.mmul(b).add(b);
            SparseBlas.gemm(false, 1, samples.sparse(a), b, 1, b);
            assertHolds(expected, b);
        });
    }

    @Test
    void aDenseMatrixMultipliesASparseOneThroughTransposes() {
        forEachSeed(samples -> {
            INDArray dense = samples.dense(3, 4);
            INDArray a = samples.dense(4, 5);
            INDArray c = samples.dense(3, 5);
            SparseBlas.gemm(true, 1, samples.sparse(a), dense.transpose(), 0, c.transpose());
            assertHolds(dense.mmul(a), c);
        });
    }

    @Test
    void halvesAreSummedInAWiderType() {
        // In HALF, 2048 + 1 is 2048.
        INDArray ones = Nd4j.ones(DataType.FLOAT16, 30_000, 1);
        SparseArray column = Sparse.createSparseCSR(ones);
        assertEquals(30_000, column.transpose().mmul(ones).getDouble(0));
        assertEquals(30_000, column.sum(0).getDouble(0));
        assertEquals(30_000, SparseBlas.dot(column, ones));
    }

    @Test
    void elementwiseArithmeticAndSumsMatchDenseOnes() {
        forEachSeed(samples -> {
            long[] shape = samples.anyShape();
            INDArray a = samples.dense(shape);
            INDArray b = samples.dense(shape);
            SparseArray sparse = samples.sparse(a);
            assertHolds(a.add(b), sparse.add(samples.sparse(b)));
            assertHolds(a.mul(b), sparse.mul(samples.sparse(b)));
            assertHolds(a.mul(b), sparse.mul(b));
            INDArray factors = samples.dense(shape[shape.length - 1]);
            assertHolds(a.mul(factors), sparse.mul(factors));
            assertEquals(sum(a), sparse.sum().getDouble(0), 0);
            for (int axis = -1; axis < shape.length; axis++) {
                assertHolds(a.sum(axis), sparse.sum(axis));
            }
        });
    }
}
