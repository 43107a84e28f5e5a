package io.nd4rs.internal.dl4j;

import java.util.Properties;
import org.deeplearning4j.config.DL4JClassLoading;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;

/**
 * Leads DL4J to our helpers. It takes a layer's helper only by a fixed class name, and only from a backend that calls itself
 * "CUDA". The classes in {@code org.deeplearning4j.cuda} give ours those names.
 */
public final class HelperLookup {
    /** DL4J reads this as it makes each layer, and takes it to be true if it is unset. A use of a constant loads no class. */
    public static final String DISABLING_PROPERTY = "org.eclipse.deeplearning4j.helpers.disable";

    /** Only deeplearning4j-cuda has this, whose other classes have the names of ours. */
    public static final String CUDNN_RESOURCE = "org/deeplearning4j/cuda/BaseCudnnHelper.class";

    /** It gets no helper, since none is told the probability that a schedule gives. So it seeks one at each use. */
    private static final String DROPOUT = "org.deeplearning4j.nn.conf.dropout.Dropout";

    private static final boolean HAS_HELPERS = findsOurClasses();

    private HelperLookup() {}

    /** Returns all that DL4J's lookup reads: the backend's name. To "CPU" it would seek oneDNN, and log an error. */
    public static Properties environmentFor(String seeker) {
        Properties environment = new Properties();
        environment.put(Nd4jEnvironment.BACKEND_KEY, HAS_HELPERS && !seeker.equals(DROPOUT) ? "CUDA" : "none");
        return environment;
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
