package io.nd4rs.internal.jni;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.bytedeco.javacpp.Pointer;

/** The most native memory that arrays, workspaces and kernels' temporaries may hold on the host. */
public final class MemoryLimit {
    /** The first that is set counts. */
    private static final List<String> PROPERTIES =
            List.of(Settings.MAX_BYTES, "org.bytedeco.javacpp.maxBytes", "org.bytedeco.javacpp.maxbytes");

    /** Asking the JVM for its memory takes a tenth of the start-up, so that waits until Rust wants more than this. */
    private static final long PROVISIONAL_BYTES = 16 << 20;

    /** Zero until it is known. */
    private static volatile long bytes;

    private MemoryLimit() {}

    static void install() {
        for (String property : PROPERTIES) {
            if (System.getProperty(property) != null) {
                set(configured());
                return;
            }
        }
        Native.setMemoryLimit(PROVISIONAL_BYTES);
    }

    public static long bytes() {
        if (bytes == 0) {
            setDefault();
        }
        return bytes;
    }

    private static synchronized void setDefault() {
        if (bytes == 0) {
            set(byDefault());
        }
    }

    /** Zero or less means no limit, as in JavaCPP and in ND4J's environment. */
    public static synchronized void set(long limit) {
        long effective = limit > 0 ? limit : Long.MAX_VALUE;
        Native.setMemoryLimit(effective);
        bytes = effective;
    }

    /** Returns a property's value, else the default. */
    public static long configured() {
        long heap = Runtime.getRuntime().maxMemory();
        for (String property : PROPERTIES) {
            String text = System.getProperty(property);
            if (text != null) {
                return parse(property, text, heap);
            }
        }
        return byDefault();
    }

    /** Leaves the heap its share, of a quarter at most. */
    private static long byDefault() {
        long total = machineBytes();
        return total - Math.min(Runtime.getRuntime().maxMemory(), total / 4);
    }

    /** Returns the JVM's figure for the memory of its machine or container. */
    @SuppressWarnings("deprecation") // Its successor came in JDK 14.
    public static long machineBytes() {
        try {
            return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalPhysicalMemorySize();
        } catch (NoClassDefFoundError withoutJdkManagement) {
            // By default the heap is a quarter of that figure.
            return 4 * Runtime.getRuntime().maxMemory();
        }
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
