package io.nd4rs.internal.memory;

import io.nd4rs.internal.jni.Native;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** The devices that exist, and which of them each thread uses. Without a GPU there is one, the host. */
public final class Devices {
    /** Constant, so that the compiler drops all that it guards from a program on the CPU. */
    public static final boolean ARE_GPUS = Native.gpuCount() > 0;

    private static final int COUNT = Math.max(1, Native.gpuCount());
    private static final ThreadLocal<Integer> CURRENT = ThreadLocal.withInitial(() -> 0);

    /** The same choices, for other threads to see. */
    private static final Map<Thread, Integer> CHOSEN = Collections.synchronizedMap(new WeakHashMap<>());

    private Devices() {}

    public static int count() {
        return COUNT;
    }

    /** Returns the device on which this thread's ops run. */
    public static int current() {
        return COUNT == 1 ? 0 : CURRENT.get();
    }

    public static void choose(int device) {
        requireExists(device);
        CURRENT.set(device);
        CHOSEN.put(Thread.currentThread(), device);
    }

    @SuppressWarnings("deprecation") // Its successor came in JDK 19.
    public static int ofThread(long threadId) {
        synchronized (CHOSEN) {
            return CHOSEN.entrySet().stream()
                    .filter(choice -> choice.getKey().getId() == threadId)
                    .mapToInt(Map.Entry::getValue)
                    .findAny()
                    .orElse(0);
        }
    }

    public static void requireExists(int device) {
        if (device < 0 || device >= count()) {
            throw new IllegalArgumentException("There is no device " + device + " among " + count());
        }
    }

    /** Waits for the ops that this thread has queued. */
    public static void synchronize() {
        if (ARE_GPUS) {
            Native.gpuSynchronize(current());
        }
    }
}
