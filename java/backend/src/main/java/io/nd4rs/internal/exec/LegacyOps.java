package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.unbuilt.Unbuilt;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BaseTransformOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.bool.MatchConditionTransform;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;

/** Turns one legacy op object into a call. A context, where there is one, supplies x, y and z. */
final class LegacyOps {
    private static final int ASSIGN = OpTable.legacy(Native.FAMILY_TRANSFORM_ANY, 0);

    /** The place of a reduction's flag. */
    private static final int ALL_PAIRS = 2;

    private final Op op;
    private final OpContext context;
    private final INDArray x;
    private final INDArray y;
    private final INDArray z;

    /** The id of the op that {@link Repairs} puts in the place of the class's own, if any. */
    private final int repaired;

    LegacyOps(Op op, OpContext context) {
        this.op = op;
        this.context = context;
        repaired = Repairs.apply(op, context);
        x = context == null ? op.x() : context.getInputArray(0);
        y = context == null ? op.y() : context.getInputArray(1);
        z = context == null ? op.z() : context.getOutputArray(0);
        // A compressed array does not report its element type, from which ops derive their result's.
        decompress(x);
        decompress(y);
    }

    private static void decompress(INDArray array) {
        if (array != null && array.isCompressed()) {
            Nd4j.getCompressor().decompressi(array);
        }
    }

    /** Runs the op, and returns its z. Only a random op uses the generator, and null means this thread's. */
    INDArray execute(Random random) {
        Condition kept = Masks.keptBy(op);
        if (kept != null) {
            return byMask(Masks.of(x, kept));
        }
        // A test for a class is one comparison, and one for an interface is a search.
        if (op instanceof BaseTransformOp) {
            return transform((BaseTransformOp) op);
        } else if (op instanceof ScalarOp) {
            return run(scalarCall((ScalarOp) op), z);
        } else if (op instanceof TransformOp) {
            return transform((TransformOp) op);
        } else if (op instanceof ReduceOp) {
            return reduce((ReduceOp) op);
        } else if (op instanceof BroadcastOp) {
            return broadcast((BroadcastOp) op);
        } else if (op instanceof IndexAccumulation) {
            return indexReduce((IndexAccumulation) op, x, extraArguments());
        } else if (op instanceof RandomOp) {
            return draw(random == null ? Nd4j.getRandom() : random);
        }
        throw unbuilt();
    }

    /**
     * Returns the call that {@link #execute} would make, or null if it would do more than that. It reads nothing of x, y and z
     * but their types.
     */
    OpCall describe() {
        if (Masks.keptBy(op) != null) {
            return null;
        } else if (op instanceof ScalarOp) {
            return ((ScalarOp) op).dimensions() == null ? scalarCall((ScalarOp) op) : null;
        } else if (op instanceof TransformOp) {
            int id = id(transformFamily(((TransformOp) op).getOpType()));
            ((TransformOp) op).validateDataTypes(context, false);
            return transformCall(id, extraArguments());
        } else if (op instanceof ReduceOp) {
            OpCall call = reduceCall((ReduceOp) op);
            return leavesAllAxes() || call.flags[ALL_PAIRS] ? null : call.types(z.dataType());
        }
        return op instanceof IndexAccumulation ? indexCall((IndexAccumulation) op, x, extraArguments()) : null;
    }

    private UnsupportedOperationException unbuilt() {
        return Unbuilt.feature("the op " + op.opName() + " (" + op.getClass().getSimpleName() + ")");
    }

    private int id(int family) {
        int meant = repaired == OpTable.ABSENT ? Misnumbered.meaning(op, y != null) : repaired;
        int id = meant == OpTable.ABSENT ? OpTable.legacyOrAbsent(family, op.opNum()) : meant;
        if (id == OpTable.ABSENT) {
            throw unbuilt();
        }
        return id;
    }

