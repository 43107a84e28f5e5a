package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jna.Function;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.condition.OS;

/** What the system says of this process. All but the resident bytes are for Linux. */
public final class Processes {
    private Processes() {}

    public static long residentBytes() {
        if (OS.WINDOWS.isCurrentOs()) {
            return workingSetBytes();
        }
        return OS.LINUX.isCurrentOs() ? statusBytes("VmRSS") : Pointer.physicalBytes();
    }

    /** JavaCPP asks in a way that wine does not answer. */
    private static long workingSetBytes() {
        long thisProcess = -1;
        // PROCESS_MEMORY_COUNTERS: two words of four bytes, the peak working set, the present one, and six more.
        long[] counters = new long[9];
        Object[] arguments = {thisProcess, counters, counters.length * Long.BYTES};
        assertTrue(Function.getFunction("psapi", "GetProcessMemoryInfo").invokeInt(arguments) != 0);
        return counters[2];
    }

    public static long peakResidentBytes() {
        return statusBytes("VmHWM");
    }

    /** Counts the page faults that needed no disk. */
    public static long pageFaults() {
        String afterName = read("stat").replaceFirst("(?s).*\\) ", "");
        return Long.parseLong(afterName.split(" ", -1)[7]);
    }

    public static long mappings() {
        return read("maps").lines().count();
    }

    /** Waits for what another thread does in its own time. The deadline is only there to end a failing test. */
    static void await(BooleanSupplier condition, String failure) {
        for (int i = 0; i < 150 && !condition.getAsBoolean(); i++) {
            LockSupport.parkNanos(100_000_000);
        }
        assertTrue(condition.getAsBoolean(), failure);
    }

    private static long statusBytes(String name) {
        return 1024 * Long.parseLong(read("status").replaceAll("(?s).*" + name + ":\\s*(\\d+).*", "$1"));
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of("/proc/self", file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
