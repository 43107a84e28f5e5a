package io.nd4rs.internal.jni;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Names the system and the processor as JavaCPP does, such as linux-x86_64, with linux-musl for Alpine and its kin. */
public final class Platform {
    private Platform() {}

    public static String name() {
        String arch = System.getProperty("os.arch");
        return system() + "-" + (arch.equals("aarch64") ? "arm64" : arch.equals("amd64") ? "x86_64" : arch);
    }

    static boolean isAndroid() {
        return System.getProperty("java.vm.name", "").startsWith("Dalvik");
    }

    private static String system() {
        String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        if (isAndroid()) {
            return "android";
        }
        if (os.equals("linux") && runsOnMusl()) {
            return "linux-musl";
        }
        return os.contains("mac") ? "macosx" : os.contains("windows") ? "windows" : os;
    }

    /** A system may have both C libraries, so this asks which one the JVM has loaded. */
    private static boolean runsOnMusl() {
        try {
            return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)
                    .contains("/ld-musl-");
        } catch (IOException noProcFileSystem) {
            return false;
        }
    }
}