    private double[] extraArguments() {
        Object[] extras = Misnumbered.extraArguments(op);
        double[] values = extras == null ? OpCall.NO_FLOATS : new double[extras.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = extras[i] instanceof Number ? ((Number) extras[i]).doubleValue() : 0;
        }
        return ConditionModes.translate(op, values);
    }

    private static int[] axesIn(INDArray dimensions) {
        return dimensions == null ? null : dimensions.toIntVector();
    }

    private INDArray run(OpCall call, INDArray output) {
        if (output != null) {
            call.into(output);
            return output;
        }
        return keep(call.intoNew()[0]);
    }

    private INDArray keep(INDArray output) {
        if (context == null) {
            op.setZ(output);
        } else {
            context.setOutputArray(0, output);
        }
        return output;
    }

    /** Runs an op that takes a condition, given where x meets it. */
    private INDArray byMask(INDArray mask) {
        if (op instanceof IndexAccumulation) {
            return indexReduce((IndexAccumulation) op, mask, new double[] {0, 0, ConditionModes.GREATER_THAN});
        } else if (op instanceof MatchConditionTransform) {
            return run(OpCall.of(ASSIGN, mask), z);
        }
        INDArray values = y == null ? OpCall.asArray((Number) op.extraArgs()[1]) : y;
        return run(OpCall.of(OpTable.named("where_np"), mask, values.castTo(x.dataType()), x), z);
    }

    private OpCall scalarCall(ScalarOp scalarOp) {
        int id = id(scalarOp.getOpType() == Op.Type.SCALAR_BOOL ? Native.FAMILY_SCALAR_BOOL : Native.FAMILY_SCALAR);
        if (scalarOp.dimensions() != null) {
            return OpCall.of(id, x, y).axes(axesIn(scalarOp.dimensions())).floats(extraArguments());
        }
        INDArray scalar = scalarOp.scalar();
        return OpCall.of(id, x).floats(extraArguments()).scalar(scalar.getNumber(0L));
    }

    private INDArray transform(TransformOp transform) {
        int id = id(transformFamily(transform.getOpType()));
        INDArray output = z;
        if (output == null) {
            DataType type = context == null ? transform.resultType() : transform.resultType(context);
            output = x.isEmpty() && x.rank() == 0 ? Nd4j.empty(type) : Nd4j.createUninitialized(type, x.shape());
            keep(output);
        }
        transform.validateDataTypes(context, false);
        double[] extras = extraArguments();
        return extras.length == 0 ? ShortCall.run(id, x, y, output) : run(transformCall(id, extras), output);
    }

    private OpCall transformCall(int id, double[] extras) {
        return (y == null ? OpCall.of(id, x) : OpCall.of(id, x, y)).floats(extras);
    }

    private int transformFamily(Op.Type type) {
        if (type == Op.Type.PAIRWISE_BOOL) {
            return Native.FAMILY_PAIRWISE_BOOL;
        } else if (y != null && type != Op.Type.TRANSFORM_BOOL) {
            return Native.FAMILY_PAIRWISE;
        }
        switch (type) {
            case TRANSFORM_SAME:
                return Native.FAMILY_TRANSFORM_SAME;
            case TRANSFORM_STRICT:
                return Native.FAMILY_TRANSFORM_STRICT;
            case TRANSFORM_FLOAT:
                return Native.FAMILY_TRANSFORM_FLOAT;
            case TRANSFORM_BOOL:
                return Native.FAMILY_TRANSFORM_BOOL;
            case TRANSFORM_ANY:
                return Native.FAMILY_TRANSFORM_ANY;
            default:
                throw unbuilt();
        }
    }

    private INDArray broadcast(BroadcastOp broadcast) {
        int id = id(
                broadcast.getOpType() == Op.Type.BROADCAST_BOOL
                        ? Native.FAMILY_BROADCAST_BOOL
                        : Native.FAMILY_BROADCAST);
        if (context == null) {
            broadcast.validateDataTypes(false);
        }
        return run(OpCall.of(id, x, y).axes(broadcast.getDimension()), z);
    }

