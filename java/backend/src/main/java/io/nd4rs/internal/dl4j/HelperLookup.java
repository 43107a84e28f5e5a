package io.nd4rs.internal.dl4j;

import org.deeplearning4j.config.DL4JClassLoading;

/**
 * Leads DL4J to our helpers. It takes a layer's helper only by a fixed class name, and only from a backend that calls itself
 * "CUDA". The classes in {@code org.deeplearning4j.cuda} give ours those names.
 */
public final class HelperLookup {
    /** DL4J reads this as it makes each layer, and takes it to be true if it is unset. A use of a constant loads no class. */
    public static final String DISABLING_PROPERTY = "org.eclipse.deeplearning4j.helpers.disable";

    /** Only deeplearning4j-cuda has this, whose other classes have the names of ours. */
    public static final String CUDNN_RESOURCE = "org/deeplearning4j/cuda/BaseCudnnHelper.class";

    private static final boolean HAS_HELPERS = findsOurClasses();

    private HelperLookup() {}

    /** Returns what DL4J's lookup is told that the backend is. To "CPU" it would seek oneDNN, and log an error. */
    public static String backendName() {
        return HAS_HELPERS ? "CUDA" : "none";
    }

    private static boolean findsOurClasses() {
        try {
            ClassLoader loader = DL4JClassLoading.getDl4jClassloader();
            Class<?> found = Class.forName("org.deeplearning4j.cuda.convolution.CudnnConvolutionHelper", false, loader);
            return found.getSuperclass() == RustConvolutionHelper.class && loader.getResource(CUDNN_RESOURCE) == null;
        } catch (ClassNotFoundException | LinkageError e) {
            // DL4J's class loader cannot see ours, or ours cannot see DL4J.
            return false;
        }
    }
}
