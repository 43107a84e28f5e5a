package io.nd4rs.gradle.common;

import java.io.File;
import java.nio.file.Path;
import java.util.Locale;

/** The machine that runs the build. */
public final class Host {
    private static final String OS = System.getProperty("os.name").toLowerCase(Locale.ROOT);

    private Host() {}

    /** Returns its platform, as the backend's Platform class names it. */
    public static String platform() {
        return system() + "-" + processor();
    }

    /** Returns whether this is the platform for which all of the checks' tools exist. */
    public static boolean isLinuxX64() {
        return platform().equals("linux-x86_64");
    }

    public static boolean isMusl() {
        return OS.equals("linux") && Text.read(new File("/proc/self/maps")).contains("/ld-musl-");
    }

    /** Returns a folder in the cache of tools, which all checkouts share. */
    public static File cached(String name) {
        String cache = System.getenv("XDG_CACHE_HOME");
        boolean isSet = cache != null && !cache.isEmpty();
        return Path.of(isSet ? cache : System.getProperty("user.home") + "/.cache", "nd4j-rust", name)
                .toFile();
    }

    private static String system() {
        if (OS.contains("mac")) {
            return "macosx";
        }
        if (OS.contains("windows")) {
            return "windows";
        }
        return isMusl() ? "linux-musl" : "linux";
    }

    private static String processor() {
        String architecture = System.getProperty("os.arch");
        return switch (architecture) {
            case "aarch64" -> "arm64";
            case "amd64" -> "x86_64";
            default -> architecture;
        };
    }
}