    private INDArray reduce(ReduceOp reduction) {
        OpCall call = reduceCall(reduction);
        if (leavesAllAxes()) {
            return run(OpCall.of(ASSIGN, x), z);
        }
        if (hasOwnOutput()) {
            return run(call, z);
        }
        return run(call.types(resultType(reduction)), null);
    }

    /** TensorFlow's "no axes" leaves the array as it is. */
    private boolean leavesAllAxes() {
        return op instanceof BaseReduceOp && ((BaseReduceOp) op).isEmptyReduce();
    }

    @SuppressWarnings("deprecation") // isComplexAccumulation has no replacement.
    private OpCall reduceCall(ReduceOp reduction) {
        int family = reduceFamily(reduction);
        int id = id(family);
        reduction.validateDataTypes(context);
        return (family == Native.FAMILY_REDUCE3 ? OpCall.of(id, x, y) : OpCall.of(id, x))
                .axes(axesIn(leavesAllAxes() ? null : reduction.dimensions()))
                .floats(extraArguments())
                .flags(
                        reduction.isKeepDims(),
                        op instanceof Variance && ((Variance) op).isBiasCorrected(),
                        reduction.isComplexAccumulation());
    }

    /** Variance looks for a SameDiff variable if its input is not floating-point, and fails without one. */
    private DataType resultType(ReduceOp reduction) {
        if (op instanceof Variance) {
            return x.isR() ? x.dataType() : Nd4j.defaultFloatingPointType();
        }
        return context == null ? reduction.resultType() : reduction.resultType(context);
    }

    /** Many reductions' constructors pass x as z, meaning that there is none. */
    @SuppressWarnings("ReferenceEquality")
    private boolean hasOwnOutput() {
        return z != null && z != x;
    }

    private int reduceFamily(ReduceOp reduction) {
        if (op instanceof Variance) {
            return Native.FAMILY_SUMMARY_STATS;
        }
        switch (reduction.getOpType()) {
            case REDUCE_SAME:
                return Native.FAMILY_REDUCE_SAME;
            case REDUCE_FLOAT:
                return Native.FAMILY_REDUCE_FLOAT;
            case REDUCE_LONG:
                return Native.FAMILY_REDUCE_LONG;
            case REDUCE_BOOL:
                return Native.FAMILY_REDUCE_BOOL;
            case REDUCE3:
                return Native.FAMILY_REDUCE3;
            default:
                throw unbuilt();
        }
    }

    private INDArray indexReduce(IndexAccumulation reduction, INDArray input, double[] extras) {
        return run(indexCall(reduction, input, extras), hasOwnOutput() ? z : null);
    }

    private OpCall indexCall(IndexAccumulation reduction, INDArray input, double[] extras) {
        return OpCall.of(id(Native.FAMILY_INDEX_REDUCE), input)
                .axes(axesIn(reduction.dimensions()))
                .floats(extras)
                .flags(reduction.isKeepDims());
    }

    private INDArray draw(Random random) {
        if (!(random instanceof GeneratorState)) {
            throw new IllegalStateException("Op " + op.opName() + " needs a generator from Nd4j.getRandom() or "
                    + "Nd4j.getRandomFactory(), not a " + random.getClass().getName());
        }
        if (z != null && !z.isR()) {
            throw new IllegalArgumentException(
                    "Op " + op.opName() + ": the output must have a floating-point type, not " + z.dataType());
        }
        if (op instanceof GaussianDistribution && context == null && x == null && y == null && z != null) {
            throw new UnsupportedOperationException("GaussianDistribution and NormalDistribution discard an array of "
                    + "means. Use Nd4j.getDistributions().createNormal(means, deviation).");
        }
        // The output stands in for a missing x, so that y stays second.
        INDArray[] inputs =
                y != null ? new INDArray[] {x == null ? z : x, y} : x != null ? new INDArray[] {x} : new INDArray[0];
        return run(
                OpCall.of(id(Native.FAMILY_RANDOM), inputs)
                        .floats(extraArguments())
                        .generator((GeneratorState) random),
                z);
    }
}
