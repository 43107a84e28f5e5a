package io.nd4rs.linalg;

import static io.nd4rs.linalg.Samples.assertClose;
import static io.nd4rs.linalg.Samples.assertRefused;
import static io.nd4rs.linalg.Samples.identity;
import static io.nd4rs.linalg.Samples.matrix;
import static io.nd4rs.linalg.Samples.row;
import static io.nd4rs.linalg.Samples.rows;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.nd4rs.linalg.Samples.Lying;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.custom.BatchMmul;
import org.nd4j.linalg.factory.Nd4j;

/** The products that nd4j-native gets wrong, refuses or crashes on. */
@Tag("anyDevice")
class ProductsTest {
    private final Samples samples = new Samples();

    @Test
    void halvesAreSummedInFloat() {
        INDArray a = matrix(2, 4096, (i, j) -> (1 + (i * 4096 + j) % 5) / 4.0);
        INDArray b = matrix(4096, 2, (i, j) -> (1 + (i * 2 + j) % 3) / 4.0);
        INDArray left = a.castTo(DataType.FLOAT16);
        INDArray right = b.castTo(DataType.FLOAT16);
        assertClose(a.mmul(b), left.mmul(right), 0.5 / 1535);
        assertClose(a.mmul(b), Nd4j.matmul(left, right), 0.5 / 1535);
    }

    @Test
    void batchMmulOfSameDiff() {
        SameDiff graph = SameDiff.create();
        SDVariable[] left = {graph.var(Nd4j.ones(DataType.FLOAT, 2, 6))};
        SDVariable[] right = {graph.var(matrix(6, 4, (i, j) -> 4 * i + j + 1).castTo(DataType.FLOAT))};
        assertClose(rows(row(66, 72, 78, 84), row(66, 72, 78, 84)), graph.batchMmul(left, right)[0].eval(), 0);
    }

    @Test
    void batchMmulOfArraysInAnyLayout() {
        INDArray[] left = {samples.any(5, 3), Lying.STRIDED.copy(samples.any(5, 3))};
        INDArray[] right = {samples.any(5, 4).dup('f'), samples.any(5, 4)};
        INDArray[] products = Nd4j.exec(new BatchMmul(left, right, true, false));
        assertClose(left[0].transpose().mmul(right[0]), products[0], 1e-14);
        assertClose(left[1].transpose().mmul(right[1]), products[1], 1e-14);
        assertRefused("must have shape", () -> Nd4j.exec(new BatchMmul(left, right, false, false)));
    }

    @Test
    void batchesBroadcast() {
        INDArray a = samples.any(6, 4).reshape(2, 1, 3, 4);
        INDArray b = samples.any(12, 5).reshape(3, 4, 5);
        INDArray product = Nd4j.matmul(a, b);
        assertArrayEquals(new long[] {2, 3, 3, 5}, product.shape());
        assertClose(a.slice(1).slice(0).mmul(b.slice(2)), product.slice(1).slice(2), 1e-14);
    }

    @Test
    void tensorProductsOverNoAxesAndBadOnes() {
        INDArray x = Nd4j.createFromArray(1.0, 2);
        assertClose(rows(row(1, 2), row(2, 4)), Nd4j.tensorMmul(x, x, new int[][] {{}, {}}), 0);
        INDArray a = samples.any(2, 3);
        for (int[][] axes : List.of(new int[][] {{0}, {1}}, new int[][] {{0, 0}, {0, 0}}, new int[][] {{2}, {0}})) {
            assertRefused("tensormmul", () -> Nd4j.tensorMmul(a, a, axes));
        }
    }

    @Test
    @Tag("slow")
    void threeHundredThreadsMultiplyAndFactoriseAtOnce() throws InterruptedException, ExecutionException {
        INDArray a = samples.positiveDefinite(60);
        Callable<Void> work = () -> {
            INDArray ones = Nd4j.ones(DataType.FLOAT, 200, 200);
            for (int round = 0; round < 10; round++) {
                assertClose(ones.mul(200), ones.mmul(ones), 0);
            }
            assertClose(identity(60), a.mmul(Nd4j.linalg().matrixInverse(a)), 1e-11);
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(300);
        try {
            for (Future<Void> outcome : pool.invokeAll(Collections.nCopies(300, work))) {
                outcome.get();
            }
        } finally {
            pool.shutdown();
        }
    }
}
