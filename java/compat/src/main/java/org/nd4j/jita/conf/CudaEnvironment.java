package org.nd4j.jita.conf;

/** Holds the one {@link Configuration}. */
public class CudaEnvironment {
    private static final CudaEnvironment INSTANCE = new CudaEnvironment();

    private final Configuration configuration = new Configuration();

    private CudaEnvironment() {}

    public static CudaEnvironment getInstance() {
        return INSTANCE;
    }

    public Configuration getConfiguration() {
        return configuration;
    }

    public void notifyConfigurationApplied() {
        configuration.setInitialized();
    }
}
