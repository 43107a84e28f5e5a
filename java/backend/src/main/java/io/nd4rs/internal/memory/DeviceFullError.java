package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;

/** Thrown by Rust when a GPU has no room for a call that has changed nothing yet. */
public final class DeviceFullError extends OutOfMemoryError {
    private static final long serialVersionUID = 1;

    public DeviceFullError(String message) {
        super(message);
    }

    /** Frees the arrays that nothing refers to any more, and makes the call again. */
    public void retry(Runnable call) {
        if (!LastResort.collectUntil(() -> succeeds(call))) {
            call.run();
        }
    }

    private static boolean succeeds(Runnable call) {
        Native.trimPool();
        try {
            call.run();
            return true;
        } catch (DeviceFullError stillFull) {
            return false;
        }
    }
}
