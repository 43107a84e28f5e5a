package io.nd4rs.internal.jni;

import java.util.List;
import org.bytedeco.javacpp.Pointer;

/** The most native memory that arrays, workspaces and kernels' temporaries may hold on the host. */
public final class MemoryLimit {
    /** The first that is set counts. */
    private static final List<String> PROPERTIES =
            List.of(Settings.MAX_BYTES, "org.bytedeco.javacpp.maxBytes", "org.bytedeco.javacpp.maxbytes");

    private static volatile long bytes = Long.MAX_VALUE;

    private MemoryLimit() {}

    public static long bytes() {
        return bytes;
    }

    /** Zero or less means no limit, as in JavaCPP and in ND4J's environment. */
    public static void set(long limit) {
        bytes = limit > 0 ? limit : Long.MAX_VALUE;
        Native.setMemoryLimit(bytes);
    }

    /** Returns a property's value, else the machine's or container's memory less the heap's share, of a quarter at most. */
    public static long configured() {
        long heap = Runtime.getRuntime().maxMemory();
        for (String property : PROPERTIES) {
            String text = System.getProperty(property);
            if (text != null) {
                return parse(property, text, heap);
            }
        }
        long total = Native.machineMemory();
        return total - Math.min(heap, total / 4);
    }

    private static long parse(String property, String text, long heap) {
        try {
            return Pointer.parseBytes(text.strip(), heap);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(
                    property + " must be a size such as 512m or 8g, but is \"" + text + "\"", e);
        }
    }
}
