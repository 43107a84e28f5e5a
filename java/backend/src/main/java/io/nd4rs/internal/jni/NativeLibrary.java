package io.nd4rs.internal.jni;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** Loads the Rust library, and applies the settings. */
public final class NativeLibrary {
    private static final String NAME = "nd4rs";

    private NativeLibrary() {}

    /** Any native call runs {@link Native}'s initialiser, which does the work once. */
    public static void load() {
        Native.threads();
    }

    /** Returns whether loading must first unpack the library from the jar. */
    public static boolean needsUnpacking() {
        return System.getProperty(Settings.LIBRARY) == null && !Platform.isAndroid();
    }

    /** Called once, by {@link Native}'s initialiser. */
    static void install() {
        for (String warning : Settings.mistyped()) {
            LoggerFactory.getLogger(Settings.class).warn(warning);
        }
        try {
            if (needsUnpacking()) {
                loadFromJar();
            } else if (System.getProperty(Settings.LIBRARY) != null) {
                loadInstalled(System.getProperty(Settings.LIBRARY));
            } else {
                System.loadLibrary(NAME);
            }
        } catch (IllegalCallerException e) {
            Module ours = NativeLibrary.class.getModule();
            throw failure(
                    "This JVM denies native access.",
                    "Run with --enable-native-access="
                            + (ours.isNamed() ? ours.getName() + ",org.bytedeco.javacpp" : "ALL-UNNAMED") + ".",
                    e);
        }
        RustLog.install();
        Native.setThreads(Threads.configured());
        MemoryLimit.install();
        Native.setUsesPhilox(Settings.isOther(Settings.RANDOM, "nd4j", "philox"));
        Native.setAllowsWinograd(!Settings.isOther(Settings.CONVOLUTION, "auto", "direct"));
        Native.setGpuAllows(
                Settings.isOther(Settings.TF32, "false", "true"), !Settings.isOther(Settings.CUDNN, "true", "false"));
        DeviceChoice.apply();
    }

    private static void loadInstalled(String file) {
        try {
            System.load(Path.of(file).toAbsolutePath().toString());
        } catch (UnsatisfiedLinkError | InvalidPathException e) {
            throw failure(
                    Settings.LIBRARY + " names " + file + ", which does not load (" + e.getMessage() + ").",
                    "Name the library from the jar of this version, or leave the setting out.",
                    e);
        }
    }

    private static void loadFromJar() {
        String fileName = System.mapLibraryName(NAME);
        String resource = Platform.name() + "/" + fileName;
        URL source = NativeLibrary.class.getResource(resource);
        if (source == null) {
            throw failure(
                    "The class path has no "
                            + NativeLibrary.class.getPackageName().replace('.', '/') + "/" + resource + ".",
                    "Depend on a jar that has this platform, or build one on it with ./dev publishToMavenLocal.",
                    null);
        }
        try (InputStream library = NativeLibrary.class.getResourceAsStream(resource)) {
            Path parent = Unpacking.parent();
            Unpacking.load(library, parent, fileName);
            JavaCppCache.direct(parent);
        } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
            throw failure(
                    source + " cannot be unpacked and loaded (" + e + ").",
                    "If the folder is read-only, full or mounted noexec, name another with -D" + Settings.TMPDIR
                            + ", or install the library and name it with -D" + Settings.LIBRARY + ".",
                    e);
        }
    }

    private static UnsatisfiedLinkError failure(String problem, String remedy, Throwable cause) {
        UnsatisfiedLinkError error = new UnsatisfiedLinkError(
                "nd4j-rust cannot load its library for " + Platform.name() + ". " + problem + " " + remedy);
        error.initCause(cause);
        return error;
    }
}
