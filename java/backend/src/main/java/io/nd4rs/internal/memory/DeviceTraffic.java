package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;

/** The counts of what has crossed between the host and the GPUs, on all threads. */
public enum DeviceTraffic {
    UPLOADS(0),
    UPLOADED_BYTES(1),
    DOWNLOADS(2),
    DOWNLOADED_BYTES(3),
    LAUNCHES(4),
    WAITS(5);

    /** As {@link Native#gpuTraffic} numbers them. */
    private final int number;

    DeviceTraffic(int number) {
        this.number = number;
    }

    /** Returns the count since the start. */
    @SuppressWarnings("UnsafeFinalization") // The number is no handle.
    public long total() {
        return Native.gpuTraffic(number);
    }
}
