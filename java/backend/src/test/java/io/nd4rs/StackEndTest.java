package io.nd4rs;

import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.internal.jni.Native;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Calls that are tried again at each depth, from the very end of a stack upwards, until they get through. */
class StackEndTest {
    @Test
    void aCallNearTheEndOfTheStackOverflowsOrWorks() throws Exception {
        ChildJvm.run(Retries.class);
    }

    static final class Retries {
        private static int overflows;

        @SuppressWarnings("InfiniteRecursion")
        private static void fromTheEnd(Runnable call) {
            try {
                fromTheEnd(call);
            } catch (StackOverflowError e) {
                overflows++;
                call.run();
            }
        }

        /** Rust's first exception, which needs no class that has yet to be initialised. */
        private static void refuse() {
            try {
                Native.setThreads(-1);
            } catch (RuntimeException expected) {
                return;
            }
            throw new AssertionError();
        }

        public static void main(String[] args) {
            INDArray square =
                    Nd4j.rand(DataType.DOUBLE, 150, 150).addi(Nd4j.eye(150).muli(150));
            fromTheEnd(Retries::refuse);

            INDArray images = Nd4j.rand(DataType.FLOAT16, 2, 20, 20, 8);
            INDArray filters = Nd4j.rand(DataType.FLOAT16, 3, 3, 8, 8);
            INDArray words = Nd4j.create("a", "b", "a");
            // Made here, because JavaCPP's own Pointer.asByteBuffer cannot bear an overflow.
            byte[] npy = Nd4j.toNpyByteArray(square);
            List<Runnable> calls = List.of(
                    () -> assertEquals(
                            6.0, Nd4j.ones(3, 1 + overflows).getColumn(0).mul(2).sumNumber()),
                    () -> assertEquals(1, Nd4j.ones(300).data().asNioFloat().get(7)),
                    () -> assertEquals(2, op("unique", words).run()[0].length()),
                    () -> assertTrue(
                            square.mmul(square.transpose()).std(0).maxNumber().doubleValue() > 0),
                    () -> Nd4j.sort(square.dup(), 0, true),
                    () -> op("svd", square).ints(0, 1, 16).run(),
                    () -> op("qr", square).run(),
                    () -> op("eig", square).run(),
                    () -> op("matrix_inverse", square).run(),
                    () -> op("softmax", images).run(),
                    () -> op("top_k", square).ints(3).run(),
                    () -> op("conv2d", images, filters)
                            .ints(3, 3, 1, 1, 0, 0, 1, 1, 1, 1)
                            .run(),
                    () -> Nd4j.getCompressor().decompress(Nd4j.getCompressor().compress(square, "GZIP")),
                    () -> Nd4j.createNpyFromByteArray(npy));
            for (Runnable call : calls) {
                // A class whose initialiser overflows is lost for good, in any program.
                call.run();
                int before = overflows;
                fromTheEnd(call);
                assertTrue(overflows > before + 1);
            }
            assertThrows(RuntimeException.class, () -> Native.setThreads(-1));
        }
    }
}
