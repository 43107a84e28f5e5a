package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The functions that are our own approximations, with their bounds in units of the last place. */
public enum VectorisedFunction {
    EXP(Transforms::exp, Math::exp, 1.1, 2),
    TANH(Transforms::tanh, Math::tanh, 2.5, 4),
    SIGMOID(Transforms::sigmoid, x -> x < 0 ? Math.exp(x) / (1 + Math.exp(x)) : 1 / (1 + Math.exp(-x)), 3, 4);

    private static final int BATCH = 1 << 18;

    @SuppressWarnings("ImmutableEnumChecker")
    private final UnaryOperator<INDArray> ours;

    @SuppressWarnings("ImmutableEnumChecker")
    private final DoubleUnaryOperator reference;

    private final double floatBound;

    /** From Java's own DOUBLE result, which is itself rounded. */
    private final double doubleBound;

    VectorisedFunction(
            UnaryOperator<INDArray> ours, DoubleUnaryOperator reference, double floatBound, double doubleBound) {
        this.ours = ours;
        this.reference = reference;
        this.floatBound = floatBound;
        this.doubleBound = doubleBound;
    }

    /** Tries every bit pattern that is a multiple of the step, and returns the worst error. */
    public double checkFloats(int step) {
        double worst = 0;
        float[] x = new float[BATCH];
        for (long bits = 0; bits < 1L << 32; ) {
            for (int i = 0; i < BATCH; i++, bits += step) {
                x[i] = Float.intBitsToFloat((int) bits);
            }
            float[] y = ours.apply(Nd4j.createFromArray(x)).data().asFloat();
            for (int i = 0; i < BATCH; i++) {
                double exact = reference.applyAsDouble(x[i]);
                if (Float.compare(y[i], (float) exact) != 0) {
                    worst = Math.max(worst, Math.abs(y[i] - exact) / Math.ulp((float) exact));
                }
            }
        }
        assertTrue(worst <= floatBound, this + " of a FLOAT is off by " + worst);
        return worst;
    }

    /** Tries seeded values of every size from 2⁻⁴⁰ to 2¹⁰, and returns the worst error. */
    public double checkDoubles(int count) {
        Random random = new Random(1);
        double[] x = random.doubles(count, -1, 1)
                .map(value -> Math.scalb(value, 10 - random.nextInt(random.nextBoolean() ? 12 : 50)))
                .toArray();
        double[] y = ours.apply(Nd4j.createFromArray(x)).toDoubleVector();
        double worst = 0;
        for (int i = 0; i < count; i++) {
            double exact = reference.applyAsDouble(x[i]);
            if (y[i] != exact) {
                worst = Math.max(worst, Math.abs(y[i] - exact) / Math.ulp(exact));
            }
        }
        assertTrue(worst <= doubleBound, this + " of a DOUBLE is off by " + worst);
        return worst;
    }
}
