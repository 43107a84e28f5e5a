package io.nd4rs.internal.memory;

/** Thrown by Rust when a GPU has no room for a call that has changed nothing yet. */
public final class DeviceFullError extends OutOfMemoryError {
    private static final long serialVersionUID = 1;

    public DeviceFullError(String message) {
        super(message);
    }

    /** Frees the arrays that nothing refers to any more, and makes the call again. */
    public void retry(Runnable call) {
        CollectionBudget.retry(
                () -> {
                    call.run();
                    return 0;
                },
                DeviceFullError.class);
    }
}
