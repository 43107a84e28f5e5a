package io.nd4rs.internal.memory;

/** The devices that exist. Without a GPU there is one, the host. */
public final class Devices {
    private Devices() {}

    public static int count() {
        return 1;
    }

    /** Returns the device of this thread's arrays. */
    public static int current() {
        return 0;
    }

    public static void requireExists(int device) {
        if (device < 0 || device >= count()) {
            throw new IllegalArgumentException("There is no device " + device + " among " + count());
        }
    }
}
