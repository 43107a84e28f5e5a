package io.nd4rs;

import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

class ThreadsTest {
    @Test
    void resultsHaveTheSameBitsOnOneTwoAndEightThreads() throws Exception {
        ChildJvm.run(OnEachCount.class, "-XX:ActiveProcessorCount=8");
    }

    static final class OnEachCount {
        public static void main(String[] args) {
            for (DataType type : new DataType[] {DataType.FLOAT, DataType.DOUBLE}) {
                work(type).forEach((name, call) -> {
                    double[] alone = run(1, call);
                    assertArrayEquals(alone, run(2, call), name);
                    assertArrayEquals(alone, run(8, call), name);
                });
            }
        }

        private static double[] run(int threads, Supplier<INDArray> call) {
            Nd4j.getEnvironment().setMaxThreads(threads);
            assertEquals(threads, Nd4j.getEnvironment().maxThreads());
            Nd4j.getRandom().setSeed(1);
            return call.get().ravel().toDoubleVector();
        }

        private static Map<String, Supplier<INDArray>> work(DataType type) {
            INDArray wide = Nd4j.randn(type, 301, 3000);
            INDArray square = wide.mmul(wide.transpose());
            INDArray images = Nd4j.randn(type, 9, 8, 33, 31);
            INDArray weights = Nd4j.randn(type, 3, 3, 8, 8);
            long[] window = {3, 3, 1, 1, 0, 0, 1, 1, 1, 0};
            Map<String, Supplier<INDArray>> work = new LinkedHashMap<>();
            work.put("sum", wide::sum);
            work.put("column sums", () -> wide.sum(0));
            work.put("channel means", () -> images.mean(0, 2, 3));
            work.put("deviations", () -> wide.std(1));
            work.put("running sums", () -> wide.ravel().cumsum(0));
            work.put("softmax", () -> Transforms.softmax(wide));
            work.put("tanh", () -> Transforms.tanh(wide.transpose()));
            work.put("sort", () -> Nd4j.sort(wide.ravel().dup(), true));
            work.put("randn", () -> Nd4j.randn(type, 700_001));
            work.put("deep product", () -> wide.mmul(wide.transpose()));
            work.put("wide product", () -> square.mmul(wide));
            work.put("skinny product", () -> wide.transpose().mmul(wide.getColumns(0, 1, 2)));
            work.put("matrix times vector", () -> wide.mmul(wide.getRow(0, true).transpose()));
            work.put("dot", () -> wide.reshape(1, -1).mmul(wide.reshape(-1, 1)));
            work.put(
                    "convolution",
                    () -> op("conv2d", images, weights).ints(window).run()[0]);
            work.put(
                    "its gradient",
                    () -> op("conv2d_bp", images, weights, images).ints(window).run()[1]);
            work.put("solve", () -> op("solve", square, wide).run()[0]);
            work.put("svd", () -> op("svd", square).ints(0, 1, 16).run()[1]);
            for (String factorisation : new String[] {"lu", "qr", "cholesky"}) {
                work.put(factorisation, () -> op(factorisation, square.add(square.transpose()))
                        .run()[0]);
            }
            return work;
        }
    }

    @Test
    void threadsThatComputeCloseAndPurgeBesideCollectionsGetTheLoneResults() throws Exception {
        Churn.run(Duration.ofSeconds(3));
    }

    @Test
    void threeHundredThreadsMultiplyAtOnce() throws Exception {
        Churn.onThreads(300, thread -> {
            INDArray ones = Nd4j.ones(DataType.FLOAT, 200, 200);
            for (int round = 0; round < 10; round++) {
                INDArray product = ones.mmul(ones);
                assertEquals(200.0, product.minNumber());
                assertEquals(200.0, product.maxNumber());
            }
        });
    }
}
