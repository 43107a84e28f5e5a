package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.memory.AddressSpace;
import io.nd4rs.internal.memory.DeviceFullError;
import io.nd4rs.internal.memory.Devices;
import io.nd4rs.internal.memory.PerThread;
import io.nd4rs.internal.memory.Storage;
import java.nio.ByteBuffer;

/** A thread's run of native words, through which its ops cross to Rust. No Java code of a user runs while it is in use. */
final class Frame {
    private static final int FIRST_WORDS = 128;
    private static final int MOST_WORDS = AddressSpace.OVERLAP / Long.BYTES;
    private static final ThreadLocal<Frame> CURRENT = new PerThread<>(() -> new Frame(FIRST_WORDS));

    private final Storage storage;
    private final ByteBuffer window;
    private final int start;
    private final int capacity;

    private Frame(int words) {
        storage = Storage.allocate((long) words * Long.BYTES, false);
        storage.acquireHost(0, storage.bytes(), Native.OVERWRITE);
        window = storage.windowOn(storage.address());
        start = AddressSpace.index(storage.address());
        capacity = words;
    }

    /** Returns this thread's frame, replaced by a larger one if it must be. The caller writes no more than it asks for. */
    static Frame withRoomFor(long words) {
        Frame frame = CURRENT.get();
        if (words > frame.capacity) {
            if (words > MOST_WORDS) {
                throw new IllegalArgumentException(
                        "An op's arrays and arguments may take " + MOST_WORDS + " words at most");
            }
            frame = new Frame((int) Math.min(2 * words, MOST_WORDS));
            CURRENT.set(frame);
        }
        if (Devices.ARE_GPUS) {
            frame.put(Native.FRAME_DEVICE, Devices.current());
        }
        return frame;
    }

    /** Runs the op whose operands and arguments have been written, in these numbers. */
    void execute(int op, int inputs, int ints, int floats, int flags, int types, int outputs) {
        try {
            Native.execute(op, address(), inputs, ints, floats, flags, types, outputs);
        } catch (DeviceFullError full) {
            full.retry(() -> Native.execute(op, address(), inputs, ints, floats, flags, types, outputs));
        }
    }

    long address() {
        return storage.address();
    }

    int capacity() {
        return capacity;
    }

    void put(int word, long value) {
        window.putLong(start + word * Long.BYTES, value);
    }

    long get(int word) {
        return window.getLong(start + word * Long.BYTES);
    }
}
