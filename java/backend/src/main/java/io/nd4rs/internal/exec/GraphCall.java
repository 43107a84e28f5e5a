package io.nd4rs.internal.exec;

import java.util.Arrays;
import java.util.function.LongConsumer;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.factory.Nd4j;

/** The call that an op of a graph would make in SameDiff's session, repairs included, worked out before its inputs are. */
public final class GraphCall {
    /** The class that says what shapes an op's outputs have. */
    private static final ClassValue<Class<?>> SHAPER = new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> type) {
            try {
                return type.getMethod("calculateOutputShape", OpContext.class).getDeclaringClass();
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
        }
    };

    private final OpCall call;
    private final int[] sources;
    private final DataType[] resultTypes;

    private GraphCall(OpCall call, int[] sources, DataType... resultTypes) {
        this.call = call;
        this.sources = sources;
        this.resultTypes = resultTypes;
    }

    /** Returns whether an op only gives results, so that it may run in any order, and again. */
    public static boolean isPure(DifferentialFunction op) {
        if (op instanceof DynamicCustomOp) {
            return op instanceof ComposedOp || OpTable.isPure(op.opName());
        }
        return op instanceof BaseOp && !(op instanceof RandomOp);
    }

    /** Returns whether an op is one call, whose outputs have the shapes that Rust gives them. */
    public static boolean isOneCall(DifferentialFunction op) {
        Class<?> shaper = SHAPER.get(op.getClass());
        if (op instanceof CustomOp) {
            return shaper == DynamicCustomOp.class && !(op instanceof ComposedOp);
        }
        return shaper == Variance.class || shaper.getPackageName().equals(BaseOp.class.getPackageName());
    }

    /** Returns whether the call depends on the shape or the values of an input, given how many there are. */
    public static boolean reads(DifferentialFunction op, int input, int inputs) {
        return op instanceof CustomOp ? Repairs.readsInputs((CustomOp) op) : input == 1 && hasArgumentInput(op, inputs);
    }

    /** SameDiff takes a reduction's second input for its axes, and a scalar op's for its scalar. */
    private static boolean hasArgumentInput(DifferentialFunction op, int inputs) {
        boolean isReduction = op instanceof BaseReduceOp && ((BaseReduceOp) op).getOpType() != Op.Type.REDUCE3;
        return inputs == 2 && (isReduction || op instanceof ScalarOp);
    }

    /**
     * Returns null for a call that SameDiff would refuse or treat in a way of its own. An input may be null unless the op
     * {@link #reads} it. The declared types are those of the op's variables for its results.
     */
    public static GraphCall of(DifferentialFunction op, INDArray[] inputs, DataType[] types, DataType[] declared) {
        return op instanceof CustomOp
                ? custom((CustomOp) op, inputs, types, declared)
                : legacy((BaseOp) op, inputs, types);
    }

    private static GraphCall custom(CustomOp op, INDArray[] inputs, DataType[] types, DataType[] declared) {
        boolean hasRow = Repairs.hasRow(op);
        INDArray[] given = inputs.clone();
        if (hasRow) {
            Arrays.setAll(given, i -> inputs[i] == null ? standIn(types[i]) : inputs[i]);
        }
        CustomCall sent = new CustomCall(given, op);
        CustomOpDescriptor least = OpTable.customOps().get(op.opName());
        if (least == null
                || inputs.length < least.getNumInputs()
                || sent.ints.length < least.getNumIArgs()
                || sent.floats.length < least.getNumTArgs()
                || (inputs.length == 0 && op.numInputArguments() > 0)) {
            return null;
        }
        Repairs.apply(op, sent);
        int[] sources = new int[sent.inputs.length];
        Arrays.setAll(sources, i -> hasRow ? placeOf(sent.inputs[i], given) : i);
        return new GraphCall(sent.toOpCall(), sources, declared);
    }

    /** Each is an object of its own, by which it can be found after a repair. */
    private static INDArray standIn(DataType type) {
        return NativeArrays.over(null, ((NativeArray) Nd4j.empty(type)).internedShape());
    }

    @SuppressWarnings("ReferenceEquality")
    private static int placeOf(INDArray array, INDArray[] arrays) {
        for (int place = 0; place < arrays.length; place++) {
            if (arrays[place] == array) {
                return place;
            }
        }
        return -1;
    }

    /** The class itself gives the result's type and checks the inputs', on arrays that have nothing but a type. */
    private static GraphCall legacy(BaseOp op, INDArray[] inputs, DataType[] types) {
        boolean hasArgumentInput = hasArgumentInput(op, inputs.length);
        if (inputs.length == 0 || inputs.length > 2 || (hasArgumentInput && !takeArgument(op, inputs[1]))) {
            return null;
        }
        OpContext context = new RustOpContext();
        for (int i = 0; i < (hasArgumentInput ? 1 : inputs.length); i++) {
            context.setInputArray(i, Nd4j.empty(types[i]));
        }
        DataType result = op instanceof Variance
                ? ((Variance) op).resultType()
                : op.calculateOutputShape(context).get(0).dataType();
        context.setOutputArray(0, standIn(result));
        OpCall call = new LegacyOps(op, context).describe();
        return call == null ? null : new GraphCall(call, Arrays.copyOf(new int[] {0, 1}, call.inputs.length), result);
    }

    /** SameDiff's session too leaves the argument in the op. */
    private static boolean takeArgument(BaseOp op, INDArray argument) {
        if (op instanceof ScalarOp && argument.isScalar()) {
            ((ScalarOp) op).setScalar(argument);
            return true;
        } else if (op instanceof BaseReduceOp && argument.dataType().isIntType() && !argument.isEmpty()) {
            op.setDimensions(argument.toIntVector());
            ((BaseReduceOp) op).setEmptyReduce(false);
            return true;
        }
        return false;
    }

    public int op() {
        return call.op;
    }

    public int inputCount() {
        return sources.length;
    }

    /** Returns the place among the op's inputs of one of the call's, or -1 for an array that a repair has {@link #added}. */
    public int source(int input) {
        return sources[input];
    }

    public INDArray added(int input) {
        return call.inputs[input];
    }

    public DataType resultType(int result) {
        return resultTypes[result];
    }

    /** Gives the four lists of arguments and that of the results' types, each after its length. */
    public void writeLists(LongConsumer words) {
        words.accept(call.ints.length);
        for (long value : call.ints) {
            words.accept(value);
        }
        words.accept(call.floats.length);
        for (double value : call.floats) {
            words.accept(Double.doubleToRawLongBits(value));
        }
        words.accept(call.flags.length);
        for (boolean value : call.flags) {
            words.accept(value ? 1 : 0);
        }
        writeTypes(call.types, words);
        writeTypes(resultTypes, words);
    }

    private static void writeTypes(DataType[] types, LongConsumer words) {
        words.accept(types.length);
        for (DataType type : types) {
            words.accept(type.toInt());
        }
    }
}
