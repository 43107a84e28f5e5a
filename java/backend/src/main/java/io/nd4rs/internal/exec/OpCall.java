package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.lang.ref.Reference;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** One call of one op, with any operands and arguments. With {@link ShortCall}, it is the only way from arrays to kernels. */
public final class OpCall {
    private static final long[] NO_INTS = {};
    static final double[] NO_FLOATS = {};
    private static final boolean[] NO_FLAGS = {};
    private static final DataType[] NO_TYPES = {};
    private static final INDArray[] NO_ARRAYS = {};

    /** Type, order and rank come before the sides of each output that Rust describes. */
    private static final int DESCRIPTION_HEADER = 3;

    final int op;
    final INDArray[] inputs;
    long[] ints = NO_INTS;
    double[] floats = NO_FLOATS;
    boolean[] flags = NO_FLAGS;
    DataType[] types = NO_TYPES;
    private GeneratorState generator;

    private OpCall(int op, INDArray[] inputs) {
        this.op = op;
        this.inputs = inputs;
    }

    /** Starts a call of the op with this id in {@link OpTable}. */
    public static OpCall of(int op, INDArray... inputs) {
        return new OpCall(op, inputs);
    }

    public OpCall ints(long... values) {
        ints = values;
        return this;
    }

    /** Sets the integer arguments to a list of axes, of which null means all. */
    public OpCall axes(int... axes) {
        ints = axes == null ? NO_INTS : new long[axes.length];
        for (int i = 0; i < ints.length; i++) {
            ints[i] = axes[i];
        }
        return this;
    }

    public OpCall floats(double... values) {
        floats = values;
        return this;
    }

    /** Adds a scalar op's operand, after any floats. A whole number travels as an integer, so that no long loses digits. */
    public OpCall scalar(Number value) {
        if (isWhole(value)) {
            return ints(value.longValue());
        }
        floats = Arrays.copyOf(floats, floats.length + 1);
        floats[floats.length - 1] = value.doubleValue();
        return this;
    }

    /** Returns whether {@code longValue()} is the number itself, by its class. */
    public static boolean isWhole(Number value) {
        if (value instanceof Double || value instanceof Float) {
            return false;
        }
        return value instanceof Integer
                || value instanceof Long
                || value instanceof Short
                || value instanceof Byte
                || value instanceof AtomicLong
                || (value instanceof BigInteger && ((BigInteger) value).bitLength() < Long.SIZE);
    }

    /** Returns a LONG or DOUBLE scalar, whichever keeps the number's digits. */
    public static INDArray asArray(Number value) {
        return isWhole(value) ? Nd4j.scalar(value.longValue()) : Nd4j.scalar(value.doubleValue());
    }

    public OpCall flags(boolean... values) {
        flags = values;
        return this;
    }

    public OpCall types(DataType... values) {
        types = values;
        return this;
    }

    /** Lets the op, if it is a random one, draw from a generator and advance it. */
    public OpCall generator(GeneratorState random) {
        generator = OpTable.isRandom(op) ? random : null;
        return this;
    }

    /** Runs the op. */
    public void into(INDArray... outputs) {
        if (TextOperands.areAmong(inputs)) {
            new SuppliedCall(this).run(shapes -> outputs);
            return;
        }
        if (OpWatch.wantsCall()) {
            OpWatch.call(op, outputs, () -> into(outputs));
            return;
        }
        GeneratorState shared = generator;
        if (shared == null) {
            execute(outputs);
            return;
        }
        synchronized (shared) {
            execute(outputs);
        }
    }

    private void execute(INDArray[] outputs) {
        Object[] owners = prepare(outputs);
        Frame frame = Frame.withRoomFor(words(outputs.length));
        int next = writeUpToOutputs(frame, owners);
        for (int i = 0; i < outputs.length; i++) {
            next = writeOperand(frame, next, outputs[i], Native.OVERWRITE, owners, inputs.length + i);
        }
        frame.execute(op, inputs.length, ints.length, floats.length, flags.length, types.length, outputs.length);
        if (generator != null) {
            generator.advanceTo(frame.get(Native.FRAME_ROOT), frame.get(Native.FRAME_NODE));
        }
        Reference.reachabilityFence(owners);
        Reference.reachabilityFence(frame);
    }

    /** Runs the op into new arrays, in the current workspace. */
    public INDArray[] intoNew() {
        return intoNew(UnaryOperator.identity());
    }

