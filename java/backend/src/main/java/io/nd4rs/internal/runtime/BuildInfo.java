package io.nd4rs.internal.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** What the build wrote into the jar. */
public final class BuildInfo {
    /** The backend's configuration for ND4J, which also holds our version. */
    public static final String RESOURCE = "nd4j-rust.properties";

    private BuildInfo() {}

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
