package io.nd4rs;

import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.jni.NativeLibrary;
import io.nd4rs.internal.profile.Profiler;
import io.nd4rs.internal.runtime.BuildInfo;
import io.nd4rs.internal.runtime.ClassPrefetch;
import io.nd4rs.internal.runtime.RustEnvironment;
import io.nd4rs.internal.samediff.SameDiffHooks;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.slf4j.LoggerFactory;

/** The service through which ND4J finds this backend. Programs do not call it. */
public final class RustBackend extends Nd4jBackend {
    @Override
    public boolean allowsOrder() {
        return false;
    }

    /** Beats nd4j-native and nd4j-cuda, unless their priority variables are raised. */
    @Override
    public int getPriority() {
        return 101;
    }

    /** Throws an error that says why if the native library cannot load; ND4J would hide a mere {@code false}. */
    @Override
    public boolean isAvailable() {
        ClassPrefetch.start();
        NativeLibrary.load();
        Profiler.startIfAsked();
        SameDiffHooks.install();
        return true;
    }

    @Override
    public boolean canRun() {
        return isAvailable();
    }

    @Override
    public Resource getConfigurationResource() {
        return new ClassPathResource(BuildInfo.RESOURCE, RustBackend.class.getClassLoader());
    }

    @Override
    public Class<?> getNDArrayClass() {
        return RustNDArray.class;
    }

    @Override
    public Environment getEnvironment() {
        return RustEnvironment.INSTANCE;
    }

    @Override
    public String buildInfo() {
        return Nd4jRust.banner();
    }

    @Override
    public void logBackendInit() {
        if (Boolean.parseBoolean(System.getProperty(ND4JSystemProperties.LOG_INITIALIZATION, "true"))) {
            LoggerFactory.getLogger(RustBackend.class).info(buildInfo());
        }
    }
}
