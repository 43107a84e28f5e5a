package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BaseScalarOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** The rows of {@link Repairs} for legacy ops. Each returns the id of the op to run in the place of the class's own. */
final class LegacyRepairs {
    private static final int OWN = OpTable.ABSENT;
    private static final int FLOOR_MOD = OpTable.legacy(Native.FAMILY_SCALAR, 21);

    private static final int LEAKY_RELU = OpTable.legacy(Native.FAMILY_SCALAR, 35);
    private static final int THRESHOLDED_RELU = OpTable.named("thresholdedrelu");

    private LegacyRepairs() {}

    /** Several namespace methods pass their array of axes to the constructor that takes an output there. */
    static int axesSentAsOutput(Op op, OpContext context) {
        INDArray axes = op.z();
        if (context == null
                && axes != null
                && axes.rank() <= 1
                && namesNoAxis(op)
                && isIndexType(axes)
                && Caller.isNamespace()) {
            ((BaseReduceOp) op)
                    .setDimensions(axes.isEmpty() ? new int[0] : axes.ravel().toIntVector());
            op.setZ(null);
        }
        return OWN;
    }

    private static boolean isIndexType(INDArray array) {
        return array.dataType().isIntType();
    }

    private static boolean namesNoAxis(Op op) {
        int[] axes = ((DifferentialFunction) op).getDimensions();
        return axes == null || axes.length == 0;
    }

    /** Its constructor keeps nothing of an array of axes, so the most that can be done is to say so. */
    static int norm2(Op op, OpContext context) {
        if (context == null && op.z() == null && namesNoAxis(op) && Caller.isNamespaceTaking(INDArray.class)) {
            throw new ND4JIllegalStateException(
                    "The constructor of Norm2 discards an array of axes. Pass them as ints");
        }
        return OWN;
    }

    /** Most of the constructors that take a tolerance keep it in a field. The op takes it as its third extra argument. */
    static int tolerance(Op op, OpContext context) {
        Object[] extras = op.extraArgs();
        double tolerance = extras == null || extras.length < 3 ? Repairs.field(op, "eps", Double.class) : 0;
        if (tolerance != 0) {
            op.setExtraArgs(new Object[] {0.0, 0.0, tolerance});
        }
        return OWN;
    }

    /** The namespaces' constructors name the input as the output, although only a BOOL array can take the result. */
    @SuppressWarnings("ReferenceEquality")
    static int truthValuesInPlace(Op op, OpContext context) {
        if (context == null && op.x() != null && op.z() == op.x() && !op.x().isB() && Caller.isNamespace()) {
            op.setZ(null);
        }
        return OWN;
    }

    /**
     * What is below the cutoff is to become 0, but the class's op raises it to the cutoff. RRELU, outside training, passes
     * its mean slope as the cutoff.
     */
    static int relu(Op op, OpContext context) {
        double cutoff = ((BaseScalarOp) op).scalar().getDouble(0L);
        if (cutoff == 0) {
            return OWN;
        }
        if (context == null && Caller.isRandomizedRelu()) {
            return LEAKY_RELU;
        }
        op.setExtraArgs(new Object[] {cutoff});
        return THRESHOLDED_RELU;
    }

    /** The namespaces' {@code floorMod} of a number makes this class, whose remainder has the sign of the dividend. */
    @SuppressWarnings("ReferenceEquality")
    static int floorMod(Op op, OpContext context) {
        boolean isInGraph = ((DifferentialFunction) op).getSameDiff() != null;
        return isInGraph || (op.z() == op.x() && Caller.isNamespace()) ? FLOOR_MOD : OWN;
    }
}
