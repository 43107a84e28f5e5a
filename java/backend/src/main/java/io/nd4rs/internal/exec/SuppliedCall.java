package io.nd4rs.internal.exec;

import io.nd4rs.internal.buffer.Utf8Buffer;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.shape.InternedShape;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A call for whose outputs Rust asks between its plan and its run, so that it is planned once. Ops with costly plans go
 * this way when they need new outputs, and so does every call that has strings among its inputs.
 */
final class SuppliedCall {
    private final OpCall call;
    private final boolean hasText;

    /** The frames and the owners of the handles in them, which must outlive the native call. */
    private final List<Object> owners = new ArrayList<>();

    private long[] description;
    private INDArray[] outputs;

    SuppliedCall(OpCall call) {
        this.call = call;
        hasText = TextOperands.areAmong(call.inputs);
    }

    /** Runs the op into the arrays that {@code supplier} gives for the shapes that it needs, and returns them. */
    INDArray[] run(Function<List<InternedShape>, INDArray[]> supplier) {
        if (OpWatch.wantsCall()) {
            return OpWatch.call(call.op, () -> run(supplier));
        }
        ToLongFunction<long[]> answer = needed -> supply(needed, supplier);
        try {
            execute(answer);
        } catch (DeviceFullError full) {
            full.retry(() -> execute(answer));
        }
        return outputs;
    }

    /** As {@link OpCall#outputShapes}, for a call that has strings. */
    List<InternedShape> textOutputShapes() {
        long[] needed = Native.describeTextOutputs(
                call.op,
                writeRequest(),
                call.inputs.length,
                call.ints.length,
                call.floats.length,
                call.flags.length,
                call.types.length);
        Reference.reachabilityFence(owners);
        return OpCall.shapesIn(needed);
    }

    private void execute(ToLongFunction<long[]> answer) {
        long frame = writeRequest();
        int inputs = call.inputs.length;
        int ints = call.ints.length;
        int floats = call.floats.length;
        int flags = call.flags.length;
        int types = call.types.length;
        if (hasText) {
            ObjIntConsumer<byte[]> adopt =
                    (laidOut, output) -> ((Utf8Buffer) outputs[output].data()).replaceWhole(laidOut);
            Native.executeText(call.op, frame, inputs, ints, floats, flags, types, answer, adopt);
        } else {
            Native.executeSupplied(call.op, frame, inputs, ints, floats, flags, types, answer);
        }
        Reference.reachabilityFence(owners);
    }

    /** Writes the inputs and the arguments, and returns the frame's address. */
    private long writeRequest() {
        ready(call.inputs);
        long words = call.words(0);
        Frame frame = frame(words + extentWords(call.inputs));
        call.writeArguments(frame, writeOperands(frame, Native.FRAME_HEADER, (int) words, call.inputs, Native.READ));
        return frame.address();
    }

    /** Returns the address of the number of outputs, which their operands follow. */
    private long supply(long[] needed, Function<List<InternedShape>, INDArray[]> supplier) {
        // A call that is made again keeps its outputs, or a workspace would pay for them twice.
        if (!Arrays.equals(needed, description)) {
            outputs = supplier.apply(OpCall.shapesIn(needed));
            description = needed;
        }
        ready(outputs);
        // This checks the inputs again, since a cyclic workspace may just have given their memory to an output.
        writeRequest();
        int countAt = Native.FRAME_HEADER;
        long words = countAt + 1 + (long) Native.OPERAND_WORDS * outputs.length;
        Frame frame = frame(words + extentWords(outputs));
        frame.put(countAt, outputs.length);
        writeOperands(frame, countAt + 1, (int) words, outputs, Native.OVERWRITE);
        return frame.address() + (long) countAt * Long.BYTES;
    }

    private void ready(INDArray[] arrays) {
        for (INDArray array : arrays) {
            if (!hasText || !TextOperands.isText(array)) {
                Operands.ready(call.op, array);
            }
        }
    }

    private long extentWords(INDArray[] arrays) {
        return hasText ? (long) Native.EXTENT_WORDS * arrays.length : 0;
    }

    private Frame frame(long words) {
        Frame frame = Frame.withRoomFor(words);
        owners.add(frame);
        return frame;
    }

    /** Also writes the extents, in a call that has strings. Returns the word after the operands. */
    private int writeOperands(Frame frame, int start, int extentsStart, INDArray[] arrays, int intent) {
        for (int i = 0; i < arrays.length; i++) {
            int at = start + i * Native.OPERAND_WORDS;
            int extentAt = extentsStart + i * Native.EXTENT_WORDS;
            InternedShape shape = ((NativeArray) arrays[i]).internedShape();
            owners.add(shape);
            if (hasText && TextOperands.isText(arrays[i])) {
                owners.add(TextOperands.write(frame, at, extentAt, arrays[i], shape, intent));
                continue;
            }
            owners.add(Operands.write(call.op, frame, at, arrays[i], shape, intent));
            if (hasText) {
                frame.put(extentAt + Native.EXTENT_IS_TEXT, 0);
            }
        }
        return start + arrays.length * Native.OPERAND_WORDS;
    }
}
