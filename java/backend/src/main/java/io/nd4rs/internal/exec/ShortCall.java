package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.Region;
import io.nd4rs.internal.shape.InternedShape;
import java.lang.ref.Reference;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Calls of one or two inputs, one output and at most one argument, which is most calls. They do what {@link OpCall} does,
 * but allocate nothing. Each returns z, and y may be null.
 */
public final class ShortCall {
    private static final int WORDS = Native.FRAME_HEADER + 3 * Native.OPERAND_WORDS + 1;

    private ShortCall() {}

    public static INDArray run(int op, INDArray x, INDArray y, INDArray z) {
        return run(op, x, y, z, 0, 0, 0);
    }

    public static INDArray withInt(int op, INDArray x, INDArray y, INDArray z, long argument) {
        return run(op, x, y, z, 1, 0, argument);
    }

    /** The scalar travels as in {@link OpCall#scalar}. */
    public static INDArray withScalar(int op, INDArray x, Number scalar, INDArray z) {
        return OpCall.isWhole(scalar)
                ? run(op, x, null, z, 1, 0, scalar.longValue())
                : run(op, x, null, z, 0, 1, Double.doubleToRawLongBits(scalar.doubleValue()));
    }

    private static INDArray run(int op, INDArray x, INDArray y, INDArray z, int ints, int floats, long argument) {
        if (TextOperands.isText(x) || (y != null && TextOperands.isText(y)) || OpWatch.wantsCall()) {
            inGeneral(op, x, y, ints, floats, argument).into(z);
            return z;
        }
        InternedShape xShape = Operands.ready(op, x);
        InternedShape yShape = y == null ? null : Operands.ready(op, y);
        InternedShape zShape = Operands.ready(op, z);
        Frame frame = Frame.withRoomFor(WORDS);
        int inputs = y == null ? 1 : 2;
        int at = Native.FRAME_HEADER;
        Region xMemory = Operands.write(op, frame, at, x, xShape, Native.READ);
        Region yMemory =
                y == null ? null : Operands.write(op, frame, at + Native.OPERAND_WORDS, y, yShape, Native.READ);
        at += inputs * Native.OPERAND_WORDS;
        // If there is no argument, the output goes over this.
        frame.put(at, argument);
        Region zMemory = Operands.write(op, frame, at + ints + floats, z, zShape, Native.OVERWRITE);
        frame.execute(op, inputs, ints, floats, 0, 0, 1);
        keepAlive(xShape, yShape, zShape);
        keepAlive(xMemory, yMemory, zMemory);
        Reference.reachabilityFence(frame);
        return z;
    }

    private static OpCall inGeneral(int op, INDArray x, INDArray y, int ints, int floats, long argument) {
        OpCall call = y == null ? OpCall.of(op, x) : OpCall.of(op, x, y);
        return ints > 0 ? call.ints(argument) : floats > 0 ? call.floats(Double.longBitsToDouble(argument)) : call;
    }

    private static void keepAlive(Object first, Object second, Object third) {
        Reference.reachabilityFence(first);
        Reference.reachabilityFence(second);
        Reference.reachabilityFence(third);
    }
}
