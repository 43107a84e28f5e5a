package io.nd4rs.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.ChildJvm;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Loops that never close an array. The heap is touched in advance, so all that the process gains is native. */
@Tag("soak")
class LevellingTest {
    private static final long MB = 1_000_000;

    enum Loop {
        SMALL_ARRAYS(50_000_000, 0) {
            @Override
            IntConsumer step() {
                INDArray ones = Nd4j.ones(3, 7);
                return ones::mul;
            }
        },
        MIDDLING_ARRAYS(5_000_000, 0) {
            @Override
            IntConsumer step() {
                return i -> Nd4j.ones(200 + i % 3000);
            }
        },
        LARGE_ARRAYS(200, 200 * MB) {
            @Override
            IntConsumer step() {
                INDArray ones = Nd4j.ones(DataType.FLOAT, 25 * MB);
                return i -> assertEquals(i + 1, ones.add(i).getDouble(7));
            }
        },
        VIEWS(5_000_000, 0) {
            @Override
            IntConsumer step() {
                return i -> Nd4j.ones(40, 30)
                        .get(interval(i % 20, 21 + i % 19))
                        .transpose()
                        .getRow(i % 30);
            }
        },
        NEW_SHAPES(2_000_000, 0) {
            @Override
            IntConsumer step() {
                return i -> {
                    long[] shape = new long[8];
                    for (int axis = 0, rest = i; axis < 7; axis++, rest /= 10) {
                        shape[axis] = 1L + rest % 10;
                    }
                    shape[7] = i % 50 == 0 ? 1 : 0;
                    Nd4j.create(DataType.INT8, shape).sum(2);
                };
            }
        },
        SHORT_LIVED_THREADS(30_000, 0) {
            @Override
            IntConsumer step() {
                Runnable work = () -> Nd4j.ones(70, 90)
                        .mmul(Nd4j.ones(70, 90).transpose())
                        .sum(0)
                        .sumNumber();
                return i -> CompletableFuture.runAsync(work, task -> new Thread(task).start())
                        .join();
            }
        };

        final int steps;
        final long liveBytes;

        Loop(int steps, long liveBytes) {
            this.steps = steps;
            this.liveBytes = liveBytes;
        }

        abstract IntConsumer step();
    }

    @ParameterizedTest
    @EnumSource(Loop.class)
    void memoryLevelsOffUnderTwiceTheLiveDataAnd300Megabytes(Loop loop) throws Exception {
        System.out.print(ChildJvm.run(
                Child.class,
                "-Dloop=" + loop,
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
    }

    static final class Child {
        public static void main(String[] args) {
            Loop loop = Loop.valueOf(System.getProperty("loop"));
            Nd4j.ones(1).addi(1);
            long before = Pointer.physicalBytes();
            IntConsumer step = loop.step();
            long[] peaks = new long[2];
            for (int i = 0; i < loop.steps; i++) {
                step.accept(i);
                if (i % (1 + loop.steps / 5000) == 0) {
                    int half = i < loop.steps / 2 ? 0 : 1;
                    peaks[half] = Math.max(peaks[half], Pointer.physicalBytes() - before);
                }
            }
            System.out.printf(
                    "%s: peaks of %d MB in the first half and %d MB in the second%n",
                    loop, peaks[0] / MB, peaks[1] / MB);
            assertTrue(Math.max(peaks[0], peaks[1]) < 2 * loop.liveBytes + 300 * MB);
            assertTrue(peaks[1] < peaks[0] + 50 * MB, "It is still growing");
        }
    }
}
