package io.nd4rs.internal.exec;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;

/** Stands for a context in {@code NativeOps.execCustomOp2}. It has no address, since a context holds nothing native. */
public final class ContextPointer extends Pointer {
    private final OpContext context;

    ContextPointer(OpContext context) {
        this.context = context;
    }

    /** Runs the custom op that has this hash. */
    public static void execute(long opHash, Pointer pointer) {
        if (!(pointer instanceof ContextPointer)) {
            throw new IllegalArgumentException("The pointer must be the one that OpContext.contextPointer returned");
        }
        String name = OpTable.customOps().entrySet().stream()
                .filter(op -> op.getValue().getHash() == opHash)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("No op has the hash " + opHash))
                .getKey();
        Nd4j.exec(DynamicCustomOp.builder(name).build(), ((ContextPointer) pointer).context);
    }
}