    /** Each output gets the shape that {@code adjust} gives for the op's own. */
    INDArray[] intoNew(UnaryOperator<InternedShape> adjust) {
        if (OpTable.hasCostlyPlan(op, inputs.length) || TextOperands.areAmong(inputs)) {
            return new SuppliedCall(this).run(shapes -> allocate(shapes, adjust));
        }
        INDArray[] outputs = allocate(numericOutputShapes(), adjust);
        into(outputs);
        return outputs;
    }

    private static INDArray[] allocate(List<InternedShape> shapes, UnaryOperator<InternedShape> adjust) {
        INDArray[] outputs = new INDArray[shapes.size()];
        for (int i = 0; i < outputs.length; i++) {
            outputs[i] = NativeArrays.allocate(adjust.apply(shapes.get(i)), false, RustBuffer.currentWorkspace());
        }
        return outputs;
    }

    /** Checks the call, and returns the shapes that its outputs must have. */
    List<InternedShape> outputShapes() {
        if (TextOperands.areAmong(inputs)) {
            return new SuppliedCall(this).textOutputShapes();
        }
        return numericOutputShapes();
    }

    private List<InternedShape> numericOutputShapes() {
        Object[] owners = prepare(NO_ARRAYS);
        int needed = 0;
        while (true) {
            Frame frame = Frame.withRoomFor(words(0) + needed);
            int start = writeUpToOutputs(frame, owners);
            int room = frame.capacity() - start;
            needed = Native.describeOutputs(
                    op, frame.address(), inputs.length, ints.length, floats.length, flags.length, types.length, room);
            Reference.reachabilityFence(owners);
            if (needed <= room) {
                long[] description = new long[needed];
                for (int i = 0; i < needed; i++) {
                    description[i] = frame.get(start + i);
                }
                Reference.reachabilityFence(frame);
                return shapesIn(description);
            }
        }
    }

    static List<InternedShape> shapesIn(long[] description) {
        List<InternedShape> shapes = new ArrayList<>(1);
        for (int at = 0; at < description.length; ) {
            int end = at + DESCRIPTION_HEADER + (int) description[at + 2];
            long[] sides = Arrays.copyOfRange(description, at + DESCRIPTION_HEADER, end);
            shapes.add(ShapeCache.dense(ShapeCache.typeOfCode(description[at]), sides, (char) description[at + 1]));
            at = end;
        }
        return shapes;
    }

    /** Returns the size of a frame with this many outputs. */
    long words(int outputs) {
        return Native.FRAME_HEADER
                + Native.OPERAND_WORDS * ((long) inputs.length + outputs)
                + ints.length
                + floats.length
                + flags.length
                + types.length;
    }

    /**
     * Readies the operands. Returns room for the owners of each one's two handles, which must outlive the native call
     * whatever happens to the array.
     */
    private Object[] prepare(INDArray[] outputs) {
        ready(inputs);
        ready(outputs);
        return new Object[2 * (inputs.length + outputs.length)];
    }

    private void ready(INDArray[] arrays) {
        for (INDArray array : arrays) {
            Operands.ready(op, array);
        }
    }

    private int writeUpToOutputs(Frame frame, Object[] owners) {
        if (generator != null) {
            frame.put(Native.FRAME_ROOT, generator.rootState());
            frame.put(Native.FRAME_NODE, generator.nodeState());
        }
        int next = Native.FRAME_HEADER;
        for (int i = 0; i < inputs.length; i++) {
            next = writeOperand(frame, next, inputs[i], Native.READ, owners, i);
        }
        return writeArguments(frame, next);
    }

    /** Returns the word after them. */
    int writeArguments(Frame frame, int start) {
        int next = start;
        for (long value : ints) {
            frame.put(next++, value);
        }
        for (double value : floats) {
            frame.put(next++, Double.doubleToRawLongBits(value));
        }
        for (boolean value : flags) {
            frame.put(next++, value ? 1 : 0);
        }
        for (DataType value : types) {
            frame.put(next++, value.toInt());
        }
        return next;
    }

    private int writeOperand(Frame frame, int at, INDArray array, int intent, Object[] owners, int number) {
        InternedShape shape = ((NativeArray) array).internedShape();
        owners[2 * number] = Operands.write(op, frame, at, array, shape, intent);
        owners[2 * number + 1] = shape;
        return at + Native.OPERAND_WORDS;
    }
}
