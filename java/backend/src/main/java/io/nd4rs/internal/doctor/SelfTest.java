package io.nd4rs.internal.doctor;

import io.nd4rs.internal.array.RustNDArray;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bytedeco.javacpp.FloatPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.linalg.ops.transforms.Transforms;

/** One small job for each part that can fail by itself. A check that fails throws. */
final class SelfTest {
    static final Map<String, Runnable> CHECKS = new LinkedHashMap<>();

    /** Enough for the threads to share. */
    private static final int SIDE = 512;

    static {
        CHECKS.put("ND4J picks this backend", SelfTest::backend);
        CHECKS.put(
                "arithmetic and sums",
                () -> expect(3.0 * SIDE * SIDE, filled(1).add(2).sumNumber()));
        CHECKS.put(
                "vectorised functions",
                () -> expect(Math.E, Transforms.exp(filled(1)).meanNumber()));
        CHECKS.put(
                "matrix products",
                () -> expect(6.0 * SIDE, filled(2).mmul(filled(3)).minNumber()));
        CHECKS.put("factorisations", SelfTest::inverse);
        CHECKS.put(
                "JavaCPP's pointers",
                () -> expect(7, new FloatPointer(filled(7).data().pointer()).get(1)));
    }

    private SelfTest() {}

    private static void backend() {
        if (Nd4j.getBackend().getNDArrayClass() != RustNDArray.class) {
            throw new IllegalStateException("it picked " + Nd4j.getBackend());
        }
    }

    private static void inverse() {
        INDArray matrix = Nd4j.createFromArray(new double[][] {{4, 7}, {2, 6}});
        expect(-0.7, InvertMatrix.invert(matrix, false).getDouble(0, 1));
    }

    private static INDArray filled(double value) {
        return Nd4j.valueArrayOf(new long[] {SIDE, SIDE}, value, DataType.FLOAT);
    }

    private static void expect(double right, Number found) {
        if (!(Math.abs(found.doubleValue() / right - 1) < 1e-6)) {
            throw new IllegalStateException("got " + found + " where " + right + " is right");
        }
    }
}
