package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastGradientArgs;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarSetValue;
import org.nd4j.linalg.api.ops.impl.transforms.bool.MatchConditionTransform;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.Set;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.CopyOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.RemainderOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Not;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;

/** The legacy op classes of nd4j-api whose numbers or arguments do not say what the class means. */
final class Misnumbered {
    private Misnumbered() {}

    /** Returns the id of the op that the class means, or {@link OpTable#ABSENT} if its own number is right. */
    static int meaning(Op op, boolean hasY) {
        if (op instanceof ScalarSetValue) {
            return OpTable.legacy(Native.FAMILY_SCALAR, 6);
        } else if (op instanceof RelativeError) {
            return OpTable.legacy(Native.FAMILY_PAIRWISE, 24);
        } else if (op instanceof BinaryRelativeError) {
            return OpTable.legacy(Native.FAMILY_PAIRWISE, 25);
        } else if (op instanceof BinaryMinimalRelativeError) {
            return OpTable.legacy(Native.FAMILY_PAIRWISE, 26);
        } else if (op instanceof Eps) {
            if (Caller.isLineSearch()) {
                return OpTable.ABSENT;
            }
            return OpTable.legacy(hasY ? Native.FAMILY_PAIRWISE_BOOL : Native.FAMILY_SCALAR_BOOL, 3);
        } else if (op instanceof MatchConditionTransform && hasY) {
            return OpTable.legacy(Native.FAMILY_PAIRWISE_BOOL, 5);
        } else if (op instanceof Not) {
            return OpTable.legacy(hasY ? Native.FAMILY_PAIRWISE_BOOL : Native.FAMILY_SCALAR_BOOL, hasY ? 10 : 0);
        } else if (op instanceof BroadcastGradientArgs) {
            throw new IllegalArgumentException(
                    "The class BroadcastGradientArgs cannot run: it has one output, and the op has two");
        } else if (hasY) {
            return OpTable.ABSENT;
        } else if (op instanceof PowPairwise || op instanceof RemainderOp) {
            throw new IllegalArgumentException("Op " + op.opName() + " needs a second array");
        }
        return op instanceof CopyOp || op instanceof Set
                ? OpTable.legacy(Native.FAMILY_TRANSFORM_ANY, 0)
                : OpTable.ABSENT;
    }

    /** Returns the op's extra arguments. Stabilize keeps its own in fields, and never sends them. */
    static Object[] extraArguments(Op op) {
        if (op instanceof Eps) {
            // Without a second array, the comparison is with zero.
            return new Object[] {0};
        } else if (!(op instanceof Stabilize)) {
            return op.extraArgs();
        }
        return new Object[] {Repairs.field(op, "k", Number.class), Repairs.field(op, "cutOff", Number.class)};
    }
}
