package io.nd4rs.internal.exec;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.random.RustRandom;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** One call of one op: the only way from arrays to kernels, for op objects and for the array class's own methods. */
public final class OpCall {
    private static final long[] NO_INTS = {};
    private static final double[] NO_FLOATS = {};
    private static final boolean[] NO_FLAGS = {};
    private static final DataType[] NO_TYPES = {};
    private static final INDArray[] NO_ARRAYS = {};

    /** Type, order and rank come before the sides of each output that Rust describes. */
    private static final int DESCRIPTION_HEADER = 3;

    private final int op;
    private final INDArray[] inputs;
    private long[] ints = NO_INTS;
    private double[] floats = NO_FLOATS;
    private boolean[] flags = NO_FLAGS;
    private DataType[] types = NO_TYPES;
    private RustRandom generator;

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

    /** Sets a scalar op's one argument. A whole number travels as an integer, so that no long loses digits. */
    public OpCall scalar(Number value) {
        boolean isWhole =
                value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte;
        return isWhole ? ints(value.longValue()) : floats(value.doubleValue());
    }

    public OpCall flags(boolean... values) {
        flags = values;
        return this;
    }

    public OpCall types(DataType... values) {
        types = values;
        return this;
    }

    /** Lets the op draw from a generator, and advance it. */
    OpCall generator(RustRandom random) {
        generator = random;
        return this;
    }

    /** Runs the op. */
    public void into(INDArray... outputs) {
        Object[] owners = prepare(outputs);
        Frame frame = Frame.withRoomFor(words(outputs));
        int next = writeUpToOutputs(frame, owners);
        for (int i = 0; i < outputs.length; i++) {
            next = writeOperand(frame, next, outputs[i], Native.OVERWRITE, owners, inputs.length + i);
        }
        Native.execute(
                op,
                frame.address(),
                inputs.length,
                ints.length,
                floats.length,
                flags.length,
                types.length,
                outputs.length);
        if (generator != null) {
            generator.advanceTo(frame.get(Native.FRAME_NODE));
        }
        Reference.reachabilityFence(owners);
        Reference.reachabilityFence(frame);
    }

    /** Runs the op into new arrays, in the current workspace. */
    public INDArray[] intoNew() {
        List<InternedShape> shapes = outputShapes();
        INDArray[] outputs = new INDArray[shapes.size()];
        for (int i = 0; i < outputs.length; i++) {
            outputs[i] = RustNDArray.uninitialized(shapes.get(i));
        }
        into(outputs);
        return outputs;
    }

    /** Checks the call, and returns the shapes that its outputs must have. */
    List<InternedShape> outputShapes() {
        Object[] owners = prepare(NO_ARRAYS);
        int needed = 0;
        while (true) {
            Frame frame = Frame.withRoomFor(words(NO_ARRAYS) + needed);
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

    private static List<InternedShape> shapesIn(long[] description) {
        List<InternedShape> shapes = new ArrayList<>(1);
        for (int at = 0; at < description.length; ) {
            int end = at + DESCRIPTION_HEADER + (int) description[at + 2];
            long[] sides = Arrays.copyOfRange(description, at + DESCRIPTION_HEADER, end);
            shapes.add(ShapeCache.dense(DataType.fromInt((int) description[at]), sides, (char) description[at + 1]));
            at = end;
        }
        return shapes;
    }

    private long words(INDArray[] outputs) {
        return Native.FRAME_HEADER
                + Native.OPERAND_WORDS * ((long) inputs.length + outputs.length)
                + ints.length
                + floats.length
                + flags.length
                + types.length;
    }

    /**
     * Decompresses the operands, which may run ops of its own and so comes before the frame is touched. Returns room for
     * the owners of each operand's two handles, which must outlive the native call whatever happens to the array.
     */
    private Object[] prepare(INDArray[] outputs) {
        decompress(inputs);
        decompress(outputs);
        return new Object[2 * (inputs.length + outputs.length)];
    }

    private void decompress(INDArray[] arrays) {
        for (INDArray array : arrays) {
            if (!(array instanceof RustNDArray)) {
                throw new IllegalArgumentException("Op " + OpTable.name(op) + " was given "
                        + (array == null ? "null" : "a " + array.getClass().getName()) + " for an array");
            }
            if (array.isCompressed()) {
                Nd4j.getCompressor().decompressi(array);
            }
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
        InternedShape shape = ((RustNDArray) array).internedShape();
        DataBuffer data = array.data();
        long storage = 0;
        long offset = 0;
        if (data != null) {
            RustBuffer buffer = RustBuffer.of(data);
            Region region = checkedRegion(buffer, shape);
            owners[2 * number] = region;
            storage = region.storage().handle();
            offset = region.offset() + buffer.offset() * buffer.getElementSize();
        }
        owners[2 * number + 1] = shape;
        frame.put(at + Native.OPERAND_STORAGE, storage);
        frame.put(at + Native.OPERAND_OFFSET, offset);
        frame.put(at + Native.OPERAND_SHAPE, shape.handle());
        frame.put(at + Native.OPERAND_INTENT, intent);
        return at + Native.OPERAND_WORDS;
    }

    private Region checkedRegion(RustBuffer buffer, InternedShape shape) {
        if (buffer.wasClosed()) {
            throw new IllegalStateException("Op " + OpTable.name(op) + " was given an array that was closed");
        }
        MemoryWorkspace outlived = buffer.outlivedWorkspace();
        if (outlived != null && shape.length() > 0 && Profiling.checksWorkspaces()) {
            throw new ND4JIllegalStateException("Op " + OpTable.name(op) + " was given an array with a"
                    + (outlived.isScopeActive() ? "n outdated" : " leaked") + " workspace pointer: workspace "
                    + outlived.getId()
                    + " has been closed since the array was made. Call detach() or leverage() first.");
        }
        // Rust checks against the storage, which a slab or a workspace shares among many buffers.
        Region region = buffer.region();
        if (buffer.dataType() != shape.type()
                || (buffer.offset() + shape.span()) * buffer.getElementSize() > region.bytes()) {
            throw new ND4JIllegalStateException(
                    "Op " + OpTable.name(op) + " was given an array that no longer fits its buffer");
        }
        return region;
    }
}
