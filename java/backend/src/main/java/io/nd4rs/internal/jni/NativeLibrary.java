package io.nd4rs.internal.jni;

import io.nd4rs.internal.memory.MemoryLimit;
import io.nd4rs.internal.random.GeneratorChoice;
import io.nd4rs.internal.runtime.DeviceChoice;
import io.nd4rs.internal.runtime.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the Rust library from this jar. Each class loader unpacks a copy of its own, as JNI demands. */
public final class NativeLibrary {
    private NativeLibrary() {}

    /** Any native call runs {@link Native}'s initialiser, which does the work once. */
    public static void load() {
        Native.threads();
    }

    /** Called once, by {@link Native}'s initialiser. */
    static void install() {
        String fileName = System.mapLibraryName("nd4rs");
        try (InputStream library = NativeLibrary.class.getResourceAsStream(platform() + "/" + fileName)) {
            if (library == null) {
                throw new UnsatisfiedLinkError("This nd4j-rust jar has no library for " + platform()
                        + ". Build one on this platform with ./dev publishToMavenLocal.");
            }
            unpackAndLoad(library, fileName);
        } catch (IOException e) {
            throw new LinkageError("Cannot unpack nd4j-rust's library into " + System.getProperty("java.io.tmpdir"), e);
        }
        Native.forwardLog(RustLog.enabledLevel());
        Native.setThreads(Threads.configured());
        MemoryLimit.set(MemoryLimit.configured());
        Native.setUsesPhilox(GeneratorChoice.isPhilox());
        DeviceChoice.apply();
    }

    private static void unpackAndLoad(InputStream library, String fileName) throws IOException {
        // A temporary folder is private to its owner, so nobody else can swap the file before it loads.
        Path folder = Files.createTempDirectory("nd4rs");
        Path file = folder.resolve(fileName);
        try {
            Files.copy(library, file);
            System.load(file.toAbsolutePath().toString());
        } finally {
            // Windows cannot delete a loaded library.
            if (!file.toFile().delete() || !folder.toFile().delete()) {
                folder.toFile().deleteOnExit();
                file.toFile().deleteOnExit();
            }
        }
    }

    private static String platform() {
        String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        String arch = System.getProperty("os.arch");
        return (os.contains("mac") ? "macosx" : os.contains("windows") ? "windows" : os) + "-"
                + (arch.equals("aarch64") ? "arm64" : arch.equals("amd64") ? "x86_64" : arch);
    }
}
