package io.nd4rs.internal.runtime;

import io.nd4rs.internal.jni.Native;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the build wrote into the jar, and what it now runs on. */
public final class BuildInfo {
    /** The backend's configuration for ND4J, which also holds our version. */
    public static final String RESOURCE = "nd4j-rust.properties";

    private BuildInfo() {}

    /** Returns one line with the version, any GPUs, the instruction set and the number of threads. */
    public static String banner() {
        int threads = Native.threads();
        String gpus =
                IntStream.range(0, Native.gpuCount()).mapToObj(Native::gpuName).collect(Collectors.joining(", "));
        return "nd4j-rust " + BuildInfo.version() + " on " + (gpus.isEmpty() ? "" : gpus + " and ") + "the CPU, "
                + Native.simdLevel() + ", " + threads + (threads == 1 ? " thread" : " threads");
    }

    public static String version() {
        try (InputStream stream = BuildInfo.class.getResourceAsStream("/" + RESOURCE)) {
            Properties properties = new Properties();
            properties.load(stream);
            return properties.getProperty("nd4rs.version");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
