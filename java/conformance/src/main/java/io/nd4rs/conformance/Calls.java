package io.nd4rs.conformance;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Short ways to call a custom op by name. */
final class Calls {
    private Calls() {}

    static INDArray[] custom(String name, INDArray... inputs) {
        return custom(name, new long[0], new double[0], inputs);
    }

    static INDArray[] custom(String name, long[] ints, double[] floats, INDArray... inputs) {
        return flagged(name, ints, floats, new boolean[0], inputs);
    }

    static INDArray[] flagged(String name, long[] ints, double[] floats, boolean[] flags, INDArray... inputs) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(inputs).build();
        op.addIArgument(ints);
        op.addTArgument(floats);
        op.addBArgument(flags);
        return Nd4j.exec(op);
    }

    /** Returns whether the work is refused. Any other failure is the case's own. */
    static String refusal(Runnable work) {
        try {
            work.run();
            return "accepted";
        } catch (RuntimeException thrown) {
            if (!Failure.of(thrown).isRefusal()) {
                throw thrown;
            }
            return "refused";
        }
    }

    static long[] ints(long... values) {
        return values;
    }

    static double[] floats(double... values) {
        return values;
    }
}
