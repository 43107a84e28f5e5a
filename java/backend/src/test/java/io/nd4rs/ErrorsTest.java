package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Abs;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;

/** What is wrong or unbuilt gets an exception that names it, and changes nothing. */
class ErrorsTest {
    private static void assertRefused(Class<? extends Throwable> kind, Executable call, String... phrases) {
        String message = assertThrows(kind, call).getMessage();
        for (String phrase : phrases) {
            assertTrue(message.contains(phrase), message);
        }
    }

    private static Executable custom(String name, INDArray input, long... ints) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(input).build();
        op.addIArgument(ints);
        return () -> Nd4j.exec(op);
    }

    @Test
    void anErrorInRustNamesTheOpTheShapesAndTheTypes() {
        INDArray result = Nd4j.ones(DataType.FLOAT, 3, 7);
        assertRefused(
                ND4JIllegalStateException.class,
                () -> Nd4j.exec(new AddOp(Nd4j.ones(DataType.FLOAT, 3, 7), Nd4j.ones(DataType.INT32, 2), result)),
                "add(FLOAT[3, 7], INT[2]) -> (FLOAT[3, 7])",
                "broadcast");
        assertEquals(Nd4j.ones(DataType.FLOAT, 3, 7), result);
    }

    @Test
    void aPanicInRustArrivesAsAnExceptionAndLeavesTheBackendWorking() {
        INDArray operand = Nd4j.ones(DataType.DOUBLE, 300, 2);
        assertRefused(
                IllegalStateException.class,
                () -> OpCall.of(OpTable.named("self_test_panic"), operand).into(),
                "self_test_panic(DOUBLE[300, 2])",
                "internal error",
                "asked for a panic");
        assertEquals(600.0, operand.sumNumber());
    }

    @Test
    void whatIsNotBuiltIsNamed() {
        INDArray x = Nd4j.ones(2, 2);
        Abs unnumbered = new Abs(x) {
            @Override
            public int opNum() {
                return 99;
            }
        };
        assertRefused(UnsupportedOperationException.class, () -> Nd4j.exec(unnumbered), "abs");
        DynamicCustomOp selfTest = new DynamicCustomOp("testcustom", new INDArray[] {x}, null);
        assertRefused(UnsupportedOperationException.class, () -> Nd4j.exec(selfTest), "testcustom");
        assertRefused(
                UnsupportedOperationException.class,
                () -> Nd4j.getBlasWrapper().level1().rotmg(x, x, x, 1, x),
                "Level1.rotmg");
        assertRefused(
                UnsupportedOperationException.class,
                () -> NativeOpsHolder.getInstance().getDeviceNativeOps().createStream(),
                "NativeOps.createStream");
    }

    @Test
    void anOutputOfTheWrongShapeIsNotWritten() {
        INDArray parent = Nd4j.zeros(10, 8);
        assertRefused(
                ND4JIllegalStateException.class,
                () -> Nd4j.exec(new Tanh(Nd4j.ones(8, 8), parent.get(interval(1, 3)))),
                "tanh");
        assertRefused(
                ND4JIllegalStateException.class,
                () -> Nd4j.matmul(Nd4j.ones(8, 3), Nd4j.ones(3, 10), parent),
                "[8, 10]");
        assertRefused(ND4JIllegalStateException.class, () -> Nd4j.ones(3, 4).sum(parent, 0), "reduce_sum");
        assertEquals(0.0, parent.norm1Number());
    }

    @Test
    void impossibleWindowsAreRefused() {
        INDArray image = Nd4j.ones(1, 1, 4, 4);
        assertRefused(ND4JIllegalStateException.class, custom("maxpool2d", image, 2, 2, 0, 0, 0, 0, 1, 1, 0), "stride");
        assertRefused(
                ND4JIllegalStateException.class,
                custom("avgpool2d", image, 5, 5, 2, 2, 0, 0, 1, 1, 0, 0),
                "does not fit");
        assertRefused(
                ND4JIllegalStateException.class, custom("im2col", image, 9, 9, 1, 1, 0, 0, 1, 1, 0), "does not fit");
        assertRefused(ND4JIllegalStateException.class, custom("im2col", image, 2, 2), "9 integer arguments");
    }

    @Test
    void sizesThatOverflowOrReachOutsideAreRefused() {
        assertRefused(
                ND4JIllegalStateException.class, () -> Nd4j.create(DataType.FLOAT, 1L << 32, 1L << 32), "too many");
        assertRefused(ND4JIllegalStateException.class, () -> Nd4j.create(DataType.FLOAT, (1L << 62) + 1), "too many");
        assertRefused(ND4JIllegalStateException.class, custom("tile", Nd4j.ones(4), (1L << 62) + 1), "too many");
        assertRefused(OutOfMemoryError.class, () -> Nd4j.create(DataType.FLOAT, 1L << 50), "bytes");
        assertRefused(
                IllegalArgumentException.class,
                () -> Nd4j.create(Nd4j.createBuffer(new float[12]), 300_000_000L, 4L),
                "does not fit");
    }

    @Test
    void indicesAreCheckedOnEachAxis() {
        INDArray matrix = Nd4j.zeros(3, 4);
        assertRefused(IndexOutOfBoundsException.class, () -> matrix.getDouble(0, 4), "outside");
        assertRefused(IllegalArgumentException.class, () -> matrix.getDouble(0, 5), "outside");
        assertRefused(IllegalArgumentException.class, () -> matrix.putScalar(new long[] {-4, 0}, 1), "outside");
        assertRefused(IllegalArgumentException.class, () -> matrix.get(point(3)), "outside");
        assertRefused(IllegalStateException.class, () -> matrix.get(all(), interval(2, 5)), "does not fit");
        assertRefused(ND4JIllegalStateException.class, () -> matrix.sum(2), "axis 2");
        assertRefused(IndexOutOfBoundsException.class, () -> matrix.data().getDouble(12), "outside");
    }

    /** Rust turns a panic into an IllegalStateException, which no bad call may cause. */
    @Test
    void seededNonsenseEndsInAResultOrARefusal() {
        Random random = new Random(1);
        long[] awkward = {0, 1, 1, 1, 2, 2, 3, -1, -7, 99, Integer.MAX_VALUE, Long.MIN_VALUE};
        DataType[] types = {
            DataType.FLOAT, DataType.FLOAT, DataType.FLOAT16, DataType.INT32, DataType.UINT64, DataType.BOOL
        };
        Supplier<INDArray> array = () -> Nd4j.ones(
                types[random.nextInt(types.length)],
                random.longs(random.nextInt(7), 0, 8)
                        .map(side -> side == 0 ? 0 : 1 + side % 2)
                        .toArray());
        int results = 0;
        for (int op = 0; op < Native.opTable().lines().count(); op++) {
            for (int round = 0; round < 400 && op != OpTable.named("self_test_panic"); round++) {
                INDArray common = array.get();
                Supplier<INDArray> operand = () -> random.nextBoolean() ? common : array.get();
                OpCall call = OpCall.of(
                                op,
                                Stream.generate(operand)
                                        .limit(random.nextInt(5))
                                        .toArray(INDArray[]::new))
                        .ints(random.ints(
                                        random.nextBoolean() ? random.nextInt(3) : 11,
                                        0,
                                        random.nextBoolean() ? 5 : awkward.length)
                                .mapToLong(i -> awkward[i])
                                .toArray())
                        .floats(random.doubles(random.nextInt(5), -2, 9).toArray())
                        .flags(random.nextBoolean());
                try {
                    call.into(Stream.generate(operand)
                            .limit(random.nextInt(4) == 0 ? 3 : 1)
                            .toArray(INDArray[]::new));
                    results++;
                } catch (ND4JIllegalStateException | UnsupportedOperationException refused) {
                    assertTrue(refused.getMessage().startsWith("Op "), refused.getMessage());
                }
            }
        }
        assertTrue(results > 2000, results + " calls were accepted");
    }
}
