package io.nd4rs.internal.doctor;

import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.internal.jni.MemoryLimit;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.NativeLibrary;
import io.nd4rs.internal.jni.Platform;
import io.nd4rs.internal.jni.Settings;
import io.nd4rs.internal.profile.Profiler;
import io.nd4rs.internal.runtime.BuildInfo;
import java.io.PrintStream;
import java.util.Locale;
import java.util.stream.Collectors;
import org.nd4j.linalg.factory.Nd4j;

/** One run of the doctor. It goes on after a problem as far as it can. */
public final class Examination {
    private final PrintStream out;
    private boolean isHealthy = true;

    public Examination(PrintStream out) {
        this.out = out;
    }

    public boolean passes() {
        print("nd4j-rust", BuildInfo.version());
        print("Platform", Platform.name());
        print("Java", Runtime.version() + ", " + System.getProperty("java.vm.name"));
        print("ND4J", Nd4jRelease.FOUND.version);
        String settings = Settings.ALL.stream()
                .filter(name -> System.getProperty(name) != null)
                .map(name -> name + "=" + System.getProperty(name))
                .collect(Collectors.joining(" "));
        print("Settings", settings.isEmpty() ? "the defaults" : settings);
        Settings.mistyped().forEach(this::warn);
        attempt("Class path", this::examineClassPath);
        if (attempt("Library", Examination::loadLibrary)) {
            describeProcessor();
            attempt("GPU", this::describeGpus);
            SelfTest.CHECKS.forEach((name, check) -> {
                if (attempt(name, check)) {
                    print("Self-test", name + ": passed");
                }
            });
            if (isHealthy) {
                attempt("Indexers", this::examineUnsafe);
            }
        }
        out.println(isHealthy ? "No problem was found." : "There are problems.");
        return isHealthy;
    }

    private static void loadLibrary() {
        NativeLibrary.load();
        Profiler.startIfAsked();
    }

    private void examineClassPath() {
        ClassPathConflicts conflicts = new ClassPathConflicts();
        conflicts.warnings.forEach(this::warn);
        conflicts.problems.forEach(this::fail);
        if (conflicts.warnings.isEmpty() && conflicts.problems.isEmpty()) {
            print("Class path", "no conflicts");
        }
    }

    /** Arrays and DL4J's layers work without Unsafe, so its denial is no problem by itself. */
    private void examineUnsafe() {
        try {
            Nd4j.scalar(0f).data().indexer();
        } catch (UnsupportedOperationException denied) {
            warn(denied.getMessage());
        }
    }

    private void describeProcessor() {
        print("SIMD", Native.simdLevel());
        print("Threads", Native.threads() + " of " + Runtime.getRuntime().availableProcessors() + " processors");
        print(
                "Memory",
                size(MemoryLimit.bytes()) + " for arrays and "
                        + size(Runtime.getRuntime().maxMemory()) + " for the heap, of "
                        + size(MemoryLimit.machineBytes()));
    }

    private void describeGpus() {
        if (Native.gpuCount() == 0) {
            print("GPU", "none in use; " + Native.surveyGpus());
        }
        for (int id = 0; id < Native.gpuCount(); id++) {
            print(
                    "GPU " + id,
                    Native.gpuName(id) + ", compute capability " + Native.gpuGeneration(id, true) + "."
                            + Native.gpuGeneration(id, false) + ", " + size(Native.gpuMemory(id, true)) + " free of "
                            + size(Native.gpuMemory(id, false)));
        }
    }

    private static String size(long bytes) {
        return bytes == Long.MAX_VALUE ? "no limit" : String.format(Locale.ROOT, "%,d MiB", bytes >> 20);
    }

    private boolean attempt(String subject, Runnable step) {
        try {
            step.run();
            return true;
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            // A failed initialiser wraps what went wrong.
            fail(subject + ": " + (e instanceof ExceptionInInitializerError ? e.getCause() : e));
            return false;
        }
    }

    private void warn(String text) {
        print("Warning", text);
    }

    private void fail(String text) {
        isHealthy = false;
        print("PROBLEM", text);
    }

    private void print(String label, String text) {
        out.printf("%-11s %s%n", label, text);
    }
}
